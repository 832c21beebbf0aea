import AmbitStore
import AmbitTiles
import Foundation

/// A layer's places as raster tiles in its style, with their legend.
///
/// A cell's colour tells its count. If the layer has classes, it tells the commonest or the middle one, and the opacity
/// tells the count.
struct DensityTiles {
    /// In points.
    private static let cellSize = 2
    private static let leastOpacity = 0.55

    private(set) var tiles: [MapRaster] = []
    let legend: Legend

    init(of part: LayerMarks, by query: Query<Record>, in resolved: ResolvedState) throws {
        let (plan, camera, classes) = (resolved.plan, query.drawnViewport, part.densityClasses)
        let renderer = try DensityRenderer(cellSize: Self.cellSize, maximum: .max, scale: 1)
        let ids = camera.tiles(at: Int(camera.zoom.rounded()))
        let selections =
            try [[part.selected]]
            + (classes?.filters ?? []).map { filter in
                var narrowed = query
                narrowed.filter = Filter(allOf: [query.filter, filter])
                return try resolved.select(narrowed, in: part.layer)
            }
        // For each tile, the counts of all places, and then those of each class.
        let counts = try ids.map { id in selections.map { plan.counts(in: renderer.cells(of: id), of: $0) } }
            .map { try $0.map { try $0.get() } }
        let densest = pow(10, log10(Double(max(10, counts.compactMap { $0[0].max() }.max() ?? 0))).rounded(.up))
        let (colours, numbers) = (Colour.all(isDark: false), classes.map { $0.colours + [Colour.other] })
        let isOrdered = if case .breaks = classes?.rule { true } else { false }
        var shown = Set<Int>()
        for (id, counts) in zip(ids, counts) {
            let tile = renderer.tile(of: counts[0]) { cell in
                let share = log(Double(counts[0][cell])) / log(densest)
                guard let numbers else { return colours[Colour.onRamp(at: share)] }
                let number = numbers[Self.leadingClass(of: cell, in: counts, isOrdered: isOrdered)]
                shown.insert(number)
                var colour = colours[number]
                colour.alpha = UInt8(255 * (Self.leastOpacity + (1 - Self.leastOpacity) * min(1, share)))
                return colour
            }
            if tile.count > 0 { tiles.append(MapRaster(tile, at: id)) }
        }
        legend =
            try classes.map { try Legend(of: part.layer, in: resolved, classes: $0, sizes: nil, shown: shown) }
            ?? Legend(ofDensityIn: part.layer, upTo: Int(densest))
    }

    /// The number of a cell's class. That after the last stands for the places in none.
    private static func leadingClass(of cell: Int, in counts: [[UInt32]], isOrdered: Bool) -> Int {
        guard counts.count > 1 else { return 0 }
        var own = counts.dropFirst().map { Int($0[cell]) }
        let classed = own.reduce(0, +)
        if isOrdered, classed > 0 {
            var rest = classed
            return own.firstIndex {
                rest -= 2 * $0
                return rest <= 0
            } ?? 0
        }
        own.append(Int(counts[0][cell]) - classed)
        return own.firstIndex(of: own.max() ?? 0) ?? 0
    }
}
