extension Query {
    /// The view that the map is drawn for. Without a viewport, that is the whole world.
    package var drawnViewport: Viewport {
        viewport.map { Viewport(bounds: $0.bounds, zoom: min($0.zoom, Viewport.maximumZoom)) }
            ?? Viewport(bounds: .world, zoom: 2)
    }
}

extension Plan {
    /// Adds every part of a frame to the plan. Start here to follow how a query is answered.
    package func frame(_ query: Query<some Any>) throws -> Planned<Frame<Record>> {
        let (layers, viewport) = (try select(query), query.drawnViewport)
        let (places, fixes, shapes) = (
            count(in: layers.of(.places)), count(in: layers.of(.track)), count(in: layers.of(.shapes))
        )
        let measure = try measure(query, in: layers)
        let categories = try categories(query, in: layers)
        let markers = try markers(query, in: layers)
        let density = try density(query, in: layers)
        let dots = query.dotLimit > 0 ? dots(in: layers, limit: query.dotLimit) : nil
        let drawing = drawing(of: layers, viewport: viewport, budget: query.vertexBudget)
        let page = try page(query, in: layers, isCounted: true)
        let facets = try facets(query, in: layers)

        return answer { [self] in
            var frame = Frame<Record>()
            (frame.count, frame.fixCount, frame.shapeCount) = try (places.get(), fixes.get(), shapes.get())
            if let (summary, histogram) = try measure?.get() { (frame.summary, frame.histogram) = (summary, histogram) }
            frame.categories = try categories.get()
            (frame.facets.all, frame.density) = try (facets.map { try $0.get() }, density?.get())
            let (marked, drawn) = try (markers.get(), drawing.get())
            (frame.markers, frame.lines, frame.shapes) = (marked.markers, drawn.lines, drawn.shapes)
            frame.zoom = viewport.zoom - Double(max(marked.droppedLevels, drawn.droppedLevels))
            frame.dots = try (dots?.get() ?? []).map {
                var dot = PlaceMarker(id: $0.id.description, coordinate: $0.coordinate, count: 1)
                dot.element = self.snapshot.element(withID: $0.id)
                return dot
            }
            (frame.flaggedCount, frame.flaggedFixes) = try flaggedFixes(in: layers, limit: query.flaggedLimit)
            let list = try page.get()
            (frame.rows, frame.nextPage) = (list.rows, list.nextPage)
            return frame
        }
    }
}
