/// Where a ``PropertyDecoder`` gets each property.
protocol PropertySource {
    /// The value of an optional property.
    func value<Value: Decodable>(named name: String, as type: Value.Type) throws -> Value?
    func hasValue(named name: String) -> Bool
    /// The value of a property that is not optional.
    func requiredValue<Value: Decodable>(named name: String, as type: Value.Type) throws -> Value
}

/// Decodes a developer's type from named properties.
struct PropertyDecoder: Decoder {
    let source: any PropertySource

    var codingPath: [any CodingKey] { [] }
    var userInfo: [CodingUserInfoKey: Any] { [:] }

    fileprivate static var notFlat: AmbitError {
        AmbitError(.wrongType, "it must decode from one flat set of named properties")
    }

    func container<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedDecodingContainer<Key> {
        KeyedDecodingContainer(Keyed(decoder: self))
    }
    func unkeyedContainer() throws -> any UnkeyedDecodingContainer { throw Self.notFlat }
    func singleValueContainer() throws -> any SingleValueDecodingContainer { throw Self.notFlat }

    private struct Keyed<Key: CodingKey>: KeyedDecodingContainerProtocol {
        let decoder: PropertyDecoder
        var codingPath: [any CodingKey] { [] }
        var allKeys: [Key] { [] }

        func contains(_ key: Key) -> Bool { decoder.source.hasValue(named: key.stringValue) }
        func decodeNil(forKey key: Key) -> Bool { !contains(key) }

        func decodeIfPresent<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value? {
            try decoder.source.value(named: key.stringValue, as: type)
        }

        func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value {
            // A custom initialiser may ask for an optional here, as in `decode(Date?.self, forKey:)`.
            if let optional = type as? any OptionalProperty.Type,
                let wrapped = optional.wrappedType as? any Decodable.Type
            {
                let found: Any? = try decodeIfPresent(wrapped, forKey: key)
                if let value = (found ?? optional.nothing) as? Value { return value }
            }
            return try decoder.source.requiredValue(named: key.stringValue, as: type)
        }

        func nestedContainer<Inner: CodingKey>(keyedBy type: Inner.Type, forKey key: Key) throws
            -> KeyedDecodingContainer<Inner>
        {
            throw PropertyDecoder.notFlat
        }

        func nestedUnkeyedContainer(forKey key: Key) throws -> any UnkeyedDecodingContainer {
            throw PropertyDecoder.notFlat
        }
        func superDecoder() -> any Decoder { decoder }
        func superDecoder(forKey key: Key) -> any Decoder { decoder }
    }
}
