import AmbitStore
import Foundation

/// A record being edited or added, as the text of a form.
///
/// Nothing reaches the store before it is saved, not even a new pin or a drag. Saving writes only what was changed.
package struct RecordForm: Hashable, Sendable, Codable {
    package struct Entry: Hashable, Sendable, Codable {
        package let field: String
        package let label: String
        package let type: FieldType
        package var isLong = false
        /// Whether it is the latitude or the longitude.
        package var isPosition = false
        let original: String
        /// The clock of a time, in seconds east of UTC, unless it is the user's.
        var utcOffset: Int?
        /// A time is as in 2024-03-09T14:05:00, or is a bare date.
        package var text: String
    }

    /// Nil for a record that is yet to be added.
    package let id: RecordID?
    package let layer: String
    package var entries: [Entry]
    /// Where the pin is, if it is new or has been moved since the form opened.
    package private(set) var pin: Coordinate?
    /// Why the last save failed, and the field at fault.
    package var problem: String?
    package var problemField: String?

    /// The form of a new pin, in a layer that saving it will make.
    init(forPinIn layer: String) {
        (id, self.layer) = (nil, layer)
        entries =
            [
                Entry(field: "name", label: "Name", type: .text, original: "", text: ""),
                Entry(field: "description", label: "Description", type: .text, isLong: true, original: "", text: ""),
            ] + Self.entries(for: nil)
    }

    init(for record: Record?, in layer: Layer, of scene: Scene) throws {
        let (zone, positions) = (scene.state.zone, try scene.positionFields(of: layer))
        let clocks = try record.map { try RecordClocks(of: $0, in: layer, scene.snapshot) }
        (id, self.layer) = (record?.id, layer.name)
        let (name, description) = (layer.roles[.name], layer.roles[.description])
        let fields = layer.fields.filter { field in
            switch field.column {
            case "latitude", "longitude": false
            // Every layer has these, but where another field plays their part, that one is what people edit.
            case "name": field.isFromSource || name == nil && (layer.bounds != nil || !layer.isImported)
            case "description": field.isFromSource || description == nil && !layer.isTable
            case "time": field.isFromSource || record?.time != nil && layer.roles[.time] == nil
            default: !positions.isOwn(field.name) && (record == nil || !layer.keyFields.contains(field.name))
            }
        }
        func precedence(_ field: Layer.Field) -> Int {
            let first = [name ?? "name", layer.roles[.subtitle], description ?? "description"]
            return first.firstIndex(of: field.name) ?? (field.column == "time" ? 4 : 3)
        }
        let own = fields.sorted { precedence($0) < precedence($1) }.compactMap { field -> Entry? in
            let value = record?.value(of: field) ?? .null
            if case .data = value { return nil }
            let offset = field.type == .time ? clocks?.offset(of: field) : nil
            let text =
                value.date.map { date in
                    let clock = Timestamp(
                        seconds: date.timeIntervalSince1970.rounded(.down),
                        utcOffset: offset ?? zone.secondsFromGMT(for: date))
                    let isBareDay = clocks?.isBareDay(date, of: field) == true
                    return String(isBareDay ? Timestamp(date).iso.prefix(10) : clock.iso.prefix(19))
                } ?? value.spelled
            return Entry(
                field: field.name, label: field.label, type: field.type,
                isLong: precedence(field) == 2 || text.contains(where: \.isNewline), original: text, utcOffset: offset,
                text: text)
        }
        entries = own + (layer.kind == .shapes || layer.isTable ? [] : Self.entries(for: record?.coordinate))
    }

    /// Takes the text of some entries. While a position is half typed, the pin stays where it last made sense.
    mutating func take(_ values: [String: String]) {
        for index in entries.indices { entries[index].text = values[entries[index].field] ?? entries[index].text }
        pin = changesPosition ? (try? typedPosition()) ?? pin : nil
    }

    /// The values of the fields that differ from how they started.
    func changes(zone: TimeZone) throws -> [String: FieldValue] {
        try entries.filter { !$0.isPosition && $0.text != $0.original }.reduce(into: [:]) { changes, entry in
            let text = entry.text.trimmingCharacters(in: .whitespacesAndNewlines)
            let value: FieldValue? =
                switch entry.type {
                case _ where text.isEmpty: .null
                case .text: .text(text)
                case .boolean: Bool(text).map(FieldValue.boolean)
                case .number: Int64(text).map(FieldValue.integer) ?? Self.number(text).map(FieldValue.init(numeric:))
                case .time: Self.time(text, utcOffset: entry.utcOffset, zone: zone).map { .text($0.iso) }
                }
            guard let value else {
                let expected =
                    entry.type == .number ? "a number, such as 12.5" : entry.type == .time ? "a date" : "yes or no"
                throw AmbitError(
                    .wrongType, about: entry.field, "\(entry.label) must be \(expected), and \(text.quoted) is not.")
            }
            changes[entry.field] = value
        }
    }

    /// A decimal comma will do, but not where it could be a thousands separator.
    static func number(_ text: String) -> Double? {
        guard text.wholeMatch(of: /[-+]?[1-9]\d{0,2},\d{3}/) == nil, text.allSatisfy("0123456789+-.,eE".contains) else {
            return nil
        }
        return Double(text.replacing(",", with: ".")).flatMap { $0.isFinite ? $0 : nil }
    }

    /// A time is typed on the clock that it is shown on. One that had no zone, and a bare date, stay without one.
    private static func time(_ text: String, utcOffset: Int?, zone: TimeZone) -> Timestamp? {
        guard let typed = Timestamp(iso: text) else { return nil }
        guard typed.isZoneless, utcOffset != 0 else { return typed }
        if let utcOffset { return Timestamp(seconds: typed.seconds - Double(utcOffset), utcOffset: utcOffset) }
        return text.count > 10 ? typed.placed(in: zone) : typed
    }
}
