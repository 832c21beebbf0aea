import AmbitStore
import Foundation

extension Reducer {
    mutating func changeFilter(on field: String, _ change: (inout FieldFilter) -> Void) throws {
        state = try resolve(\.state)
        change(&state[filterOn: field])
    }

    mutating func removeChart(of field: String) throws {
        try changeFilter(on: field) { $0 = FieldFilter(field: field) }
        state.charts.removeAll { $0 == field }
        state.chartSearches[field] = nil
    }

    /// The range takes the place of any other filter on the field.
    mutating func brush(_ field: String, from low: Double?, below: Double?) throws {
        try changeFilter(on: field) { $0 = FieldFilter(field: field, low: low, below: below) }
        state.playingChart = nil
    }

    mutating func brush(_ name: String, fromTyped low: String, below: String) throws {
        let ends = try resolve { resolved in
            try [low, below].map { text -> Double? in
                guard let layer = resolved.activeLayer, let field = layer.field(name) else { return nil }
                guard field.type == .time else {
                    return try RecordForm.Entry(
                        field: name, label: field.label, type: .number, original: "", text: text
                    ).value(zone: .gmt).double
                }
                return try Self.time(typed: text, in: resolved.zone(of: field, in: layer), of: field)
            }
        }
        if let first = ends[0], let second = ends[1], first >= second {
            throw AmbitError(
                .invalidRequest, "The upper limit \(below.quoted) must be above the lower one, \(low.quoted).")
        }
        try brush(name, from: ends[0], below: ends[1])
    }

    /// A year, or a year and a month, stands for its start.
    private static func time(typed: String, in zone: TimeZone, of field: Layer.Field) throws -> Double? {
        let text = typed.trimmingCharacters(in: .whitespaces)
        guard !text.isEmpty else { return nil }
        guard let time = Timestamp(iso: text + (text.count == 4 ? "-01-01" : text.count == 7 ? "-01" : "")) else {
            throw AmbitError(
                .wrongType, about: field.name,
                "\(field.label) must be a date, such as 1990 or 1990-06-30, and \(text.quoted) is not.")
        }
        return time.placed(in: zone).seconds
    }

    mutating func togglePlaying(_ field: String) throws {
        state.playingChart = state.playingChart == field ? nil : field
        try advancePlaying(isStarting: true)
    }

    /// Moves the chosen bins on by one, and stops at the last. With none chosen, or from the end, it starts at the first.
    mutating func advancePlaying(isStarting: Bool) throws {
        guard let name = state.playingChart else { return }
        let (bins, chosen) = try resolve { resolved -> ([HistogramBin], ClosedRange<Int>?) in
            guard let layer = resolved.activeLayer, let field = layer.field(name), field.hasBins else {
                return ([], nil)
            }
            let bins = try resolved.cache.value(for: ["bins", layer.name, name, state.timeZone], in: resolved.snapshot)
            {
                try resolved.histogram(of: field, under: Query(layers: [layer.name])).get().bins
            }
            let (low, below) = try resolved.limits(on: field)
            return (bins, low == nil && below == nil ? nil : bins.indices(from: low, below: below))
        }
        let (width, isAtEnd) = (chosen?.count ?? 1, chosen.map { $0.upperBound == bins.count - 1 } ?? true)
        guard width < bins.count, isStarting || !isAtEnd else {
            state.playingChart = nil
            return
        }
        let first = isAtEnd ? 0 : (chosen?.lowerBound ?? 0) + 1
        let isLast = first + width == bins.count
        try brush(name, from: first == 0 ? nil : bins[first].low, below: isLast ? nil : bins[first + width].low)
        state.playingChart = isLast ? nil : name
    }
}
