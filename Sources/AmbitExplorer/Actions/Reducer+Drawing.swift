import AmbitStore

extension Reducer {
    /// Choosing the tool that is in hand puts it away. An open form keeps the map to itself.
    mutating func take(_ tool: Sketch.Tool?) {
        guard state.form == nil else { return }
        state.sketch = tool == state.sketch?.tool || tool == .reshape ? nil : tool.map(Sketch.init)
        (state.isAddingPin, state.selection, state.sheet) = (false, nil, nil)
    }

    mutating func choose(_ region: RegionChoice?) throws {
        state.filters.region = region
        guard case .shape(let id) = region else { return }
        select(nil)
        // The question is about what lies in the shape, and not about the shapes beside it.
        let next = try resolve { resolved in
            resolved.activeLayer?.number == id.layer
                ? resolved.visibleLayers.filter { $0.kind != .shapes }.max { $0.count < $1.count } : nil
        }
        if let next { state.activate(next) }
    }

    mutating func addVertex(at place: Coordinate) throws {
        state.sketch?.append(try place.checked())
        if state.sketch?.tool == .circle { try finishSketch() }
    }

    mutating func startReshaping(_ id: RecordID) throws {
        guard state.form == nil, let geometry = try resolve({ try $0.snapshot.geometry(of: id) }) else { return }
        let count = geometry.paths.reduce(0) { $0 + $1.count }
        guard count <= Sketch.mostVertices else {
            throw AmbitError(
                .invalidRequest,
                "This shape has \(count.grouped) vertices; the most that can be edited here is \(Sketch.mostVertices.grouped)."
            )
        }
        (state.sketch, state.selection, state.isAddingPin) = (Sketch(reshaping: id, from: geometry), nil, false)
    }

    /// A save that fails leaves the sketch as it is.
    mutating func finishSketch() throws {
        guard let sketch = state.sketch, sketch.isComplete else { return }
        switch sketch.tool {
        case .area: try choose(.polygon(corners: sketch.vertices))
        case .circle: try choose(.circle(center: sketch.vertices[0], metres: (sketch.metres * 100).rounded() / 100))
        case .ruler: break
        case .line, .polygon:
            state.form = try resolve {
                try $0.newForm(of: .shapes, in: $0.activeLayer?.kind == .shapes ? state.activeLayerName : nil)
            }
            state.form?.geometry = sketch.geometry
        case .reshape:
            guard let id = sketch.shape else { break }
            try store.editNow { try $0.setGeometry(of: id, to: sketch.geometry) }
            (state.selection, notice) = (id, .init("Reshaped.", offersUndo: true))
        }
        state.sketch = nil
    }
}

extension Coordinate {
    /// A point of the map, as a record can have it.
    func checked() throws -> Coordinate {
        try normalized.check()
        return normalized
    }
}
