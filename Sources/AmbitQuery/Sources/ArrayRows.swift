import AmbitIndex
import AmbitSupport
import Foundation

/// The fields of an array's values. A key path becomes a field when a query first names it.
///
/// It is `Sendable` because key paths are immutable, and a lock guards `all`.
final class ArrayLayer<Element: Identifiable & Equatable & Sendable>: SourceLayer, @unchecked Sendable {
    private struct Field {
        let indexed: IndexedField
        let keyPath: AnyKeyPath?
        let read: (Element) -> Any
    }

    let id = 1
    let name = "\(Element.self)"
    let kind = Layer.Kind.places
    let positionPath: PositionPath? = nil
    let timeField = IndexedField(name: "time", key: .time, type: .time, storesRemainders: true)
    let position: @Sendable (Element) -> Coordinate?
    private let title: @Sendable (Element) -> String?
    let time: (@Sendable (Element) -> Date?)?
    /// The fields that have names. `all` starts with these, and grows by each key path that a query uses. The field at
    /// position n has the key `.field(2 * n)`, and its exact digits have the next key.
    private let named: [Field]
    private let all: Locked<[Field]>

    init(
        position: @escaping @Sendable (Element) -> Coordinate?, title: @escaping @Sendable (Element) -> String?,
        time: (@Sendable (Element) -> Date?)?, fields: [String: PartialKeyPath<Element>]
    ) {
        (self.position, self.title, self.time) = (position, title, time)
        let builtIn: [(String, Any.Type, (Element) -> Any)] = [
            ("name", String.self, { title($0) as Any }), ("latitude", Double.self, { position($0)?.latitude as Any }),
            ("longitude", Double.self, { position($0)?.longitude as Any }),
        ]
        var named: [Field] = []
        for (name, keyPath) in fields.sorted(by: { $0.key < $1.key }) {
            named.append(Self.field(name, at: keyPath, number: named.count))
        }
        for (name, type, read) in builtIn where fields[name] == nil {
            named.append(Field(indexed: Self.describe(name, type, number: named.count), keyPath: nil, read: read))
        }
        (self.named, all) = (named, Locked(named))
    }

    var fieldNames: [String] { namedFields.map(\.name).uniqued() }

    private var namedFields: [IndexedField] { named.map(\.indexed) + (time == nil ? [] : [timeField]) }

    func field(named name: String) -> IndexedField? {
        let fields = namedFields
        return fields.first { $0.name == name } ?? fields.first { $0.name.lowercased() == name.lowercased() }
    }

    func field(storing property: StoredProperty) -> IndexedField? {
        guard let keyPath = property.keyPath as? PartialKeyPath<Element> else { return nil }
        return all.withLock { all in
            if let known = all.first(where: { $0.keyPath == keyPath }) { return known.indexed }
            all.append(Self.field(property.name, at: keyPath, number: all.count))
            return all.last?.indexed
        }
    }

    func searchedKeys(namesOnly: Bool) -> [ColumnKey] {
        named.map(\.indexed).filter { $0.type == .text && (!namesOnly || $0.name == "name") }.map(\.key)
    }

    func storesRemainders(of key: ColumnKey) -> Bool {
        key == .time || all.value.contains { $0.indexed.key == key && $0.indexed.storesRemainders }
    }

    func record(of value: Element, id: RecordID) throws -> Record {
        var record = Record(id: id, layer: name)
        (record.coordinate, record.name, record.time) = (position(value), title(value), time?(value))
        for field in named where field.keyPath != nil {
            record.fields[field.indexed.name] = try? Self.stored(field, of: value).cell
        }
        record.storage.element = Record.Element(value: value)
        return record
    }

    /// Adds one of the index's columns for some values to `numbers` or to `texts`.
    func read(
        _ key: ColumnKey, of values: [Element], numbers: inout [ColumnKey: [Double]], texts: inout [ColumnKey: TextPool]
    ) throws {
        guard key != .latitude, key != .longitude else {
            numbers[key] = values.map { position($0).map { key == .latitude ? $0.latitude : $0.longitude } ?? .nan }
            return
        }
        // A `Date` has no UTC offset, so its day is that of UTC.
        guard key != key.owner.utcOffsets else {
            numbers[key] = values.map { _ in 0 }
            return
        }
        let number = key.owner.rawValue - ColumnKey.field(0).rawValue
        let field =
            key.owner == .time
            ? Field(indexed: timeField, keyPath: nil, read: { [time] in time?($0) as Any }) : all.value[number / 2]
        let stored = try values.map { try Self.stored(field, of: $0) }
        if key == key.owner.remainders {
            numbers[key] = stored.map(\.remainder)
        } else if key == field.indexed.key, field.indexed.type != .text {
            numbers[key] = stored.map(\.indexedNumber)
        } else {
            var pool = TextPool()
            for value in stored {
                let text = key != field.indexed.key ? value.exact : value.cell == .null ? nil : value.cell.asText
                if var text {
                    text.withUTF8 { pool.append(utf8: UnsafeRawBufferPointer($0)) }
                } else {
                    pool.append(utf8: nil)
                }
            }
            texts[key] = pool
        }
    }

