import AmbitStore
import Foundation

// A form's position is two of its entries. Typing into them moves the pin, and a drag of the pin rewrites them.
extension RecordForm {
    /// The entries' names are reserved ones, so they cannot clash with a field's.
    private static let axes = [
        (field: "ambit_latitude", label: "Latitude", limit: 90.0),
        (field: "ambit_longitude", label: "Longitude", limit: 180.0),
    ]

    static func entries(for place: Coordinate?) -> [Entry] {
        zip(axes, [place?.latitude, place?.longitude]).map { axis, degrees in
            let text = degrees?.spelled ?? ""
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
                let limit = axis.limit.spelled
                throw AmbitError(
                    .invalidCoordinate, about: axis.field,
                    "\(axis.label) must be a number from -\(limit) to \(limit), and \(text.quoted) is not.")
            }
            return value
        }
        return Coordinate(latitude: degrees[0], longitude: degrees[1])
    }
}
