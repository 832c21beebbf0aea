import Foundation

/// What decoding a nested value needs beside its JSON.
package struct DecodingContext {
    /// The coding keys that lead to the value, joined by dots.
    package var path: String
    /// The value's default, from its own type or from that of a value around it.
    package var defaults: (any Encodable)?
    /// The record's position. It overrides the copy in the JSON, since dragging a pin or an SQL update changes only the
    /// position columns.
    var position: (path: PositionPath, coordinate: Coordinate)?

    package init(
        path: String = "", defaults: (any Encodable)? = nil,
        position: (path: PositionPath, coordinate: Coordinate)? = nil
    ) {
        (self.path, self.defaults, self.position) = (path, defaults, position)
    }

    package var holdsPosition: Bool { position?.path.passes(through: path) == true }

    /// The context of one property of this value.
    package func property(named name: String) -> DecodingContext {
        DecodingContext(
            path: path.isEmpty ? name : "\(path).\(name)",
            defaults: defaults.flatMap { Property.all(of: $0)?.first { $0.name == name }?.value }, position: position)
    }

    /// The value that a record without one reads as.
    package func fallback<Value: Decodable>(as type: Value.Type) throws -> Value {
        if holdsPosition, let value = try? decode(type, fromJSON: "{}") { return value }
        guard let value = defaults.flatMap({ $0 as? Value }) else { throw PropertyFault.missing(path) }
        return value
    }

    func decode<Value: Decodable>(_ type: Value.Type, fromJSON text: String) throws -> Value {
        let json = Data(text.utf8)
        if !holdsPosition, let whole = try? JSONDecoder().decode(type, from: json) { return whole }
        return try JSONDecoder().decode(Root<Value>.self, from: json, configuration: self).value
    }

    private struct Root<Value: Decodable>: DecodableWithConfiguration {
        let value: Value

        init(from decoder: any Decoder, configuration: DecodingContext) throws {
            value = try NestedDecoder(base: decoder, context: configuration).decode(Value.self)
        }
    }
}

/// Reads JSON as `base` does, but fills in defaults and the record's position, and names what is missing.
private struct NestedDecoder: Decoder, SingleValueDecodingContainer {
    let base: any Decoder
    let context: DecodingContext

    var codingPath: [any CodingKey] { base.codingPath }
    var userInfo: [CodingUserInfoKey: Any] { base.userInfo }

    func container<Key: CodingKey>(keyedBy type: Key.Type) throws -> KeyedDecodingContainer<Key> {
        KeyedDecodingContainer(Keyed(base: try base.container(keyedBy: type), context: context))
    }
    func unkeyedContainer() throws -> any UnkeyedDecodingContainer {
        Unkeyed(base: try base.unkeyedContainer(), context: DecodingContext(path: context.path))
    }
    func singleValueContainer() -> any SingleValueDecodingContainer { self }

    func decodeNil() -> Bool { (try? base.singleValueContainer().decodeNil()) == true }

    func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
        // JSONDecoder reads these itself, and not through their own initialisers.
        let plainTypes: [Any.Type] = [String.self, Bool.self, Date.self, Data.self, URL.self, Decimal.self]
        guard type is any Numeric.Type || plainTypes.contains(where: { $0 == type }) else {
            var context = context
            context.defaults = context.defaults ?? (type as? any DefaultsProviding.Type)?.defaults
            return try Value(from: NestedDecoder(base: base, context: context))
        }
        return try base.singleValueContainer().decode(type)
    }

    private struct Keyed<Key: CodingKey>: KeyedDecodingContainerProtocol {
        let base: KeyedDecodingContainer<Key>
        let context: DecodingContext

        var codingPath: [any CodingKey] { base.codingPath }
        var allKeys: [Key] { base.allKeys }

        func contains(_ key: Key) -> Bool {
            base.contains(key) || context.property(named: key.stringValue).holdsPosition
        }
        func decodeNil(forKey key: Key) throws -> Bool {
            try !context.property(named: key.stringValue).holdsPosition && base.decodeNil(forKey: key)
        }

        func decode<Value: Decodable>(_ type: Value.Type, forKey key: Key) throws -> Value {
            let inner = context.property(named: key.stringValue)
            if let (path, coordinate) = inner.position,
                let degrees = path.degrees(at: inner.path, of: coordinate),
                degrees != (try? base.decode(Double.self, forKey: key))
            {
                return try StoredValue(cell: .number(degrees)).decoded(as: type, in: inner)
            }
            guard base.contains(key) else { return try inner.fallback(as: type) }
            return try NestedDecoder(base: base.superDecoder(forKey: key), context: inner).decode(type)
        }

        func nestedContainer<Inner: CodingKey>(keyedBy type: Inner.Type, forKey key: Key) throws
            -> KeyedDecodingContainer<Inner>
        {
            try superDecoder(forKey: key).container(keyedBy: type)
        }
        func nestedUnkeyedContainer(forKey key: Key) throws -> any UnkeyedDecodingContainer {
            try superDecoder(forKey: key).unkeyedContainer()
        }
        func superDecoder() throws -> any Decoder { try base.superDecoder() }
        func superDecoder(forKey key: Key) throws -> any Decoder {
            NestedDecoder(base: try base.superDecoder(forKey: key), context: context.property(named: key.stringValue))
        }
    }

    private struct Unkeyed: UnkeyedDecodingContainer {
        var base: any UnkeyedDecodingContainer
        let context: DecodingContext

        var codingPath: [any CodingKey] { base.codingPath }
        var count: Int? { base.count }
        var isAtEnd: Bool { base.isAtEnd }
        var currentIndex: Int { base.currentIndex }

        mutating func decodeNil() throws -> Bool { try base.decodeNil() }
        mutating func decode<Value: Decodable>(_ type: Value.Type) throws -> Value {
            try NestedDecoder(base: base.superDecoder(), context: context).decode(type)
        }
        mutating func nestedContainer<Key: CodingKey>(keyedBy type: Key.Type) throws -> KeyedDecodingContainer<Key> {
            try superDecoder().container(keyedBy: type)
        }
        mutating func nestedUnkeyedContainer() throws -> any UnkeyedDecodingContainer {
            try superDecoder().unkeyedContainer()
        }
        mutating func superDecoder() throws -> any Decoder {
            NestedDecoder(base: try base.superDecoder(), context: context)
        }
    }
}
