import AmbitStore

extension Reducer {
    /// On a map, the next press drops a pin. Beside the table, the new record is of its layer. A layer without positions
    /// gets a form straight away.
    mutating func startAdding() throws {
        guard state.form == nil, case let layer = try resolve(\.activeLayer) else { return }
        if let layer, layer.isTable {
            (state.form, state.selection) = (try resolve { try RecordForm(for: nil, in: layer, of: $0) }, nil)
        } else if state.showsTable, layer?.kind == .shapes {
            take(.polygon)
        } else {
            if state.showsTable { state.layerOfNewPlaces = layer?.name }
            (state.isAddingPin, state.sketch) = (!state.isAddingPin, nil)
        }
    }

    /// Opens the form of a new pin.
    mutating func dropPin(at place: Coordinate) throws {
        guard state.form == nil, state.sketch == nil else { return }
        var form = try resolve { try $0.newForm(of: .places, in: state.layerOfNewPlaces) }
        form.movePin(to: place.normalized)
        (state.form, state.selection, state.isAddingPin) = (form, nil, false)
    }

    mutating func moveForm(toLayer name: String, values: [String: String]) throws {
        guard var old = state.form, old.id == nil else { return }
        old.take(values)
        var form = try resolve { try $0.newForm(of: old.geometry == nil ? .places : .shapes, in: name) }
        var typed = Dictionary(old.entries.filter { $0.text != $0.original }.map { ($0.field, $0.text) }) { first, _ in
            first
        }
        // The two layers may keep a record's name, or its description, in different fields.
        let (from, to) = try resolve { ($0.layer(named: old.layer)?.roles, $0.layer(named: form.layer)?.roles) }
        for role in [FieldRole.name, .description] {
            if let text = typed.removeValue(forKey: from?[role] ?? role.rawValue) {
                typed[to?[role] ?? role.rawValue] = text
            }
        }
        form.take(typed)
        form.geometry = old.geometry
        state.form = form
    }

    /// Dragging the record that is being edited only changes its form. Any other drag is saved at once.
    mutating func move(_ id: RecordID?, to place: Coordinate) throws {
        if let form = state.form, form.id == id {
            state.form?.movePin(to: place.normalized)
        } else if let id {
            let move = try moveEdit(of: id, to: place.normalized)
            try store.editNow(move)
            notice = .init("Moved.", offersUndo: true)
        }
    }

    /// The edit that moves a record, together with the fields that repeat its position.
    private func moveEdit(of id: RecordID, to place: Coordinate?) throws -> (Editor) throws -> Void {
        let positions = try resolve { resolved in try resolved.layer(of: id).map(resolved.positionFields(of:)) }
        return { editor in
            if let positions, let record = try editor.record(id) {
                try editor.update(id, fields: positions.values(of: record, movedTo: place))
            }
            try editor.move(id, to: place)
        }
    }

    mutating func startEditing(_ id: RecordID) throws {
        guard state.form == nil else { return }
        (state.selection, state.sketch) = (id, nil)
        state.form = try resolve { try $0.form(of: id) }
    }

    mutating func save(_ values: [String: String]) {
        guard let form = state.form else { return }
        state.form = save(form, taking: values)
        if state.form == nil { listPosition = .selection }
    }

    /// Returns nil once it is saved. A save that fails returns the form, with what was typed and why.
    mutating func save(_ form: RecordForm, taking values: [String: String]) -> RecordForm? {
        var form = form
        form.take(values)
        do {
            try write(form)
            return nil
        } catch {
            let error = AmbitError(error)
            form.problem =
                error.kind == .notFound
                ? "This record has been deleted. Restore it to save your changes." : error.description
            form.problemField = error.subject
            return form
        }
    }

    private mutating func write(_ form: RecordForm) throws {
        let (typed, place) = (try form.changes(zone: state.zone), form.changesPosition ? try form.typedPosition() : nil)
        guard !typed.isEmpty || form.changesPosition || form.geometry != nil else { return }
        let (changes, kind) = try resolve { ($0.withCodes(typed, in: form.layer), $0.layer(named: form.layer)?.kind) }
        if let id = form.id {
            let move = form.changesPosition ? try moveEdit(of: id, to: place) : nil
            try store.editNow { editor in
                try editor.update(id, fields: changes)
                try move?(editor)
            }
        } else {
            let changes = try resolve { try $0.newRecord(with: changes, at: place, in: form.layer) }
            state.selection = try store.editNow { editor in
                try form.geometry.map { try editor.addShape($0, fields: changes, to: form.layer) }
                    ?? editor.addPoint(at: place, fields: changes, to: form.layer, kind: kind ?? .places)
            }
            if place != nil { state.layerOfNewPlaces = form.layer }
            state.hiddenLayers.removeAll { $0 == form.layer }
        }
        notice = .init(form.id == nil ? "Added." : "Saved.", offersUndo: true)
        // A typed position may be out of view, so the map follows it.
        if let place, let camera = state.camera, !camera.bounds.contains(place) {
            move(to: Viewport.centered(at: place, zoom: camera.zoom, size: state.size))
        }
    }

    mutating func delete(_ id: RecordID) throws {
        let name = try store.editNow { editor in
            let name = try editor.record(id)?.name
            try editor.delete(id)
            return name
        }
        if state.selection == id { (state.selection, state.form) = (nil, nil) }
        notice = .init(name.map { "Deleted \($0.quoted)." } ?? "Deleted.", offersUndo: true)
    }

    mutating func restore(revision id: Int) throws {
        let revision = try store.restoreNow(revision: id)
        notice = .init("Restored \((revision.removed + revision.updated).counting("record")).")
    }

    mutating func reverse(_ direction: UndoHistory.Direction) throws {
        let wasDone = try store.reverseNow(direction)
        notice = .init(wasDone ? (direction == .undo ? "Undone." : "Redone.") : "There is nothing to \(direction).")
        // What this window has just undone need not be reported as deleted.
        if wasDone, let id = state.selection, try store.readRecord(id) == nil {
            (state.selection, state.form) = (nil, nil)
        }
    }
}
