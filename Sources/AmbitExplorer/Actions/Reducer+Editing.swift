import AmbitStore

extension Reducer {
    /// On a map, the next press drops a pin. In a table, a form opens for a new record.
    mutating func startAdding() throws {
        guard state.form == nil else { return }
        let form = try resolve { resolved -> RecordForm? in
            guard resolved.isTable, let table = resolved.activeLayer else { return nil }
            return try RecordForm(for: nil, in: table, of: resolved)
        }
        if let form { (state.form, state.selection) = (form, nil) } else { state.isAddingPin.toggle() }
    }

    /// Opens the form of a new pin.
    mutating func dropPin(at place: Coordinate) throws {
        guard state.form == nil else { return }
        var form = try resolve { resolved -> RecordForm in
            if let layer = resolved.pinLayer { return try RecordForm(for: nil, in: layer, of: resolved) }
            // The default name may be taken by a track or a table, which cannot hold pins.
            var name = ResolvedState.pinLayerName
            while resolved.layers.contains(where: { $0.name.lowercased() == name.lowercased() }) { name += " 2" }
            return RecordForm(forPinIn: name)
        }
        form.movePin(to: place.normalized)
        (state.form, state.selection, state.search, state.isAddingPin) = (form, nil, "", false)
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
        (state.selection, state.search) = (id, "")
        state.form = try resolve { resolved in
            guard let record = try resolved.snapshot.record(id), let layer = resolved.layer(of: id) else { return nil }
            return try RecordForm(for: record, in: layer, of: resolved)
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
            let move = form.changesPosition ? try moveEdit(of: id, to: place) : nil
            try store.editNow { editor in
                try editor.update(id, fields: changes)
                try move?(editor)
            }
        } else {
            state.selection = try store.editNow { try $0.addPlace(at: place, fields: changes, to: form.layer) }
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

extension Coordinate {
    /// Rounded, and with its longitude wrapped: the map repeats sideways, so a press may lie beyond 180°.
    fileprivate var normalized: Coordinate {
        Coordinate(
            latitude: (latitude * 1e8).rounded() / 1e8,
            longitude: (Coordinate.wrap(longitude: longitude) * 1e8).rounded() / 1e8)
    }
}

extension Reducer {
    /// Counts what would be erased, and asks the user to confirm.
    mutating func startErasing(_ scope: PendingErasure.Scope) throws {
        var pending = PendingErasure(scope: scope, link: state.exactLink, segment: state.segment)
        let report = try store.eraseNow(erasure(of: pending), isPreview: true)
        pending.contents = report.description
        if report.isEmpty { notice = .init("There is nothing to erase.") } else { state.erasure = pending }
    }

    mutating func confirmErasure() throws {
        guard let pending = state.erasure.take() else { return }
        let report = try store.eraseNow(erasure(of: pending))
        notice = .init("Erased \(report.description) for good.")
        state.segment = nil
        if let id = state.selection, try store.readRecord(id) == nil { (state.selection, state.form) = (nil, nil) }
    }

    private func erasure(of pending: PendingErasure) throws -> Erasure {
        let asked = ExplorerState(link: pending.link, size: state.size, timeZone: state.timeZone)
        switch pending.scope {
        case .record(let id): return Erasure(records: [id])
        case .trash: return Erasure(trash: true)
        case .messages: return Erasure(messages: true)
        case .view:
            return try store.resolve(asked, cache: cache) { resolved in
                // A filter that no longer applies is dropped, which would widen the erasure.
                guard resolved.state.filters == asked.filters, resolved.state.activeLayerName == asked.activeLayerName
                else {
                    throw AmbitError(.invalidRequest, "The layer has changed since you asked, so nothing was erased.")
                }
                return Erasure(try resolved.query())
            }
        case .segment:
            guard let segment = pending.segment else { return Erasure() }
            var query = try store.resolve(asked, cache: cache) { $0.query(of: segment) }
            query.viewport = nil
            return Erasure(query)
        }
    }
}
