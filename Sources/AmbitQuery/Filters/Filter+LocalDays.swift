// A bare date in a filter means a local day. For a track, that depends on where it was, which only AmbitHistory knows.
// So that module asks a filter for its `midnights`, and puts the matching instants into the query.

/// For each local midnight, the periods in which one layer's local time was still before it. There can be several if
/// the track crossed time zones. A key is the midnight read as UTC, in seconds since 1970.
package typealias LocalMidnights = [Double: [Range<Double>]]

extension Filter {
    /// The midnights that start and end each bare date in it.
    package var midnights: Set<Double> { Set(expression.days.flatMap { [$0, $0 + NumberFilter.dayLength] }) }
}

extension FilterExpression {
    /// The same filter, with each comparison of a layer's time with a bare date put in terms of instants.
    func resolvingDays(by midnights: LocalMidnights?, in schema: any SourceLayer) -> FilterExpression {
        guard let midnights else { return self }
        func resolve(_ part: FilterExpression) -> FilterExpression { part.resolvingDays(by: midnights, in: schema) }
        func compare(_ field: String, _ relation: Relation, _ value: FieldValue) -> FilterExpression {
            guard let day = value.day, let earlier = midnights[day], let begun = midnights[day + NumberFilter.dayLength]
            else { return .comparison(field: field, relation, value) }
            let (less, greater) = (Self.within(earlier, field), FilterExpression.not(Self.within(begun, field)))
            let cases: [(Relation, FilterExpression)] = [
                (.less, less), (.equal, .not(.or([less, greater]))), (.greater, greater),
            ]
            return .or(cases.filter { relation.contains($0.0) }.map(\.1))
        }
        switch self {
        case .and(let parts): return .and(parts.map(resolve))
        case .or(let parts): return .or(parts.map(resolve))
        case .not(let part): return .not(resolve(part))
        case .comparison(let field, let relation, let value) where schema.field(named: field)?.key == .time:
            return compare(field, relation, value)
        case .oneOf(let field, let values) where schema.field(named: field)?.key == .time && !days.isEmpty:
            return .or(values.map { compare(field, .equal, $0) })
        default: return self
        }
    }

    fileprivate var days: [Double] {
        switch self {
        case .and(let parts), .or(let parts): parts.flatMap(\.days)
        case .not(let part): part.days
        case .comparison(_, _, let value): [value].compactMap(\.day)
        case .oneOf(_, let values): values.compactMap(\.day)
        default: []
        }
    }

    private static func within(_ periods: [Range<Double>], _ field: String) -> FilterExpression {
        .or(
            periods.map {
                .and([
                    .comparison(field: field, [.greater, .equal], .number($0.lowerBound)),
                    .comparison(field: field, .less, .number($0.upperBound)),
                ])
            })
    }
}

extension FieldValue {
    /// The midnight that starts it, if it is a bare date.
    fileprivate var day: Double? {
        if case .day(let midnight)? = NumberFilter.Operand(self, as: .time) { midnight } else { nil }
    }
}
