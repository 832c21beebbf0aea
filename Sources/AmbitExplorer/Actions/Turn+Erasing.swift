import AmbitStore

extension Turn {
    /// Counts what would go, and asks.
    mutating func startErasing(_ scope: PendingErasure.Scope) throws {
        var pending = PendingErasure(scope: scope, link: state.exactLink, stretch: state.stretch)
        let report = try store.eraseNow(erasure(of: pending), isPreview: true)
        pending.contents = report.description
        if report.isEmpty { notice = .init("There is nothing to erase.") } else { state.erasure = pending }
    }

    mutating func confirmErasure() throws {
        guard let pending = state.erasure.take() else { return }
        let report = try store.eraseNow(erasure(of: pending))
        notice = .init("Erased \(report.description) for good.")
        state.stretch = nil
        if let id = state.selection, try store.readRecord(id) == nil { (state.selection, state.form) = (nil, nil) }
    }

    private func erasure(of pending: PendingErasure) throws -> Erasure {
        let asked = ExplorerState(link: pending.link, size: state.size, timeZone: state.timeZone)
        switch pending.scope {
        case .record(let id): return Erasure(records: [id])
        case .trash: return Erasure(trash: true)
        case .messages: return Erasure(messages: true)
        case .view:
            return try explorer.withScene(asked) { scene in
                // A filter that no longer applies is dropped, which would widen the erasure.
                guard scene.state.filters == asked.filters, scene.state.lead == asked.lead else {
                    throw AmbitError(.invalidRequest, "The layer has changed since you asked, so nothing was erased.")
                }
                return Erasure(try scene.query())
            }
        case .stretch:
            guard let stretch = pending.stretch else { return Erasure() }
            var query = try explorer.withScene(asked) { $0.query(of: stretch) }
            query.viewport = nil
            return Erasure(query)
        }
    }
}
