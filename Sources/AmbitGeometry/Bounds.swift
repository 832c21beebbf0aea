/// A box of latitudes and longitudes, edges included. It crosses 180° when `west` exceeds `east`.
public struct Bounds: Hashable, Sendable, Codable {
    /// The western edge, from -180 to 180.
    public let west: Double
    /// The southern edge, from -90 to 90.
    public let south: Double
    /// The eastern edge, from -180 to 180.
    public let east: Double
    /// The northern edge, from -90 to 90.
    public let north: Double

    /// The whole Earth.
    public static let world = Bounds(west: -180, south: -90, east: 180, north: 90)

    /// Creates a box from edges as a map reports them.
    ///
    /// Longitudes past ±180 are wrapped, a width of 360° or more is the whole way round, and latitudes are clamped.
    public init(west: Double, south: Double, east: Double, north: Double) {
        let circlesEarth = east - west >= 360
        self.west = circlesEarth ? -180 : Coordinate.wrap(longitude: west)
        self.east = circlesEarth ? 180 : Coordinate.wrap(longitude: east)
        self.south = abs(south) > 90 ? (south < 0 ? -90 : 90) : south
        self.north = abs(north) > 90 ? (north < 0 ? -90 : 90) : north
    }

    /// Decodes a box, and normalises it as ``init(west:south:east:north:)`` does.
    public init(from decoder: any Decoder) throws {
        let edges = try decoder.container(keyedBy: CodingKeys.self)
        try self.init(
            west: edges.decode(Double.self, forKey: .west), south: edges.decode(Double.self, forKey: .south),
            east: edges.decode(Double.self, forKey: .east), north: edges.decode(Double.self, forKey: .north))
    }

    /// Whether the box spans the 180th meridian.
    public var crossesAntimeridian: Bool { west > east }

    /// Returns whether `coordinate` lies in the box or on its edge.
    public func contains(_ coordinate: Coordinate) -> Bool {
        let (pastWest, beforeEast) = (coordinate.longitude >= west, coordinate.longitude <= east)
        return coordinate.latitude >= south && coordinate.latitude <= north
            && (crossesAntimeridian ? pastWest || beforeEast : pastWest && beforeEast)
    }

    /// Whether every edge is a number and south is not above north.
    package var isValid: Bool { west.isFinite && east.isFinite && south <= north }

    /// The width in degrees.
    package var width: Double { east - west + (crossesAntimeridian ? 360 : 0) }

    /// The box as one or two boxes that do not cross 180°.
    package var splitAtAntimeridian: [Bounds] {
        guard crossesAntimeridian else { return [self] }
        return [
            Bounds(west: west, south: south, east: 180, north: north),
            Bounds(west: -180, south: south, east: east, north: north),
        ]
    }
}

extension Bounds {
    /// The box from the least to the greatest edges of `boxes`, none of which may cross 180°. Nil if there are none.
    package init?(enclosing boxes: [Bounds]) {
        guard let first = boxes.first else { return nil }
        self = boxes.reduce(first) {
            Bounds(
                west: min($0.west, $1.west), south: min($0.south, $1.south), east: max($0.east, $1.east),
                north: max($0.north, $1.north))
        }
    }
}
