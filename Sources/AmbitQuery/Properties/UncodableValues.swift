import AmbitIndex
import AmbitSupport

// The properties of an array's values need not be `Codable`. These turn any value into a cell, and back.
extension StoredValue {
    /// A value that is not `Codable` becomes its raw value, or else a text that stands for it in this process.
    package init(describing value: Any) throws {
        if let value = value as? any Codable {
            try self.init(encoding: value)
        } else if let optional = value as? any OptionalProperty {
            self = try optional.wrapped.map(StoredValue.init(describing:)) ?? .null
        } else if let raw = value as? any RawRepresentable {
            try self.init(describing: raw.rawValue)
        } else if let members = value as? any Sequence {
            let spelt = members.map { Self.json(ofMember: $0)?.text ?? "null" }
            let list = (value is any SetAlgebra ? spelt.sorted() : spelt).joined(separator: ",")
            self.init(cell: .text(InternedValues.name(of: value) { "[\(list)]" }))
        } else {
            self.init(cell: .text(InternedValues.name(of: value) { String(describing: value) }))
        }
    }

    /// A value as a member of an array, or nil if it cannot be encoded.
    static func json(ofMember value: Any) -> JSONText? {
        if let value = value as? any Codable { return JSONText(encoding: value) }
        guard let cell = try? StoredValue(describing: value).cell, cell != .null else { return nil }
        return cell.string.flatMap(JSONText.init(encoding:)) ?? JSONText(cell.asText)
    }

    /// The value that it stands for, or nil if that is not of this type.
    func value<Value>(as type: Value.Type, in context: DecodingContext = DecodingContext()) -> Value? {
        func value<Raw: RawRepresentable>(withRawValue type: Raw.Type) -> Any? {
            self.value(as: Raw.RawValue.self).flatMap(type.init)
        }
        func wrapped<Wrapped>(as type: Wrapped.Type) -> Any? { self.value(as: type) }
        if let type = type as? any Codable.Type {
            return (try? decoded(as: type, in: context)).flatMap { $0 as? Value }
        }
        if let optional = type as? any OptionalProperty.Type {
            if cell == .null { return optional.nothing as? Value }
            return _openExistential(optional.wrappedType, do: wrapped).flatMap { $0 as? Value }
        }
        if let type = type as? any RawRepresentable.Type { return value(withRawValue: type).flatMap { $0 as? Value } }
        return cell.string.flatMap { InternedValues.value(named: $0, of: type) }.flatMap { $0 as? Value }
    }
}

/// Gives each distinct value of a type without a coding or a raw value one name. Such values are mostly the cases of an
/// enum. Only those of the properties that queries name come here.
private enum InternedValues {
    private struct Table {
        var values: [String: Any] = [:]
        var names: [AnyHashable: String] = [:]
    }

    private static let tables = Locked<[ObjectIdentifier: Table]>([:])

    /// Unequal values may be spelt alike, so all but the first of them get a number.
    static func name(of value: Any, spelling: () -> String) -> String {
        let (type, key) = (ObjectIdentifier(type(of: value)), value as? AnyHashable)
        if let key, let known = tables.withLock({ $0[type]?.names[key] }) { return known }
        let stem = spelling()
        return tables.withLock { tables in
            if let key, let known = tables[type]?.names[key] { return known }
            var (name, number) = (stem, key == nil ? 1 : tables[type]?.values.count ?? 0)
            while let other = tables[type]?.values[name], (value as? any Equatable)?.isEqual(toAny: other) == false {
                number += 1
                name = "\(stem) (\(number))"
            }
            tables[type, default: Table()].values[name] = value
            if let key { tables[type]?.names[key] = name }
            return name
        }
    }

    static func value(named name: String, of type: Any.Type) -> Any? {
        tables.withLock { $0[ObjectIdentifier(type)]?.values[name] }
    }
}
