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
        /// The values to pick from, if the field has a domain or only a few.
        package var choices: [String]?
        /// Whether a domain allows no others.
        package var allowsOnlyChoices = false
        let original: String
        /// The offset that a time is shown with, in seconds east of UTC. Nil means the user's time zone.
        var utcOffset: Int?
        /// A time is as in 2024-03-09T14:05:00, or is a bare date.
        package var text: String
    }

    /// Nil for a record that is yet to be added.
    package let id: RecordID?
    package let layer: String
    package var entries: [Entry]
    /// For a new record, the layers that it could go to.
    package var layers: [String] = []
    /// The lines and polygons of a new shape.
    package var geometry: Geometry?
    /// Where the pin is, if it is new or has been moved since the form opened.
    package private(set) var pin: Coordinate?
    /// Why the last save failed, and the field at fault.
    package var problem: String?
    package var problemField: String?

    /// The form of a new pin or shape, in a layer that saving it will make.
    init(inNewLayer layer: String, of kind: Layer.Kind) {
        (id, self.layer) = (nil, layer)
        entries =
            [
                Entry(field: "name", label: "Name", type: .text, original: "", text: ""),
                Entry(field: "description", label: "Description", type: .text, isLong: true, original: "", text: ""),
            ] + (kind == .shapes ? [] : Self.entries(for: nil))
    }

    /// Takes the text of some entries. While a position is half typed, the pin stays at the last valid one.
    mutating func take(_ values: [String: String]) {
        for index in entries.indices { entries[index].text = values[entries[index].field] ?? entries[index].text }
        pin = changesPosition ? (try? typedPosition()) ?? pin : nil
    }

    /// The values of the fields that differ from how they started.
    func changes(zone: TimeZone) throws -> [String: FieldValue] {
        try entries.filter { !$0.isPosition && $0.text != $0.original }.reduce(into: [:]) {
            $0[$1.field] = try $1.value(zone: zone)
        }
    }

    /// A decimal comma will do, but not where it could be a thousands separator.
    static func number(_ text: String) -> Double? {
        guard text.wholeMatch(of: /[-+]?[1-9]\d{0,2},\d{3}/) == nil, text.allSatisfy("0123456789+-.,eE".contains) else {
            return nil
        }
        return Double(text.replacing(",", with: ".")).flatMap { $0.isFinite ? $0 : nil }
    }

    /// A time is typed with the offset that it is shown with. One that had no zone, and a bare date, stay without one.
    fileprivate static func time(_ text: String, utcOffset: Int?, zone: TimeZone) -> Timestamp? {
        guard let typed = Timestamp(iso: text) else { return nil }
        guard typed.isZoneless, utcOffset != 0 else { return typed }
        if let utcOffset { return Timestamp(seconds: typed.seconds - Double(utcOffset), utcOffset: utcOffset) }
        return text.count > 10 ? typed.placed(in: zone) : typed
    }
}

extension RecordForm.Entry {
    /// What its text stands for.
    func value(zone: TimeZone) throws -> FieldValue {
        let text = text.trimmingCharacters(in: .whitespacesAndNewlines)
        let value: FieldValue? =
            switch type {
            case _ where text.isEmpty: .null
            case .text: .text(choices?.contains(self.text) == true ? self.text : text)
            case .boolean: Bool(text).map(FieldValue.boolean)
            case .number: Int64(text).map(FieldValue.integer) ?? RecordForm.number(text).map(FieldValue.init(numeric:))
            case .time: RecordForm.time(text, utcOffset: utcOffset, zone: zone).map { .text($0.iso) }
            }
        guard let value else {
            let number = text.contains(",") ? "a number with no separator for thousands" : "a number, such as 12.5"
            let expected = type == .number ? number : type == .time ? "a date" : "yes or no"
            throw AmbitError(.wrongType, about: field, "\(label) must be \(expected), and \(text.quoted) is not.")
        }
        return value
    }
}

// A form's position is two of its entries. Typing into them moves the pin, and a drag of the pin rewrites them.
extension RecordForm {
    /// The entries' names are reserved ones, so they cannot clash with a field's.
    private static let axes = [
        (field: "ambit_latitude", label: "Latitude", limit: 90.0),
        (field: "ambit_longitude", label: "Longitude", limit: 180.0),
    ]

    static func entries(for place: Coordinate?) -> [Entry] {
        zip(axes, [place?.latitude, place?.longitude]).map { axis, degrees in
            let text = degrees?.asText ?? ""
            return Entry(
                field: axis.field, label: axis.label, type: .number, isPosition: true, original: text, text: text)
        }
    }

    /// Whether saving will move the record, or take its position away.
    var changesPosition: Bool { entries.contains { $0.isPosition && $0.text != $0.original } }

    mutating func movePin(to place: Coordinate) {
        take(Dictionary(uniqueKeysWithValues: Self.entries(for: place).map { ($0.field, $0.text) }))
    }

    /// Nil if both entries are empty, or the form has none.
    func typedPosition() throws -> Coordinate? {
        let texts = entries.filter(\.isPosition).map { $0.text.trimmingCharacters(in: .whitespacesAndNewlines) }
        guard texts.count == Self.axes.count, texts.contains(where: { !$0.isEmpty }) else { return nil }
        let degrees = try zip(Self.axes, texts).map { axis, text in
            // No angle is large enough for its comma to be a thousands separator.
            guard let value = Self.number(text.replacing(",", with: ".").replacing("−", with: "-")),
                abs(value) <= axis.limit
            else {
                let limit = axis.limit.asText
                throw AmbitError(
                    .invalidCoordinate, about: axis.field,
                    "\(axis.label) must be a number from -\(limit) to \(limit), and \(text.quoted) is not.")
            }
            return value
        }
        return Coordinate(latitude: degrees[0], longitude: degrees[1])
    }
}
