import AmbitQuery

/// Names a tile as MapKit, MapLibre and OpenStreetMap do. A tile is 256 points wide.
public struct TileID: Hashable, Sendable {
    /// The zoom, from 0 to 23. The world is `1 << z` tiles wide.
    public var z: Int
    /// The column, counted eastwards from 180°.
    public var x: Int
    /// The row, counted from the north.
    public var y: Int

    /// A tile is `1 << pointLevel` points wide.
    static let pointLevel = 8
    static let points = 1 << pointLevel
    package static let maximumZoom = Int(Viewport.maximumZoom)

    /// Creates the name of a tile.
    public init(z: Int, x: Int, y: Int) { (self.z, self.x, self.y) = (z, x, y) }

    package func check() throws {
        guard (0...Self.maximumZoom).contains(z) else {
            throw AmbitError(.invalidRequest, "The tile's zoom \(z) is outside 0...\(Self.maximumZoom).")
        }
        guard min(x, y) >= 0, max(x, y) < 1 << z else {
            throw AmbitError(.invalidRequest, "There is no tile \(z)/\(x)/\(y); expected x and y in 0...\(1 << z - 1).")
        }
    }

    /// The tile cut into `1 << level` cells each way, with `margin` more cells on every side.
    func cells(level: Int, margin: Int) -> CellSquare {
        CellSquare(level: z + level, left: x << level - margin, top: y << level - margin, side: 1 << level + 2 * margin)
    }
}
