import AmbitHistory
import AmbitStore

/// One of the things that narrow the records down, as a chip that removes it.
package struct ActiveFilter: Hashable, Sendable, Encodable {
    package let label: String
    package let text: Phrase
    package let removal: ExplorerAction

    static func all(in resolved: ResolvedState) throws -> [ActiveFilter] {
        let state = resolved.state
        var all: [ActiveFilter] = []
        if !resolved.searchedWords.isEmpty {
            all.append(
                ActiveFilter(label: "Search", text: [ShownValue(plain: state.search)], removal: .searchTyped(text: "")))
        }
        if let region = state.filters.region {
            all.append(
                ActiveFilter(
                    label: "Inside", text: [try name(of: region, in: resolved)], removal: .regionChosen(region: nil)))
        }
        // A history's days are its whole panel, and need no chip.
        for field in resolved.showsDays ? [] : resolved.activeLayer?.fields ?? [] {
            guard case let filter = state[filterOn: field.name], !filter.isEmpty, let layer = resolved.activeLayer
            else { continue }
            func shown(_ limit: Double?) throws -> ShownValue? {
                try resolved.shown(limit: limit, on: field, in: layer)
            }
            func shown(day: String?) -> ShownValue? {
                day.flatMap(CalendarDay.init).map { .time(seconds: Double($0.number) * 86_400, isBareDay: true) }
            }
            let names = filter.values.map {
                $0.isEmpty ? "None" : field.type == .boolean ? ($0 == "true" ? "Yes" : "No") : $0
            }
            let text =
                try (names.isEmpty ? [] : [ShownValue(plain: names.joined(separator: ", "))])
                + Phrase(from: shown(filter.low), to: shown(filter.high), below: shown(filter.below))
                + Phrase(from: shown(day: filter.firstDay), to: shown(day: filter.lastDay))
            all.append(ActiveFilter(label: field.label, text: text, removal: .fieldFilterRemoved(field: field.name)))
        }
        if case let text = state.filters.expression, !text.isEmpty {
            all.append(ActiveFilter(label: "Where", text: [ShownValue(plain: text)], removal: .filterEntered(text: "")))
        }
        return all
    }

    private static func name(of region: RegionChoice, in resolved: ResolvedState) throws -> ShownValue {
        switch region {
        case .polygon: "the drawn area"
        case .circle: "the circle"
        case .shape(let id):
            try resolved.snapshot.record(id).map { ShownValue(plain: $0.name ?? "the shape") } ?? "a deleted shape"
        }
    }
}
