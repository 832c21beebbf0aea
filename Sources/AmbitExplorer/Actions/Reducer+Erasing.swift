import AmbitStore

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
            var query = try store.resolve(asked, cache: cache) { try $0.query(of: segment) }
            query.viewport = nil
            return Erasure(query)
        }
    }
}
