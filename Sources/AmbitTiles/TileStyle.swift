/// How a tile draws its records.
public struct TileStyle: Hashable, Sendable {
    enum Kind: Hashable {
        case dots(color: TileColor, radius: Double)
        case density(cellSize: Int, maximum: Int)
    }

    let kind: Kind

    /// A dot for each record. Dots that overlap merge into one shape.
    ///
    /// - Parameters:
    ///   - color: Their colour.
    ///   - radius: Their radius in points, from 0.5 to 16.
    /// - Returns: The style.
    public static func dots(color: TileColor = TileColor(red: 0, green: 102, blue: 204), radius: Double = 1.5)
        -> TileStyle
    {
        TileStyle(kind: .dots(color: color, radius: radius))
    }

    /// A grid whose cells have the colour that ``TileColor/init(count:maximum:)`` gives for their count of records.
    ///
    /// The colour depends on nothing else, so it means the same on every tile and with every filter.
    ///
    /// - Parameters:
    ///   - cellSize: The width of a cell in points: 1, 2, 4, 8, 16, 32 or 64.
    ///   - maximum: The count that gets the lightest colour. It must be at least 2.
    /// - Returns: The style.
    public static func density(cellSize: Int = 2, maximum: Int = 1000) -> TileStyle {
        TileStyle(kind: .density(cellSize: cellSize, maximum: maximum))
    }
}
