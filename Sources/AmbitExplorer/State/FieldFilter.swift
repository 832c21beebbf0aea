import AmbitStore

/// What one field has been narrowed down to, by its chart or by a control.
///
/// While the area menu, the chips, the slider or the days show the field, they hold their part of it.
package struct FieldFilter: Hashable, Sendable, Codable {
    package let field: String
    /// The chosen values, as text.
    package var values: [String] = []
    /// The ends of a range, both included.
    package var low: Double?
    package var high: Double?
    /// An upper end that is not included, as that of a histogram's bin. For a time, the ends are seconds since 1970.
    package var below: Double?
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

extension ExplorerState {
    /// The filters of the controls, and then those of the other fields. A field may have one of each.
    var fieldFilters: [FieldFilter] {
        [
            FieldFilter(field: filters.areaField ?? "", values: filters.area.map { [$0] } ?? []),
            FieldFilter(field: filters.categoryField ?? "", values: filters.categories),
            FieldFilter(field: measure ?? "", low: filters.low, high: filters.high),
        ].filter { !$0.isEmpty } + filters.byField
    }

    /// The whole filter on a field, whichever controls hold it. The state must have been resolved.
    subscript(filterOn field: String) -> FieldFilter {
        get {
            var filter = filters[field: field]
            for part in fieldFilters where part.field == field {
                if filter.values.isEmpty { filter.values = part.values }
                (filter.low, filter.high) = (filter.low ?? part.low, filter.high ?? part.high)
            }
            if filters.timeField == field, filters.hasDays {
                (filter.firstDay, filter.lastDay) = (filters.firstDay, filters.lastDay)
            }
            return filter
        }
        // Resolving the state hands the controls their parts again.
        set {
            if filters.areaField == field { filters.area = nil }
            if filters.categoryField == field { filters.categories = [] }
            if filters.timeField == field { (filters.firstDay, filters.lastDay) = (nil, nil) }
            if measure == field { (filters.low, filters.high) = (nil, nil) }
            filters[field: field] = newValue
        }
    }
}