    private static func stored(_ field: Field, of value: Element) throws -> StoredValue {
        let property = field.read(value)
        guard let stored = try? (property as? any Encodable).map({ try StoredValue(encoding: $0) }),
            stored.cell.double?.isFinite != false
        else {
            throw AmbitError(
                .wrongType, about: field.indexed.name,
                "The \(Element.self) with the id \(value.id) has \(property) for \(field.indexed.name.quoted); expected \(field.indexed.type == .text ? "a value that can be encoded" : "a finite number")."
            )
        }
        return stored
    }

    private static func field(_ name: String, at keyPath: PartialKeyPath<Element>, number: Int) -> Field {
        let declared = type(of: keyPath).valueType
        let type = (declared as? any OptionalProperty.Type)?.wrappedType ?? declared
        return Field(indexed: describe(name, type, number: number), keyPath: keyPath) { $0[keyPath: keyPath] }
    }

    private static func describe(_ name: String, _ type: Any.Type, number: Int) -> IndexedField {
        let (fieldType, fitsDouble) = StoredProperty.storage(of: type)
        return IndexedField(
            name: name, key: .field(2 * number), type: fieldType, storesRemainders: !fitsDouble,
            exactKey: fitsDouble ? nil : .field(2 * number + 1))
    }
}

/// One state of an array, with a row id for each value. A value keeps its row for as long as its id stays in the array.
///
/// It is `Sendable` because it is immutable.
final class ArrayRows<Element: Identifiable & Equatable & Sendable>: LayerStorage, @unchecked Sendable {
    let layer: ArrayLayer<Element>
    /// The row ids in ascending order. `values` is in the same order.
    private let ids: [Int64]
    private let values: [Element]
    private let positions: [Element.ID: Int]
    private let lastID: Int64

    private init(layer: ArrayLayer<Element>, ids: [Int64], values: [Element], lastID: Int64) throws {
        (self.layer, self.ids, self.values, self.lastID) = (layer, ids, values, lastID)
        positions = try Dictionary(values.enumerated().lazy.map { ($1.id, $0) }) { throw Self.repeated(values[$1]) }
    }

    /// The rows of an array, and how they differ from the `earlier` ones.
    static func make(of array: [Element], after earlier: ArrayRows?, layer: ArrayLayer<Element>) throws -> (
        ArrayRows, RowChanges
    ) {
        var (kept, added) = ([Element?](repeating: nil, count: earlier?.ids.count ?? 0), [Element]())
        for value in array {
            try layer.position(value)?.check(in: "the \(Element.self) with the id \(value.id)")
            guard let position = earlier?.positions[value.id] else {
                added.append(value)
                continue
            }
            guard kept[position] == nil else { throw repeated(value) }
            kept[position] = value
        }
        let (oldIDs, oldValues, lastID) = (earlier?.ids ?? [], earlier?.values ?? [], earlier?.lastID ?? 0)
        let changed = kept.indices.filter { kept[$0] != oldValues[$0] }
        let newIDs = added.indices.map { lastID + 1 + Int64($0) }
        let rows = try ArrayRows(
            layer: layer, ids: kept.indices.filter { kept[$0] != nil }.map { oldIDs[$0] } + newIDs,
            values: kept.compactMap { $0 } + added, lastID: newIDs.last ?? lastID)
        let changes = RowChanges(
            (changed.map { oldIDs[$0] } + newIDs).map { ($0, false) }, copies: [],
            removals: changed.map { (oldIDs[$0], layer.position(oldValues[$0])) })
        return (rows, changes)
    }

    private static func repeated(_ value: Element) -> AmbitError {
        AmbitError(
            .invalidRequest, about: "\(value.id)",
            "Two values of the array have the id \(value.id); expected each \(Element.self) once.")
    }

    subscript(id: Int64) -> Element? {
        let position = ids.indices.partitionPoint { ids[$0] >= id }
        return position < ids.count && ids[position] == id ? values[position] : nil
    }

    func rows(_ keys: [ColumnKey], ids wanted: [Int64]) throws -> RowTable {
        let found = wanted.compactMap { id in self[id].map { (id, $0) } }
        return try table(keys, ids: found.map(\.0), values: found.map(\.1))
    }

    func rows(_ keys: [ColumnKey], from first: Int64, limit: Int) throws -> RowTable {
        let range = (ids.indices.partitionPoint { ids[$0] >= first }..<ids.count).prefix(limit)
        return try table(keys, ids: Array(ids[range]), values: Array(values[range]))
    }

    /// Reports a small layer, so that the index never spools to disk rows that are in memory already.
    func idSpan() -> Double { 0 }

    func storesRemainders(of key: ColumnKey) -> Bool { layer.storesRemainders(of: key) }

    // Nothing of an array is saved, and it has no shapes.
    func savedPart<Part: SavedPart>(_ key: ColumnKey, ofBlock id: Int64) throws -> Part { throw DamagedIndex() }
    func savedTile<Part: SavedPart>(_ number: Int, ofRange id: Int64) throws -> Part { throw DamagedIndex() }
    func geometry(ofShape id: Int64) -> Geometry? { nil }

    private func table(_ keys: [ColumnKey], ids: [Int64], values: [Element]) throws -> RowTable {
        var (numbers, texts) = ([ColumnKey: [Double]](), [ColumnKey: TextPool]())
        for key in keys { try layer.read(key, of: values, numbers: &numbers, texts: &texts) }
        return RowTable(ids: ids, numbers: numbers, texts: texts)
    }
}
