/// Asks for the places in view as a grid of counts, as for a heat map.
public struct Density<Row>: Hashable, Sendable {
    /// About how many points wide a cell is, from 1 to 256.
    public var cellSize: Double
    /// A field whose mean, for numbers and times, or commonest value is wanted for each cell too.
    public var field: FieldName<Row>?

    /// Creates the request.
    public init(cellSize: Double = 2, field: FieldName<Row>? = nil) { (self.cellSize, self.field) = (cellSize, field) }
}

/// The places in view, per cell of a grid. Each array goes row by row from the north-west.
///
/// The cells are squares on a Web Mercator map, and are fixed to the world, so they hold still while it pans.
public struct DensityGrid: Hashable, Sendable {
    /// The box that the cells cover, which is the view rounded out to whole cells.
    public let bounds: Bounds
    /// How many cells a row has.
    public let width: Int
    /// How many rows there are.
    public let height: Int
    /// How many of the places in view each cell has.
    public let counts: [UInt32]
    /// For a field of numbers or times, its mean in each cell that has a value. Otherwise it is empty.
    public internal(set) var means: [Double?] = []
    /// For any other field, its commonest value in each cell, or null. Otherwise it is empty.
    public internal(set) var commonest: [FieldValue] = []
}
