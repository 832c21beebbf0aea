import AmbitStore

/// A filter on a field that no control is showing: the limit of an earlier measure, or what a link chose before the
/// layer's roles changed. It goes back to its control when the field does.
package struct FieldFilter: Hashable, Sendable, Codable {
    package let field: String
    /// The chosen values, as text.
    package var values: [String] = []
    /// The ends of a range, both included.
    package var low: Double?
    package var high: Double?
    /// The first and the last day, as in 2024-03-09.
    package var firstDay: String?
    package var lastDay: String?

    var isEmpty: Bool { self == FieldFilter(field: field) }
}

extension ExplorerState.Filters {
    /// The filter that is kept on a field, which is empty if there is none.
    subscript(field field: String) -> FieldFilter {
        get { byField.first { $0.field == field } ?? FieldFilter(field: field) }
        set {
            byField = (byField.filter { $0.field != field } + (newValue.isEmpty ? [] : [newValue])).sorted {
                $0.field < $1.field
            }
        }
    }

    /// Takes the slider's range off the slider, and keeps it on the field that it was set for.
    mutating func keepRange(on field: String?) {
        if let field, !field.isEmpty, low != nil || high != nil {
            self[field: field].low = low
            self[field: field].high = high
        }
        (low, high) = (nil, nil)
    }

    /// Points the controls at the fields that they now show. What was chosen on another field stays with that field.
    mutating func bindControls(area newArea: String?, category: String?, time: String?, measure: String?) {
        if let old = areaField, old != newArea, let chosen = area {
            self[field: old].values = [chosen]
            area = nil
        }
        if let old = categoryField, old != category, !categories.isEmpty {
            self[field: old].values = categories
            categories = []
        }
        if let old = timeField, old != time, hasDays {
            self[field: old].firstDay = firstDay
            self[field: old].lastDay = lastDay
            (firstDay, lastDay) = (nil, nil)
        }

        if let newArea, area == nil, self[field: newArea].values.count == 1 {
            area = self[field: newArea].values.first
            self[field: newArea].values = []
        }
        if let category, categories.isEmpty {
            categories = self[field: category].values
            self[field: category].values = []
        }
        if let time, !hasDays, case var kept = self[field: time] {
            (firstDay, lastDay, kept.firstDay, kept.lastDay) = (kept.firstDay, kept.lastDay, nil, nil)
            self[field: time] = kept
        }
        if let measure, low == nil, high == nil, case var kept = self[field: measure] {
            (low, high, kept.low, kept.high) = (kept.low, kept.high, nil, nil)
            self[field: measure] = kept
        }
        (areaField, categoryField, timeField) = (newArea, category, time)
    }

    /// Forgets the field of each control that has no choice, so that filters with no effect equal `Filters()`.
    mutating func unbindIdleControls() {
        if area == nil { areaField = nil }
        if categories.isEmpty { categoryField = nil }
        if !hasDays { timeField = nil }
    }
}
