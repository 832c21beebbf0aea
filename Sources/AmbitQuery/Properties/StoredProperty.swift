import AmbitSupport
import Foundation

/// The property of a developer's type that a query names by its key path.
package struct StoredProperty: Hashable, @unchecked Sendable {  // A key path never changes.
    /// Its coding key or, if it is not stored, its path.
    package let name: String
    /// Whether it is a stored property of the type itself. A query refuses any other.
    let isStored: Bool
    let isOptional: Bool
    /// Its type, or the wrapped one if it is optional.
    let type: Any.Type
    let keyPath: AnyKeyPath
    private let owner: Any.Type

    init<Row: Codable, Value>(_ property: KeyPath<Row, Value>) {
        let wrapped = (Value.self as? any OptionalProperty.Type)?.wrappedType
        (name, isStored) = (CodingPaths.path(of: property), CodingPaths.key(of: property) != nil)
        (isOptional, type, keyPath, owner) = (wrapped != nil, wrapped ?? Value.self, property, Row.self)
    }

    package static func == (one: StoredProperty, other: StoredProperty) -> Bool {
        one.keyPath == other.keyPath
    }

    package func hash(into hasher: inout Hasher) { hasher.combine(name) }

    /// Whether cells of this type compare as its values do. Any other type may have its own `==` and `<`.
    package static func isPlain(_ type: Any.Type) -> Bool {
        type == String.self || type == Bool.self || type == Date.self || type == Decimal.self
            || type is any BinaryInteger.Type || type is any BinaryFloatingPoint.Type
    }

    /// Whether a sort must decode its values and ask their own `<`.
    var hasOwnOrder: Bool { !Self.isPlain(type) && type is any Comparable.Type }

    /// A type that has no order, but is stored as one plain value, is sorted by that.
    var isSortable: Bool {
        Self.isPlain(type) || hasOwnOrder || type is any RawRepresentable.Type || type == URL.self || type == UUID.self
    }

    /// The value that a cell stands for, or nil if it is not one of the property's type.
    func value(of stored: StoredValue) -> Any? {
        let context = DecodingContext(defaults: (owner as? any DefaultsProviding.Type)?.defaults).property(named: name)
        return (type as? any Decodable.Type).flatMap { try? stored.decoded(as: $0, in: context) }
    }

    /// The position path that a layer has recorded, under the property names that the type has now.
    func position(heldAs recorded: PositionPath) -> PositionPath { recorded.renamed(by: StatedLayout(of: owner)) }

    func refusal(_ reason: String) -> AmbitError {
        AmbitError(.wrongType, about: name, "The property \(name.quoted) of \(owner) \(reason).")
    }
}

/// Finds the coding keys of key paths, and remembers them, since a view may build its query at every redraw.
enum CodingPaths {
    private static let keys = Locked<[AnyKeyPath: String?]>([:])

    /// The coding key of a stored property of the type itself, or nil for any other key path.
    static func key<Row: Codable>(of property: PartialKeyPath<Row>) -> String? {
        if let known = keys.withLock({ $0[property] }) { return known }
        let key = findKey(of: property)
        keys.withLock { $0[property] = .some(key) }
        return key
    }

    /// The coding key or, for a nested property, the names along the key path, joined by dots.
    static func path<Row: Codable>(of property: PartialKeyPath<Row>) -> String {
        key(of: property) ?? names(in: property)
    }

    private static func names<Row>(in property: PartialKeyPath<Row>) -> String {
        String(describing: property).dropFirst("\\\(Row.self).".count).filter { $0 != "?" && $0 != "!" }
    }

    /// Finds the key by experiment, so that custom `CodingKeys` are respected: it decodes placeholder values with one
    /// key varied at a time, and sees which key changes the property.
    private static func findKey<Row: Codable>(of property: PartialKeyPath<Row>) -> String? {
        func stored(_ row: Row) -> StoredValue? {
            (row[keyPath: property] as? any Encodable).flatMap { try? StoredValue(encoding: $0) }
        }
        // A computed id is stored too, since it is how a record is found.
        if names(in: property) == "id" { return "id" }
        let source = PlaceholderValue.Source()
        let placeholder = try? Row(from: PropertyDecoder(source: source))
        if let plain = placeholder.flatMap(stored) {
            let causes = Set(source.names).compactMap { name -> (key: String, isSame: Bool)? in
                guard let varied = try? Row(from: PropertyDecoder(source: PlaceholderValue.Source { $0 == name })),
                    let value = stored(varied), value != plain
                else { return nil }
                let encoded = Property.all(of: varied)?.first { $0.name == name }
                return (name, encoded.flatMap { try? StoredValue(encoding: $0.value) } == value)
            }
            // A property that a custom encoder converts is stored, but its column cannot be compared in its place.
            if causes.count == 1 {
                return causes[0].isSame ? causes[0].key : nil
            }
        }
        // A type that validates its values may refuse a placeholder. Its property's own name is then the best evidence.
        let name = names(in: property)
        let isStored =
            MemoryLayout<Row>.offset(of: property) != nil && name.allSatisfy { $0.isLetter || $0.isNumber || $0 == "_" }
        return isStored && (placeholder == nil || source.names.contains(name)) ? name : nil
    }
}
