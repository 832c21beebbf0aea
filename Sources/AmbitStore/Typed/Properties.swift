import Foundation

/// A value of a developer's type, taken apart into the fields of a record.
struct Properties {
    private(set) var fields: [(name: String, value: FieldValue)] = []
    /// The first property of type `Coordinate`, which is the record's position.
    private(set) var position: (name: String, value: Coordinate?)?

    /// What each optional property would hold if it were not nil.
    private var wrappedTypes: [String: Any.Type] = [:]

    init<Value: Encodable>(of value: Value) throws {
        let encoder = PropertyEncoder()
        try value.encode(to: encoder)
        guard !encoder.isUnsupported else {
            throw AmbitError(
                .wrongType, about: "\(Value.self)",
                "\(Value.self) cannot be stored: it must encode as one flat set of named properties.")
        }
        for (name, property) in encoder.properties {
            let type = Swift.type(of: property)
            if position == nil, type == Coordinate.self || type == Coordinate?.self {
                position = (name, property as? Coordinate)
                continue
            }
            wrappedTypes[name] = (type as? any OptionalProperty.Type)?.wrappedType
            do {
                fields.append((name, try FieldValue(encoding: property)))
            } catch {
                throw AmbitError(
                    .wrongType, about: name, "The property \(name.quoted) of \(Value.self) cannot be stored: \(error).")
            }
        }
    }

    /// The type of column that suits an optional property while it is nil.
    func columnType(of name: String) -> FieldType? {
        func suiting<Value: Codable>(_ wrapped: Value.Type) -> FieldType? {
            try? Specimen.make(wrapped).flatMap { try FieldValue(encoding: $0).type }
        }
        return (wrappedTypes[name] as? any Codable.Type).flatMap { suiting($0) }
    }

    subscript(name: String) -> FieldValue? { fields.first { $0.name == name }?.value }
}

/// Collects the properties that `encode(to:)` offers, nil ones too, without looking inside them.
private final class PropertyEncoder: Encoder {
    var properties: [(String, any Encodable)] = []
    var isUnsupported = false

    var codingPath: [any CodingKey] { [] }
    var userInfo: [CodingUserInfoKey: Any] { [:] }

    func container<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedEncodingContainer<Key> {
        KeyedEncodingContainer(Keyed(encoder: self))
    }
    func unkeyedContainer() -> any UnkeyedEncodingContainer { refusal() }
    func singleValueContainer() -> any SingleValueEncodingContainer { refusal() }

    /// These methods cannot throw, so they note the fault and hand out a container that keeps nothing.
    private func refusal() -> Discarding {
        isUnsupported = true
        return Discarding()
    }

    private struct Keyed<Key: CodingKey>: KeyedEncodingContainerProtocol {
        let encoder: PropertyEncoder
        var codingPath: [any CodingKey] { [] }

        func encode(_ value: some Encodable, forKey key: Key) { encoder.properties.append((key.stringValue, value)) }
        func encodeNil(forKey key: Key) { encode(String?.none, forKey: key) }
        func nestedUnkeyedContainer(forKey key: Key) -> any UnkeyedEncodingContainer { encoder.refusal() }
        func superEncoder() -> any Encoder { encoder }
        func superEncoder(forKey key: Key) -> any Encoder { encoder }

        // The standard versions of these skip nil, which must instead clear its cell.
        func encodeIfPresent<Value: Encodable>(_ value: Value?, forKey key: Key) { encode(value, forKey: key) }
        func encodeIfPresent(_ value: Bool?, forKey key: Key) { encode(value, forKey: key) }
        func encodeIfPresent(_ value: String?, forKey key: Key) { encode(value, forKey: key) }
        func encodeIfPresent(_ value: Double?, forKey key: Key) { encode(value, forKey: key) }
        func encodeIfPresent(_ value: Float?, forKey key: Key) { encode(value, forKey: key) }
        func encodeIfPresent(_ value: Int?, forKey key: Key) { encode(value, forKey: key) }
        func encodeIfPresent(_ value: Int8?, forKey key: Key) { encode(value, forKey: key) }
        func encodeIfPresent(_ value: Int16?, forKey key: Key) { encode(value, forKey: key) }
        func encodeIfPresent(_ value: Int32?, forKey key: Key) { encode(value, forKey: key) }
        func encodeIfPresent(_ value: Int64?, forKey key: Key) { encode(value, forKey: key) }
        func encodeIfPresent(_ value: UInt?, forKey key: Key) { encode(value, forKey: key) }
        func encodeIfPresent(_ value: UInt8?, forKey key: Key) { encode(value, forKey: key) }
        func encodeIfPresent(_ value: UInt16?, forKey key: Key) { encode(value, forKey: key) }
        func encodeIfPresent(_ value: UInt32?, forKey key: Key) { encode(value, forKey: key) }
        func encodeIfPresent(_ value: UInt64?, forKey key: Key) { encode(value, forKey: key) }

        func nestedContainer<Inner: CodingKey>(keyedBy type: Inner.Type, forKey key: Key) -> KeyedEncodingContainer<
            Inner
        > {
            encoder.refusal().nestedContainer(keyedBy: type)
        }
    }

    private struct Discarding: UnkeyedEncodingContainer, SingleValueEncodingContainer {
        var codingPath: [any CodingKey] { [] }
        var count: Int { 0 }

        func encode(_ value: some Encodable) {}
        func encodeNil() {}
        func nestedUnkeyedContainer() -> any UnkeyedEncodingContainer { self }
        func superEncoder() -> any Encoder { PropertyEncoder() }
        func nestedContainer<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedEncodingContainer<Key> {
            PropertyEncoder().container(keyedBy: type)
        }
    }
}
