import AmbitStore
import AmbitTiles

/// A square of pixels, and where it lies on the map.
package struct MapRaster: Sendable {
    package let tile: RasterTile
    /// Its north-west corner.
    package let corner: MapPoint
    /// Its width in worlds. It may run on beyond 180°.
    package let side: Double

    package init(_ tile: RasterTile, at id: TileID) {
        (self.tile, side) = (tile, 1 / Double(1 << id.z))
        corner = MapPoint(x: Double(id.x) * side, y: Double(id.y) * side)
    }

    init(of heat: HistoryDrawing.Heat) {
        let (cells, colours, length) = ([UInt8](heat.cells), Colour.all(isDark: false), max(heat.width, heat.height))
        tile = RasterTile(side: length, cellWidth: 1, count: 0) { cell in
            let (row, column) = cell.quotientAndRemainder(dividingBy: length)
            guard row < heat.height, column < heat.width, case let shade = cells[row * heat.width + column], shade > 0
            else { return nil }
            return colours[Colour.ramp.lowerBound + Int(shade) - 1]
        }
        corner = MapPoint(Coordinate(latitude: heat.bounds.north, longitude: heat.bounds.west))
        side = heat.bounds.width / 360 * Double(length) / Double(heat.width)
    }
}
