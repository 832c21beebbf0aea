import AmbitGeometry

/// The tracks and shapes of a view, at the finest zoom at which together they fit the budget of vertices.
package struct VectorMap {
    package private(set) var lines: [[Coordinate]] = []
    package private(set) var shapes: [DrawnShape] = []
    /// How many zoom levels had to be given up to keep within the budget.
    package private(set) var droppedLevels = 0

    package init(of selections: [Selection], in viewport: Viewport, budget: Int) throws {
        let scale = Viewport.worldWidth(at: viewport.zoom)
        // Lines are cut a little outside the view, so that their ends and a polygon's cut edges are never seen.
        let windows = MapRect.covering(viewport.bounds, margin: min(8 / scale, viewport.bounds.width / 360 / 50))
        var pen = TrackPen(windows: windows, sketch: LineSketch(scale: scale, budget: budget))
        for selection in selections where selection.kind == .fixes { try pen.draw(selection) }
        let shapeSketch = try ShapeSketch(of: selections.filter { $0.kind == .shapes }, windows: windows)
        var sketch = pen.sketch
        while true {
            let strokes = sketch.lines()
            // Once the world is under a pixel wide, there is no more detail to drop.
            let left = sketch.scale < 0.5 ? .max : budget - strokes.reduce(0) { $0 + $1.count }
            if left >= 0, let drawn = try shapeSketch.shapes(scale: sketch.scale, budget: left) {
                lines = strokes.map { $0.map(\.roundedCoordinate) }
                (shapes, droppedLevels) = (drawn, sketch.droppedLevels)
                return
            }
            sketch.coarsen()
        }
    }
}
