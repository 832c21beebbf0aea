/// A position on Earth, in WGS 84 degrees.
public struct Coordinate: Hashable, Sendable, Codable {
    /// Degrees north of the equator, from -90 to 90.
    public var latitude: Double
    /// Degrees east of Greenwich, from -180 to 180.
    public var longitude: Double

    /// Creates a coordinate without checking it. A store refuses one that is not ``isValid``.
    public init(latitude: Double, longitude: Double) {
        self.latitude = latitude
        self.longitude = longitude
    }

    /// Whether both numbers are in range.
    public var isValid: Bool { abs(latitude) <= 90 && abs(longitude) <= 180 }

    /// This position with a longitude of up to ±360 wrapped into range, or nil if it is impossible.
    package var wrapped: Coordinate? {
        guard abs(latitude) <= 90, abs(longitude) <= 360 else { return nil }
        return Coordinate(latitude: latitude, longitude: Coordinate.wrap(longitude: longitude))
    }

    /// Leaves a longitude that is in range untouched, so both 180 and -180 survive.
    package static func wrap(longitude: Double) -> Double {
        abs(longitude) <= 180 ? longitude : longitude.remainder(dividingBy: 360)
    }
}
