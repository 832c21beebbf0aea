import AmbitStore
import Foundation

extension Layer {
    /// Whether it is a table without positions, such as a price list. An empty layer of pins is not.
    var isTable: Bool {
        let own = fields.filter {
            $0.isFromSource || !["latitude", "longitude", "name", "description", "time"].contains($0.column)
        }
        let expectsPositions = own.contains { $0.column == "latitude" }
        return kind == .places && bounds == nil && (count > 0 || !own.isEmpty && !expectsPositions)
    }

    func field(_ name: String?) -> Field? { fields.first { $0.name == name } }

    func field(playing role: FieldRole) -> Field? { field(roles[role]) }

    /// The fields that people would want to see, so not the position or an empty built-in one.
    package var shownFields: [Field] {
        fields.filter { field in
            switch field.column {
            case "latitude", "longitude": false
            case "name", "description": field.isFromSource || !isImported
            case "time": field.isFromSource || period != nil && roles[.time] == nil
            default: true
            }
        }
    }

    /// The shown fields, with the name and the other roles first, and the ids last.
    var fieldsByImportance: [Field] {
        let leading = [roles[.name] ?? "name", roles[.subtitle]]
        func rank(_ field: Field) -> Int {
            leading.firstIndex(of: field.name) ?? (roles.values.contains(field.name) ? 2 : isIdentifier(field) ? 4 : 3)
        }
        return shownFields.sorted { rank($0) < rank($1) }
    }

    /// Whether a field's numbers are labels, which are shown without separators.
    func isIdentifier(_ field: Field) -> Bool {
        keyFields.contains(field.name) || field.label.contains("ID") && field.label == field.label.uppercased()
    }

    /// The field that the days are chosen on.
    var timeField: Field? { field(playing: .time) ?? fields.first { $0.column == "time" } }
}

extension Layer.Field {
    /// Whether it is charted and coloured by ranges, and not value by value.
    var hasBins: Bool { type == .number || type == .time }
}

extension Record {
    /// The value of a field, including the name and the time, which a record keeps outside `fields`.
    package func value(of field: Layer.Field) -> FieldValue {
        if let value = fields[field.name] { return value }
        return field.column == "name"
            ? name.map(FieldValue.text) ?? .null : field.column == "time" ? time.map(FieldValue.time) ?? .null : .null
    }

    func text(playing role: FieldRole, in layer: Layer) -> String? {
        let value =
            (role == .description ? fields["description"].flatMap { $0 == .null ? nil : $0 } : nil)
            ?? layer.field(playing: role).map(value(of:))
        return value.flatMap { $0.asText.isEmpty ? nil : $0.asText }
    }
}

extension Date {
    /// Midnight UTC is how a date without a time is kept. In another zone it would show as the wrong day.
    var isBareDay: Bool { timeIntervalSince1970.remainder(dividingBy: 86_400) == 0 }
}
