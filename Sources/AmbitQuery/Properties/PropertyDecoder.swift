import Foundation

/// Where a ``PropertyDecoder`` gets each property.
package protocol PropertySource {
    /// The value of an optional property.
    func value<Value: Decodable>(named name: String, as type: Value.Type) throws -> Value?
    func hasValue(named name: String) -> Bool
    /// The value of a property that is not optional.
    func requiredValue<Value: Decodable>(named name: String, as type: Value.Type) throws -> Value
}

/// Decodes a developer's type from named properties.
package struct PropertyDecoder: Decoder {
    let source: any PropertySource

    package init(source: any PropertySource) { self.source = source }

    package var codingPath: [any CodingKey] { [] }
    package var userInfo: [CodingUserInfoKey: Any] { [:] }

    fileprivate static var notFlat: AmbitError {
        AmbitError(.wrongType, "it must decode from one flat set of named properties")
    }

    package func container<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedDecodingContainer<Key> {
        KeyedDecodingContainer(Keyed(decoder: self))
    }
    package func unkeyedContainer() throws -> any UnkeyedDecodingContainer { throw Self.notFlat }
    package func singleValueContainer() throws -> any SingleValueDecodingContainer { throw Self.notFlat }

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

/// Makes up a value of any `Decodable` type: an "empty" one of zeros and blanks, or one that differs from that.
///
/// Swift cannot list a type's coding keys, so they are learnt from such a value. It is never stored, and never stands
/// in for a missing value.
package enum PlaceholderValue {
    static func make<Value: Decodable>(_ type: Value.Type, isEmpty: Bool = true, depth: Int = 0) -> Value? {
        if let optional = type as? any OptionalProperty.Type { return optional.nothing as? Value }
        if let firstCase = enumCase(of: type, number: isEmpty ? 0 : 1) { return firstCase }
        let candidates: [FieldValue] =
            if type == UUID.self {
                [.text("00000000-0000-0000-0000-00000000000\(isEmpty ? 0 : 7)")]
            } else if type == Date.self {
                [.time(Date(timeIntervalSince1970: isEmpty ? 0 : 7))]
            } else if type == String.self {
                [.text(isEmpty ? "" : "Seven")]
            } else if type == Geometry.self {
                [.text(#"{"lines":[\#(isEmpty ? "" : "[]")],"polygons":[]}"#)]
            } else if isEmpty {
                [.integer(0), .data(Data()), .text("[]"), .text("[0,0]"), .text(""), .text("about:blank")]
            } else {
                [.integer(-7), .integer(7), .data(Data([7])), .text("[7,7]"), .text(#"["7"]"#), .text("about:seven")]
            }
        for cell in candidates { if let simple = try? StoredValue(cell: cell).decoded(as: type) { return simple } }
        let source = Source(depth: depth + 1) { _ in !isEmpty && depth < 4 }
        return depth < 8 ? try? Value(from: PropertyDecoder(source: source)) : nil
    }

    /// Gives an empty value for each property, except those that `isVaried` picks. It records each name that is asked
    /// for.
    package final class Source: PropertySource {
        private let isVaried: (String) -> Bool
        private let depth: Int
        private(set) var names: [String] = []

        package init(depth: Int = 0, isVaried: @escaping (String) -> Bool = { _ in false }) {
            (self.depth, self.isVaried) = (depth, isVaried)
        }

        package func hasValue(named name: String) -> Bool {
            names.append(name)
            return isVaried(name)
        }

        package func value<Value: Decodable>(named name: String, as type: Value.Type) -> Value? {
            hasValue(named: name) ? PlaceholderValue.make(type, isEmpty: false, depth: depth) : nil
        }

        package func requiredValue<Value: Decodable>(named name: String, as type: Value.Type) throws -> Value {
            guard let value = value(named: name, as: type) ?? PlaceholderValue.make(type, depth: depth) else {
                throw PropertyFault.missing(name)
            }
            return value
        }
    }

    /// The first or second case of an enum.
    ///
    /// Unsafe because nothing else lists the cases of an enum that is not `CaseIterable`. Such an enum is one byte
    /// that numbers its cases from 0, and for any type of exactly one byte, both 0 and 1 are values.
    private static func enumCase<Value>(of type: Value.Type, number: UInt8) -> Value? {
        guard MemoryLayout<Value>.size == 1 else { return nil }
        return unsafeBitCast(number, to: type)
    }
}
