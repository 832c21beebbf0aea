/// One stored property of a value, under its coding key.
package struct Property {
    package let name: String
    package let value: any Encodable

    package init(name: String, value: any Encodable) { (self.name, self.value) = (name, value) }

    /// A value's properties, or nil if it does not encode as one flat set of them.
    package static func all(of value: any Encodable) -> [Property]? { try? encoded(value) }

    package static func encoded(_ value: any Encodable) throws -> [Property]? {
        guard let value = Property(name: "", value: value).wrapped else { return nil }
        let encoder = PropertyEncoder()
        try value.encode(to: encoder)
        return encoder.isUnsupported ? nil : encoder.properties
    }

    package var isOptional: Bool { value is any OptionalProperty }

    /// Its type, or the wrapped one if it is optional.
    package var type: Any.Type {
        (Swift.type(of: value) as? any OptionalProperty.Type)?.wrappedType ?? Swift.type(of: value)
    }

    /// Its value, unless that is nil.
    package var wrapped: (any Encodable)? {
        guard let optional = value as? any OptionalProperty else { return value }
        return optional.wrapped as? any Encodable
    }

    /// Its value or, while that is nil, a made-up one, which shows what it would hold.
    package var example: (any Encodable)? {
        wrapped ?? (type as? any Codable.Type).flatMap { PlaceholderValue.make($0, isEmpty: false) }
    }
}

/// Collects the properties that `encode(to:)` offers, nil ones too, without looking inside them.
private final class PropertyEncoder: Encoder {
    var properties: [Property] = []
    var isUnsupported = false

    var codingPath: [any CodingKey] { [] }
    var userInfo: [CodingUserInfoKey: Any] { [:] }

    func container<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedEncodingContainer<Key> {
        KeyedEncodingContainer(Keyed(encoder: self))
    }
    func unkeyedContainer() -> any UnkeyedEncodingContainer { unsupportedContainer() }
    func singleValueContainer() -> any SingleValueEncodingContainer { unsupportedContainer() }

    /// The container methods cannot throw, so they set `isUnsupported` and return a container that keeps nothing.
    private func unsupportedContainer() -> Discarding {
        isUnsupported = true
        return Discarding()
    }

    private struct Keyed<Key: CodingKey>: KeyedEncodingContainerProtocol {
        let encoder: PropertyEncoder
        var codingPath: [any CodingKey] { [] }

        func encode(_ value: some Encodable, forKey key: Key) {
            encoder.properties.append(Property(name: key.stringValue, value: value))
        }
        func encodeNil(forKey key: Key) { encode(String?.none, forKey: key) }
        func nestedUnkeyedContainer(forKey key: Key) -> any UnkeyedEncodingContainer { encoder.unsupportedContainer() }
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
            encoder.unsupportedContainer().nestedContainer(keyedBy: type)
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
