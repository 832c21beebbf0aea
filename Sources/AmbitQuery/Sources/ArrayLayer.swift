import AmbitIndex
import AmbitSupport
import Foundation

/// The fields of an array's values. A key path becomes a field when a query first names it.
///
/// It is `Sendable` because key paths are immutable, and a lock guards `all`.
final class ArrayLayer<Element: Identifiable & Sendable>: SourceLayer, @unchecked Sendable {
    private typealias Field = ArrayField<Element>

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
        var named: [Field] = []
        for (name, keyPath) in fields.sorted(by: { $0.key < $1.key }) {
            named.append(Field(name, at: keyPath, number: named.count))
        }
        func addBuiltIn<Value>(_ name: String, _ read: @escaping (Element) -> Value) {
            if fields[name] == nil { named.append(Field(name, number: named.count, read)) }
        }
        addBuiltIn("name", title)
        addBuiltIn("latitude") { position($0)?.latitude }
        addBuiltIn("longitude") { position($0)?.longitude }
        (self.named, all) = (named, Locked(named))
    }

    var fieldNames: [String] { namedFields.map(\.name).uniqued() }

    private var namedFields: [IndexedField] { named.map(\.indexed) + (time == nil ? [] : [timeField]) }

    func field(named name: String) -> IndexedField? {
        let fields = namedFields
        return fields.first { $0.name == name } ?? fields.first { $0.name.lowercased() == name.lowercased() }
    }

    @discardableResult
    func field(storing property: StoredProperty) -> IndexedField? {
        guard let keyPath = property.keyPath as? PartialKeyPath<Element> else { return nil }
        return all.withLock { all in
            if let known = all.first(where: { $0.keyPath == keyPath }) { return known.indexed }
            all.append(Field(property.name, at: keyPath, number: all.count))
            return all.last?.indexed
        }
    }

    func searchedKeys(namesOnly: Bool) -> [ColumnKey] {
        named.map(\.indexed).filter { $0.type == .text && (!namesOnly || $0.name == "name") }.map(\.key)
    }

    func storesRemainders(of key: ColumnKey) -> Bool {
        key == .time || all.value.contains { $0.indexed.key == key && $0.indexed.storesRemainders }
    }

    /// Returns a test of whether two values agree in all that has been indexed so far.
    func comparison() -> (Element, Element) -> Bool {
        let fields = all.value
        return { [position, time] one, other in
            position(one) == position(other) && time?(one) == time?(other)
                && fields.allSatisfy { $0.agrees(one, other) }
        }
    }

    func record(of value: Element, id: RecordID, withFields: Bool) -> Record {
        var record = Record(id: id, layer: name)
        (record.coordinate, record.name, record.time) = (position(value), title(value), time?(value))
        for field in named where withFields && field.keyPath != nil {
            record.fields[field.indexed.name] = try? field.stored(value).cell
        }
        return record
    }

    /// Reads some of the index's columns for the values at these offsets.
    func table(_ keys: [ColumnKey], ids: [Int64], of values: [Element], at offsets: [Int]) throws -> RowTable {
        var (numbers, texts) = ([ColumnKey: [Double]](), [ColumnKey: TextPool]())
        if keys.contains(.latitude) || keys.contains(.longitude) {
            let places = try offsets.map { offset in
                let place = position(values[offset])
                try place?.check(in: "the \(Element.self) with the id \(values[offset].id)")
                return place ?? Coordinate(latitude: .nan, longitude: .nan)
            }
            if keys.contains(.latitude) { numbers[.latitude] = places.map(\.latitude) }
            if keys.contains(.longitude) { numbers[.longitude] = places.map(\.longitude) }
        }
        for key in keys where key != .latitude && key != .longitude {
            let field =
                key.owner == .time
                ? time.map { Field(timeField, $0) } : all.value[(key.owner.rawValue - ColumnKey.field(0).rawValue) / 2]
            // A `Date` has no UTC offset, so its day is that of UTC.
            guard let field, key != key.owner.utcOffsets else {
                numbers[key] = Array(repeating: key == .time ? .nan : 0, count: ids.count)
                continue
            }
            if key == key.owner.remainders {
                numbers[key] = try offsets.map { try field.stored(values[$0]).remainder }
            } else if key != field.indexed.key {
                texts[key] = try TextPool(offsets.map { try field.stored(values[$0]).exact })
            } else if field.indexed.type == .text {
                texts[key] = try TextPool(offsets.map { try field.text(values[$0]) })
            } else {
                numbers[key] = try offsets.map { try field.number(values[$0]) }
            }
        }
        return RowTable(ids: ids, numbers: numbers, texts: texts)
    }
}

extension TextPool {
    fileprivate init(_ texts: some Sequence<String?>) {
        self.init()
        for text in texts {
            // The pool copies the borrowed bytes before the call returns.
            if var text { text.withUTF8 { append(utf8: UnsafeRawBufferPointer($0)) } } else { append(utf8: nil) }
        }
    }
}
