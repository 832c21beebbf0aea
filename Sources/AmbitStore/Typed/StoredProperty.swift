import Foundation

/// The property of a developer's type that a query names by its key path.
struct StoredProperty: Hashable, Sendable {
    /// Its coding key or, if it is not stored, its path.
    let name: String
    /// Whether it is a stored property of the type itself. A query refuses any other.
    let isStored: Bool
    let isOptional: Bool
    /// Its type, or the wrapped one if it is optional.
    let type: Any.Type
    private let owner: Any.Type

    init<Row: Codable, Value>(_ property: KeyPath<Row, Value>) {
        let wrapped = (Value.self as? any OptionalProperty.Type)?.wrappedType
        (name, isStored) = (CodingPaths.path(of: property), CodingPaths.key(of: property) != nil)
        (isOptional, type, owner) = (wrapped != nil, wrapped ?? Value.self, Row.self)
    }

    static func == (one: StoredProperty, other: StoredProperty) -> Bool {
        one.name == other.name && one.type == other.type && one.owner == other.owner
    }

    func hash(into hasher: inout Hasher) { hasher.combine(name) }

    /// Whether cells of this type compare as its values do. Any other type may have its own `==` and `<`.
    static func isPlain(_ type: Any.Type) -> Bool {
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

    /// A layer's note of its position, under the names that the type has now.
    func position(heldAs noted: PositionPath) -> PositionPath { noted.renamed(by: StatedLayout(of: owner)) }

    func refusal(_ reason: String) -> AmbitError {
        AmbitError(.wrongType, about: name, "The property \(name.quoted) of \(owner) \(reason).")
    }
}

extension FieldName where Row: Codable {
    /// Names the field that stores a property. A query refuses a computed property, since no field stores one.
    public init(_ property: KeyPath<Row, some Codable>) {
        let stored = StoredProperty(property)
        self.init(name: stored.name, property: stored)
    }
}

// These compare values whose type is known only at run time. A value of another type never passes.

extension Equatable {
    func isEqual(toAny other: Any) -> Bool { other as? Self == self }
}

extension Comparable {
    func isLess(thanAny other: Any) -> Bool { (other as? Self).map { self < $0 } ?? false }
}
