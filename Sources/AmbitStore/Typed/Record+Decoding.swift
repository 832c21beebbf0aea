import Foundation

/// A developer's own type that a store can hold. Any struct that is `Codable` and `Identifiable` is one.
///
/// Its first `Coordinate`, or else its `latitude` and `longitude`, is its position. Its `time`, or else its first
/// `Date`, is its time. Its layer is named after the type, unless a call names another.
public typealias Storable = Codable & Identifiable & Sendable

extension Record {
    /// Reads the record as a value of a developer's type. A property that it lacks takes its default.
    public func decoded<Row: Decodable>(as type: Row.Type = Row.self) throws -> Row {
        let defaults = try (type as? any DefaultsProviding.Type).map { try Properties(of: $0.defaults) }
        do {
            return try Row(from: PropertyDecoder(source: RecordSource(record: self, defaults: defaults)))
        } catch {
            throw AmbitError(
                .wrongType, about: id.description, "Record \(id) of \(layer.quoted) is not a \(type): \(error).")
        }
    }
}

/// The id of a record that an outside writer added without one. It is made from the row, so the row can be found again.
enum StandInID {
    private static let prefix = "00000000-0000-0000-AB17-"

    static func candidates(forRow row: Int64) -> [FieldValue] {
        let digits = String(row, radix: 16, uppercase: true)
        return [.text(prefix + String(repeating: "0", count: max(0, 12 - digits.count)) + digits), .integer(0 &- row)]
    }

    static func row(of id: FieldValue) -> Int64? {
        if case .integer(let number) = id, number < 0 { return 0 &- number }
        return id.string.flatMap { $0.hasPrefix(prefix) ? Int64($0.dropFirst(prefix.count), radix: 16) : nil }
    }
}

private final class RecordSource: PropertySource {
    private let record: Record
    private let defaults: Properties?
    private var positionName: String?

    init(record: Record, defaults: Properties?) { (self.record, self.defaults) = (record, defaults) }

    func hasValue(named name: String) -> Bool { stored(name) != .null }

    func value<Value: Decodable>(named name: String, as type: Value.Type) throws -> Value? {
        if type == Coordinate.self, positionName ?? name == name {
            positionName = name
            return record.coordinate as? Value
        }
        var value = stored(name)
        let hasColumn =
            record.fields[name] != nil || ["id", "name", "description", "time", "latitude", "longitude"].contains(name)
        if value == .null, !hasColumn { value = defaults?[name] ?? .null }
        guard value != .null else { return nil }
        guard let decoded = value.decoded(as: type) else {
            throw AmbitError(.wrongType, "\(name.quoted) is \(value.spelled.quoted); expected \(type)")
        }
        return decoded
    }

    func fallback<Value: Decodable>(named name: String, as type: Value.Type) throws -> Value {
        // A record without a position must never turn up at 0,0.
        guard ![positionName, "latitude", "longitude"].contains(name) else {
            throw AmbitError(.wrongType, "it has no position")
        }
        let candidates =
            name == "id" ? StandInID.candidates(forRow: record.id.address.id) : [defaults?[name]].compactMap { $0 }
        if let value = candidates.lazy.compactMap({ $0.decoded(as: type) }).first { return value }
        guard name != "id", let empty = Specimen.make(type) else {
            throw AmbitError(.wrongType, "it has no value for \(name.quoted)")
        }
        return empty
    }

    private func stored(_ name: String) -> FieldValue {
        if let value = record.fields[name] { return value }
        switch name {
        case "name": return FieldValue(record.name)
        case "time": return record.time.map(FieldValue.time) ?? .null
        case "latitude": return record.coordinate.map { .number($0.latitude) } ?? .null
        case "longitude": return record.coordinate.map { .number($0.longitude) } ?? .null
        default: return record.fields.first { $0.key.lowercased() == name.lowercased() }?.value ?? .null
        }
    }
}
