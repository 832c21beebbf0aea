import AmbitStore

extension Turn {
    /// On a map, the next press drops a pin. In a table, a form opens for a new record.
    mutating func startAdding() throws {
        guard state.form == nil else { return }
        let form = try scene { scene -> RecordForm? in
            guard scene.isTable, let table = scene.lead else { return nil }
            return try RecordForm(for: nil, in: table, of: scene)
        }
        if let form { (state.form, state.selection) = (form, nil) } else { state.isAddingPin.toggle() }
    }

    /// Opens the form of a new pin.
    mutating func dropPin(at place: Coordinate) throws {
        guard state.form == nil else { return }
        var form = try scene { scene -> RecordForm in
            if let layer = scene.pinLayer { return try RecordForm(for: nil, in: layer, of: scene) }
            // A track or a table may have the usual name.
            var name = Scene.pinLayerName
            while scene.layers.contains(where: { $0.name.lowercased() == name.lowercased() }) { name += " 2" }
            return RecordForm(forPinIn: name)
        }
        form.movePin(to: place.onEarth)
        (state.form, state.selection, state.search, state.isAddingPin) = (form, nil, "", false)
    }

    /// A drag of the open form's record is part of that form. Any other is saved at once.
    mutating func move(_ id: RecordID?, to place: Coordinate) throws {
        if let form = state.form, form.id == id {
            state.form?.movePin(to: place.onEarth)
        } else if let id {
            let move = try mover(of: id, to: place.onEarth)
            try store.editNow(move)
            notice = .init("Moved.", offersUndo: true)
        }
    }

    /// The edit that moves a record, together with the fields that repeat its position.
    private func mover(of id: RecordID, to place: Coordinate?) throws -> (Editor) throws -> Void {
        let positions = try scene { scene in try scene.layer(of: id).map(scene.positionFields(of:)) }
        return { editor in
            if let positions, let record = try editor.record(id) {
                try editor.update(id, fields: positions.values(of: record, movedTo: place))
            }
            try editor.move(id, to: place)
        }
    }

    mutating func startEditing(_ id: RecordID) throws {
        guard state.form == nil else { return }
        (state.selection, state.search) = (id, "")
        state.form = try scene { scene in
            guard let record = try scene.snapshot.record(id), let layer = scene.layer(of: id) else { return nil }
            return try RecordForm(for: record, in: layer, of: scene)
        }
    }

    /// A save that fails leaves the form open, with what was typed and why.
    mutating func save(_ values: [String: String]) {
        guard var form = state.form else { return }
        form.take(values)
        do {
            try write(form)
            (state.form, listPosition) = (nil, .selection)
        } catch {
            let error = AmbitError(error)
            form.problem =
                error.kind == .notFound
                ? "This record has been deleted. Restore it to save your changes." : error.description
            form.problemField = error.subject
            state.form = form
        }
    }

    private mutating func write(_ form: RecordForm) throws {
        let (changes, place) = (
            try form.changes(zone: state.zone), form.changesPosition ? try form.typedPosition() : nil
        )
        guard !changes.isEmpty || form.changesPosition else { return }
        if let id = form.id {
            let move = form.changesPosition ? try mover(of: id, to: place) : nil
            try store.editNow { editor in
                try editor.update(id, fields: changes)
                try move?(editor)
            }
        } else {
            state.selection = try store.editNow { try $0.addPlace(at: place, fields: changes, to: form.layer) }
            state.hiddenLayers.removeAll { $0 == form.layer }
        }
        notice = .init(form.id == nil ? "Added." : "Saved.", offersUndo: true)
        // A typed position may be anywhere.
        if let place, let camera = state.camera, !camera.bounds.contains(place) {
            move(to: Framing.camera(at: place, zoom: camera.zoom, size: state.size))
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

extension Coordinate {
    /// A map repeats sideways, so a press may be any number of turns away.
    fileprivate var onEarth: Coordinate {
        Coordinate(
            latitude: (latitude * 1e8).rounded() / 1e8,
            longitude: (Coordinate.wrap(longitude: longitude) * 1e8).rounded() / 1e8)
    }
}
