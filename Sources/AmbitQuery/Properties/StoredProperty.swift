import AmbitSupport
import Foundation

/// The property of a developer's type that a query names by its key path.
package struct StoredProperty: Hashable, @unchecked Sendable {  // A key path never changes.
    /// Its coding keys, joined by dots, or its path if it is not stored.
    package let name: String
    /// Whether it is a stored property of the type, or of a value inside it. A store refuses any other.
    let isStored: Bool
    let nesting: CodingPaths.Nesting?
    let isOptional: Bool
    /// Its type, or the wrapped one if it is optional.
    let type: Any.Type
    let keyPath: AnyKeyPath
    private let owner: Any.Type

    /// Finding a property's coding keys is slow, and a view may build its query at every redraw.
    private static let known = Locked<[AnyKeyPath: StoredProperty]>([:])

    init<Row, Value>(_ property: KeyPath<Row, Value>) {
        if let known = Self.known.withLock({ $0[property] }) {
            self = known
            return
        }
        func coding<Coded: Codable>(in type: Coded.Type) -> (key: String?, nesting: CodingPaths.Nesting?) {
            guard let property = property as? PartialKeyPath<Coded> else { return (nil, nil) }
            return CodingPaths.key(of: property).map { ($0, nil) } ?? (nil, CodingPaths.nesting(of: property))
        }
        let wrapped = (Value.self as? any OptionalProperty.Type)?.wrappedType
        let (key, nesting) = (Row.self as? any Codable.Type).map { coding(in: $0) } ?? (nil, nil)
        name = key ?? nesting?.path.joined(separator: ".") ?? CodingPaths.names(in: property)
        (self.nesting, isStored) = (nesting, key != nil || nesting != nil)
        (isOptional, type, keyPath, owner) = (wrapped != nil, wrapped ?? Value.self, property, Row.self)
        Self.known.withLock { [self] in $0[property] = self }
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
        func value<Value>(as type: Value.Type) -> Any? {
            stored.value(as: type, in: context(at: nesting?.path ?? [name]))
        }
        return _openExistential(type, do: value)
    }

    /// For a nested property, the JSON of the value around it once that has been read, and so given its defaults.
    func completing(_ json: String) -> String? {
        guard let nesting, let outer = nesting.outerType,
            let value = try? StoredValue(cell: .text(json)).decoded(as: outer, in: context(at: [nesting.path[0]]))
        else { return nil }
        return try? StoredValue(encoding: value).cell.string
    }

    var ownerName: String { String(reflecting: owner) }

    private func context(at path: [String]) -> DecodingContext {
        path.reduce(DecodingContext(defaults: (owner as? any DefaultsProviding.Type)?.defaults)) {
            $0.property(named: $1)
        }
    }

    /// The type of field that suits a property, which may be optional.
    package static func fieldType(of type: Any.Type) -> FieldType {
        storage(of: (type as? any OptionalProperty.Type)?.wrappedType ?? type).type
    }

    /// The type of field that suits values of a type, and whether the index's `Double` has all their digits.
    static func storage(of type: Any.Type) -> (type: FieldType, fitsDouble: Bool) {
        func rawType<Raw: RawRepresentable>(of type: Raw.Type) -> Any.Type { Raw.RawValue.self }
        if !(type is any Codable.Type), let type = type as? any RawRepresentable.Type {
            return storage(of: rawType(of: type))
        }
        let example = (type as? any Codable.Type).flatMap { PlaceholderValue.make($0, isEmpty: false) }
        let fieldType = example.flatMap { try? StoredValue(encoding: $0).cell.type } ?? .text
        let fitsDouble =
            fieldType == .text || type == Bool.self || type is any BinaryFloatingPoint.Type
            || type is any SignedInteger.Type
        return (fieldType, fitsDouble)
    }

    /// The position path that a layer has recorded, under the property names that the type has now.
    func position(heldAs recorded: PositionPath) -> PositionPath { recorded.renamed(by: StatedLayout(of: owner)) }

    func refusal(_ reason: String) -> AmbitError {
        AmbitError(.wrongType, about: name, "The property \(name.quoted) of \(owner) \(reason).")
    }
}
