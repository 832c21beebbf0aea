import AmbitStore
import AmbitTiles
import Foundation

/// All that a picture of a view shows, in the light appearance and from one committed state.
package struct PictureContent: Sendable {
    package let camera: Viewport
    /// In points.
    package let size: ExplorerState.Size
    /// Its densities play no part, since ``rasters`` has them at a finer grain.
    package let map: MapContent
    package let lines: [TrackLine]
    /// The lines by mode or the heat map, if the view has them in place of the fixes' lines.
    package let history: HistoryDrawing?
    package let heatMap: MapRaster?
    /// Whether the heat map's values are seconds.
    package let heatIsOfTime: Bool
    /// The layers of places that have too many for dots, the lowest first.
    package private(set) var rasters: [MapRaster] = []
    package private(set) var legends: [Legend]
    /// The area that the view is filtered by.
    package let outlines: [Overlays.Outline]
    package let settings: ExplorerSettings
    package let timeZone: TimeZone
    /// How many places, shapes and fixes are in view.
    package let count: Int

    init(of resolved: ResolvedState, leavingOut zones: [PrivateZone]) throws {
        let (palette, query) = try (Palette(of: resolved), resolved.query())
        let planned = try OverviewPlan(of: resolved, palette: palette)
        let frame = try planned.frame.get()
        let map = try MapContent(frame, planned, of: resolved, palette: palette)
        (camera, size, self.map, legends) = (query.drawnViewport, resolved.state.size, map, map.legends)
        history = resolved.drawsHistory ? try HistoryDrawing(of: resolved, leavingOut: zones) : nil
        (heatMap, heatIsOfTime) = (history?.heat.map(MapRaster.init), resolved.state.history.drawing == .time)
        (lines, count) = (history == nil ? frame.lines : [], frame.count + frame.shapeCount + frame.fixCount)
        (outlines, settings, timeZone) = (try Overlays(of: resolved).outlines, resolved.settings, resolved.state.zone)

        for part in planned.layers where map.densities.contains(where: { $0.layer == part.layer.number }) {
            let density = try DensityTiles(of: part, by: query, in: resolved)
            rasters += density.tiles
            legends = legends.filter { $0.layer != part.layer.name } + (density.legend.isEmpty ? [] : [density.legend])
        }
    }
}

extension Explorer {
    package func picture(_ request: PictureRequest) throws -> PictureContent {
        try store.read { snapshot in
            try PictureContent(
                of: request.resolved(in: snapshot, cache: cache),
                leavingOut: request.includesPrivateZones ? [] : snapshot.privateZones())
        }
    }
}

extension Viewport {
    /// The tiles of a zoom that it touches, each once.
    package func tiles(at z: Int) -> [TileID] {
        func span(_ low: Double, _ high: Double) -> ClosedRange<Int> {
            min(1 << z - 1, Int(low * Double(1 << z)))...min(1 << z - 1, Int(high * Double(1 << z)))
        }
        let rects = MapRect.covering(bounds)
        return Set(rects.flatMap { span($0.minX, $0.maxX) }).sorted().flatMap { x in
            span(rects[0].minY, rects[0].maxY).map { TileID(z: z, x: x, y: $0) }
        }
    }
}
