import AmbitStore
import Foundation

/// A layer's places as a grid of coloured cells, in which every place counts. The cells are squares on the map.
package struct DensityImage: Sendable {
    package struct Shade: Hashable, Sendable {
        package let colour: Int
        package let opacity: Double
    }

    /// About how many points wide a cell is.
    static let cellSize = 3.0
    /// Where the colour tells the class, the opacity tells the count.
    private static let opacities = [0.55, 0.7, 0.85, 1]

    /// The number of its layer.
    let layer: Int
    package let bounds: Bounds
    package let width: Int
    package let height: Int
    /// Row by row from the north-west: 0 for an empty cell, or else one more than the index of its shade.
    package let cells: [UInt8]
    package let shades: [Shade]
    /// How many places it stands for.
    package let count: Int
    /// The count of the last shade. It is round, so that it seldom changes as the map pans.
    let densest: Int
    /// The colours that some cell has.
    let shownColours: Set<Int>

    /// `colours` has one for each class. Without any, the counts are shown on the ramp.
    init(_ density: ClassDensity, of layer: Layer, colours: [Int]) {
        let fullest = density.cells.reduce(10) { max($0, $1.count) }
        let power = Int(pow(10, log10(Double(fullest)).rounded(.down)))
        let densest = [1, 2, 5].map { $0 * power }.first { $0 >= fullest } ?? 10 * power
        let steps = colours.isEmpty ? Colour.ramp.count : Self.opacities.count
        let shades =
            colours.isEmpty
            ? Colour.ramp.map { Shade(colour: $0, opacity: 1) }
            : (colours + [Colour.other]).flatMap { colour in Self.opacities.map { Shade(colour: colour, opacity: $0) } }
        var (cells, isUsed) = ([UInt8](repeating: 0, count: density.width * density.height), shades.map { _ in false })
        let scale = Double(steps - 1) / log(Double(densest))
        for cell in density.cells {
            let shade = cell.number * steps + min(steps - 1, Int((log(Double(cell.count)) * scale).rounded()))
            (cells[cell.position], isUsed[shade]) = (UInt8(shade + 1), true)
        }
        (bounds, width, height, count) = (
            density.bounds, density.width, density.height, density.cells.reduce(0) { $0 + $1.count }
        )
        (self.layer, self.cells, self.shades, self.densest) = (layer.number, cells, shades, densest)
        shownColours = Set(zip(shades, isUsed).filter(\.1).map(\.0.colour))
    }
}
