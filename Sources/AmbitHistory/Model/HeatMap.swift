import AmbitStore

/// A location history in view, per cell of a grid. How often a device reported plays no part in it.
///
/// The cells are squares on a Web Mercator map, and are fixed to the world, so they hold still while it pans.
public struct HeatMap: Hashable, Sendable {
    /// What a cell's value is.
    public enum Weight: String, Hashable, Sendable, CaseIterable, Codable {
        /// The seconds spent in it, at rest or on the move.
        case time
        /// How many times a recorded trip went through it.
        case passages
    }

    /// The box that the cells cover, which is the view rounded out to whole cells.
    public let bounds: Bounds
    /// How many cells a row has.
    public let width: Int
    /// How many rows there are.
    public let height: Int
    /// Row by row from the north-west.
    public let values: [Float]

    /// Returns the middle of the cell that has this position among the ``values``.
    public func center(ofCell cell: Int) -> Coordinate {
        let side = bounds.width / 360 / Double(width)
        let (column, row) = (Double(cell % width) + 0.5, Double(cell / width) + 0.5)
        let corner = MapPoint(Coordinate(latitude: bounds.north, longitude: bounds.west))
        let middle = MapPoint(x: corner.x + column * side, y: corner.y + row * side).roundedCoordinate
        return middle.wrapped ?? middle
    }
}

/// A stretch of travel by one mode, to draw on a map.
public struct RouteLine: Hashable, Sendable {
    /// How it was travelled.
    public let mode: TravelMode
    /// Whether nothing was recorded between its ends, as on a flight.
    public let isGap: Bool
    /// Its vertices. Where it crosses 180°, its longitudes run on beyond that.
    public internal(set) var coordinates: [Coordinate]
}
