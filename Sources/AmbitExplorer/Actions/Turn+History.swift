import AmbitHistory
import AmbitStore

extension Turn {
    mutating func choose(daysFrom first: String?, through last: String?) throws {
        (state.filters.firstDay, state.filters.lastDay) = (first, last)
        _ = try frameHistory()
    }

    /// Shows all of the chosen days. It returns false if the lead is no history, or nothing happened on them.
    mutating func frameHistory() throws -> Bool {
        let bounds = try scene { scene -> Bounds? in
            guard scene.showsDays, case let query = try scene.query() else { return nil }
            return try scene.bounds(ofHistoryIn: scene.queryOfLines(query) ?? query)
        }
        guard let bounds else { return false }
        move(to: Framing.camera(showing: bounds, size: state.size, closest: 17))
        return true
    }

    /// Pressing the same one again lets it go.
    mutating func pick(stretchFrom start: Double, through end: Double) throws {
        guard start <= end, state.stretch.map({ [$0.start, $0.end] }) != [start, end] else {
            state.stretch = nil
            return
        }
        let stretch = ExplorerState.Stretch(start: start, end: end, from: start, through: end)
        state.stretch = stretch
        select(nil)
        if let bounds = try scene({ try $0.bounds(ofHistoryIn: $0.query(of: stretch)) }) {
            move(to: Framing.camera(showing: bounds, size: state.size, closest: 17))
        }
    }

    mutating func narrowStretch(from: Double, through: Double) {
        guard var stretch = state.stretch else { return }
        (stretch.from, stretch.through) = (max(stretch.start, from), min(stretch.end, through))
        state.stretch = stretch
    }

    mutating func deleteStretch() throws {
        guard let stretch = state.stretch else { return }
        let ids = try scene { try $0.snapshot.fixIDs(during: stretch.period, layers: $0.historyLayers) }
        let count = try store.editNow { try $0.deleteAll(ids) }
        state.stretch = nil
        notice = .init("Deleted \(count.counting("fix")).", offersUndo: count > 0)
    }
}
