import AmbitHistory
import AmbitStore
import Foundation

extension Layer {
    var isHistory: Bool { (kind == .track || holdsVisits) && period != nil }
}

extension Scene {
    /// Whether the lead layer tells where someone was. Days are then local to where that was.
    var isHistory: Bool { lead?.isHistory == true }

    /// Whether the panel is about days, stays and trips, and not about the fixes themselves.
    var showsDays: Bool { isHistory && state.listScope != .fixes }

    var historyLayers: [String] { visibleLayers.filter(\.isHistory).map(\.name) }

    var chosenDays: (first: CalendarDay?, last: CalendarDay?) {
        (state.filters.firstDay.flatMap(CalendarDay.init), state.filters.lastDay.flatMap(CalendarDay.init))
    }

    func itinerary() throws -> Itinerary {
        try memo.answer(to: ["itinerary"] + historyLayers, in: snapshot) {
            try Itinerary(in: snapshot, layers: historyLayers)
        }
    }

    func distances() throws -> [(day: CalendarDay, metres: Double)] {
        try memo.answer(to: ["distances"] + historyLayers, in: snapshot) { try itinerary().distances() }
    }

    func timeline(from first: CalendarDay, through last: CalendarDay) throws -> LocationTimeline {
        try memo.answer(to: ["timeline", first.description, last.description] + historyLayers, in: snapshot) {
            try itinerary().timeline(from: .day(first), to: .day(last.advanced(by: 1)), in: snapshot)
        }
    }

    /// The query whose lines are drawn, if that is more than the chosen days: a flight that lands on the first of them
    /// is shown from its start.
    func queryOfLines(_ query: Query<Record>) throws -> Query<Record>? {
        guard isHistory, let first = chosenDays.first else { return nil }
        let start = try itinerary().period(from: first, through: first).lowerBound.timeIntervalSince1970
        var wider = query
        for layer in visibleLayers where layer.kind == .track {
            guard let earliest = query.timeRanges[layer.number]?.first, start < earliest.lowerBound else { continue }
            wider.timeRanges[layer.number]?[0] = start...earliest.upperBound
        }
        return wider == query ? nil : wider
    }

    /// The fixes of a stretch that are in view.
    func query(of stretch: ExplorerState.Stretch) -> Query<Record> {
        var query = Query(viewport: state.camera, layers: visibleLayers.filter { $0.kind == .track }.map(\.name))
        (query.from, query.to, query.limit) = (stretch.period.lowerBound, stretch.period.upperBound, 0)
        return query
    }

    /// The box of the good fixes and the visits that a query's times select, wherever they are.
    func bounds(ofHistoryIn period: Query<Record>) throws -> Bounds? {
        var query = Query(layers: historyLayers)
        (query.from, query.to, query.timeRanges) = (period.from, period.to, period.timeRanges)
        return Framing.bounds(
            ofMost: try snapshot.cornersOfGoodFixes(query) + plan.dots(query).map(\.coordinate), dropsStrays: false)
    }
}
