import AmbitIndex
import AmbitTracks

/// One committed state of a source, as one query sees it. It is valid only inside the call that lent it.
package protocol Snapshot {
    /// Greater for a later state of the same source, and equal only if nothing has changed.
    var version: Int64 { get }
    /// The layers, in the order in which they were created.
    var sourceLayers: [any SourceLayer] { get }

    func index(ofLayer id: Int) throws -> LayerIndex
    /// A track's pre-rendered ranges.
    func renderedRanges(ofLayer id: Int) throws -> [RenderedRange]
    /// The records with these ids, in order, without any that do not exist. Unlike the methods above, it may be called
    /// while other threads work on a plan.
    func records(_ ids: [RecordID]) throws -> [Record]
    /// Like ``records(_:)``, but only with the name and the position, which is all that a marker shows.
    func labels(of ids: [RecordID]) throws -> [Record]
    /// The value that a record stands for, if the source holds it in memory.
    func element(withID id: RecordID) -> Record.Element?
    /// Like ``records(_:)``, with each shape's whole geometry, which a developer's type may have as a property.
    func recordsWithGeometry(_ ids: [RecordID]) throws -> [Record]
}

extension Snapshot {
    package func recordsWithGeometry(_ ids: [RecordID]) throws -> [Record] { try records(ids) }

    /// The records from which rows of a type are made.
    func records<Row>(_ ids: [RecordID], for type: Row.Type) throws -> [Record] {
        try Row.self == Record.self ? records(ids) : recordsWithGeometry(ids)
    }
}

/// A layer's name and fields, which is what it takes to compile a query.
package protocol SourceLayer {
    /// The number with which its records' ids start.
    var id: Int { get }
    var name: String { get }
    var kind: Layer.Kind { get }
    var fieldNames: [String] { get }
    /// The property of a developer's type that its positions stand for, if that is known.
    var positionPath: PositionPath? { get }
    /// The field that a query's `from` and `to` test.
    var timeField: IndexedField { get }

    func field(named name: String) -> IndexedField?
    func field(storing property: StoredProperty) -> IndexedField?
    /// The text fields that a search looks in.
    func searchedKeys(namesOnly: Bool) -> [ColumnKey]
}

/// A field as the index knows it.
package struct IndexedField: Hashable {
    package let name: String
    package let key: ColumnKey
    package let type: FieldType
    /// Whether its values may have digits that a `Double` loses, besides those of an integer above 2⁵³.
    let storesRemainders: Bool
    /// The column that has those digits as text.
    let exactKey: ColumnKey?

    package init(
        name: String, key: ColumnKey, type: FieldType, storesRemainders: Bool = false, exactKey: ColumnKey? = nil
    ) {
        (self.name, self.key, self.type) = (name, key, type)
        (self.storesRemainders, self.exactKey) = (storesRemainders, exactKey)
    }
}

extension String {
    /// For the name of a nested field, that of the field which it lies in.
    package var outerFieldName: String { String(prefix { $0 != "." }) }

    /// Whether SQLite would take the two for the same name. It folds the case of ASCII letters only.
    package func isSameName(as other: String) -> Bool {
        utf8.count == other.utf8.count
            && utf8.elementsEqual(other.utf8) { $0 == $1 || $0 ^ $1 == 0x20 && ($0 | 0x20) &- 97 < 26 }
    }
}

extension AmbitError {
    package static func unknownLayer(_ name: String, among names: [String]) -> AmbitError {
        AmbitError(
            .unknownLayer, about: name, "There is no layer \(name.quoted). \(suggestion(for: name, among: names))")
    }

    package static func unknownField(_ name: String, among names: [String]) -> AmbitError {
        AmbitError(
            .unknownField, about: name,
            "There is no field \(name.quoted). \(suggestion(for: name, among: names.uniqued()))")
    }
}
