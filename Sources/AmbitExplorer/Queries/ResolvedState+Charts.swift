import AmbitStore
import Foundation

extension ResolvedState {
    /// The bins of a field of the active layer, counted over what `query` selects. Their edges never depend on that.
    func histogram(of field: Layer.Field, under query: Query<Record>) throws -> Planned<FacetCounts> {
        var query = query
        if let activeLayer, field.type == .time {
            var calendar = Calendar(identifier: .gregorian)
            calendar.timeZone = try zone(of: field, in: activeLayer)
            query.calendar = calendar
        }
        return try plan.facet(Facet(FieldName(field.name)), of: query, in: select(query, in: activeLayer))
    }

    /// The ends of all that limits a field of the active layer, its days included. The upper one is not included.
    func limits(on field: Layer.Field) throws -> (low: Double?, below: Double?) {
        let filter = state[filterOn: field.name]
        let days = try period(ofDaysIn: filter, on: field)
        return (
            [filter.low, days.start].compactMap { $0 }.max(),
            [filter.below, filter.high?.nextUp, days.end].compactMap { $0 }.min()
        )
    }
}

extension [HistogramBin] {
    /// The bins that reach into a range. Nil if none does.
    func indices(from low: Double?, below: Double?) -> ClosedRange<Int>? {
        guard let first = firstIndex(where: { $0.high > low ?? -.infinity }),
            let last = lastIndex(where: { $0.low < below ?? .infinity }), first <= last
        else { return nil }
        return first...last
    }
}
