import AmbitIndex
import Foundation

/// A layer with the fields that one query names looked up once. The members of its JSON fields that the query names,
/// such as `address.city`, become fields of their own.
struct ResolvedLayer: SourceLayer {
    private let base: any SourceLayer
    private var byName: [String: IndexedField?] = [:]
    private var byProperty: [StoredProperty: IndexedField?] = [:]
    let timeField: IndexedField

    init(_ base: any SourceLayer, names: [String], properties: [StoredProperty], index: () throws -> LayerIndex) throws
    {
        (self.base, timeField) = (base, base.timeField)
        for property in properties where byProperty[property] == nil {
            let field =
                try base.field(storing: property)
                ?? (property.nesting == nil ? nil : nestedField(storing: property, in: index()))
            byProperty[property] = .some(field)
        }
        for name in names where byName[name] == nil {
            byName[name] = try .some(
                base.field(named: name)
                    ?? (name.utf8.contains(UInt8(ascii: ".")) ? nestedField(named: name, in: index()) : nil))
        }
    }

    var id: Int { base.id }
    var name: String { base.name }
    var kind: Layer.Kind { base.kind }
    var fieldNames: [String] { base.fieldNames }
    var positionPath: PositionPath? { base.positionPath }

    func field(named name: String) -> IndexedField? { byName[name] ?? base.field(named: name) }
    func field(storing property: StoredProperty) -> IndexedField? {
        byProperty[property] ?? base.field(storing: property)
    }
    func searchedKeys(namesOnly: Bool) -> [ColumnKey] { base.searchedKeys(namesOnly: namesOnly) }

    private func nestedField(storing property: StoredProperty, in index: LayerIndex) -> IndexedField? {
        guard let path = property.nesting?.path else { return nil }
        let parent = base.field(named: path[0])
        // An edit moves a record by its position columns, and a `Coordinate` that is the position has no other.
        let position = positionPath.map(property.position) ?? (parent == nil ? PositionPath(coordinate: path[0]) : nil)
        if property.name == position?.latitude { return base.field(named: "latitude") }
        if property.name == position?.longitude { return base.field(named: "longitude") }
        guard let parent, parent.type == .text else { return nil }
        let (type, fitsDouble) = StoredProperty.storage(of: property.type)
        return Self.field(
            property.name, type: type, storesRemainders: !fitsDouble, at: path.dropFirst(), in: parent, of: index,
            completingAs: property)
    }

    /// A name alone says nothing of the type, so the first value that is found decides it.
    private func nestedField(named name: String, in index: LayerIndex) throws -> IndexedField? {
        let parts = name.split(separator: ".", omittingEmptySubsequences: false).map(String.init)
        for length in parts.indices.dropFirst().prefix(8) {
            guard let parent = base.field(named: parts[..<length].joined(separator: ".")), parent.type == .text else {
                continue
            }
            let type = try index.firstResult(inTextsOf: parent.key) {
                JSONText($0).member(at: parts[length...], ignoresCase: true)?.fieldType
            }
            return type.map { Self.field(name, type: $0, at: parts[length...], in: parent, of: index) }
        }
        return nil
    }

    private static func field(
        _ name: String, type: FieldType, storesRemainders: Bool = false, at path: ArraySlice<String>,
        in parent: IndexedField, of index: LayerIndex, completingAs property: StoredProperty? = nil
    ) -> IndexedField {
        let definition = DerivedColumns.Definition(source: parent.key) { key, column in
            func value(in text: String) -> StoredValue {
                // A record that was saved before a nested property existed reads as that property's default.
                let json =
                    JSONText(text).member(at: path, ignoresCase: property == nil)
                    ?? property?.completing(text).flatMap { JSONText($0).member(at: path) }
                return json.map { StoredValue($0, as: type) } ?? .null
            }
            if key == key.owner, type == .text { return .text(column.map { value(in: $0).cell.string }) }
            let numbers = column.strings.map { text in
                key == key.owner
                    ? value(in: text).indexedNumber : key == key.owner.remainders ? value(in: text).remainder : 0
            }
            return .numbers(column.codes.map { $0 > 0 ? numbers[Int($0) - 1] : key == key.owner ? .nan : 0 })
        }
        let identity = "\(parent.key.rawValue) \(Array(path)) \(type) \(property?.ownerName ?? "")"
        return IndexedField(
            name: name, key: index.setup.cache.derivedColumns.key(named: identity, definition), type: type,
            storesRemainders: storesRemainders)
    }
}

extension JSONText {
    /// Nil if there is none. With `ignoresCase`, a key in another case serves where there is no exact one.
    func member(at path: ArraySlice<String>, ignoresCase: Bool = false) -> JSONText? {
        path.reduce(Optional(self)) { json, key in
            let entries = json?.entries ?? []
            return (entries.first { $0.key == key } ?? entries.first { ignoresCase && $0.key.isSameName(as: key) })?
                .value
        }
    }

    fileprivate var fieldType: FieldType? {
        text == "null" ? nil : Bool(text) != nil ? .boolean : Double(text) != nil ? .number : .text
    }
}
