import AmbitIndex
import AmbitSupport
import Foundation

/// One property of an array's values, and how to read it for the index.
struct ArrayField<Element: Identifiable> {
    let indexed: IndexedField
    /// Nil for the name, the time and the position, which closures give.
    private(set) var keyPath: AnyKeyPath?
    private let read: (Element) -> Any
    /// The usual types are read directly, since making a ``StoredValue`` takes several casts at run time.
    private var plainNumber: ((Element) -> Double?)?
    private var plainText: ((Element) -> String?)?

    init(_ name: String, at keyPath: PartialKeyPath<Element>, number: Int) {
        func field<Value>(of type: Value.Type) -> ArrayField? {
            (keyPath as? KeyPath<Element, Value>).map { path in ArrayField(name, number: number) { $0[keyPath: path] } }
        }
        self =
            _openExistential(type(of: keyPath).valueType, do: field)
            ?? ArrayField(name, number: number) { $0[keyPath: keyPath] }
        self.keyPath = keyPath
    }

    init<Value>(_ name: String, number: Int, _ read: @escaping (Element) -> Value) {
        let (type, fitsDouble) = StoredProperty.storage(
            of: (Value.self as? any OptionalProperty.Type)?.wrappedType ?? Value.self)
        self.init(
            IndexedField(
                name: name, key: .field(2 * number), type: type, storesRemainders: !fitsDouble,
                exactKey: fitsDouble ? nil : .field(2 * number + 1)), read)
    }

    init<Value>(_ indexed: IndexedField, _ read: @escaping (Element) -> Value) {
        (self.indexed, self.read) = (indexed, read)
        func reader<Plain>(of type: Plain.Type) -> ((Element) -> Plain?)? {
            if let read = read as? (Element) -> Plain { return read }
            return read as? (Element) -> Plain?
        }
        func reader<Plain>(_ number: @escaping (Plain) -> Double?) -> ((Element) -> Double?)? {
            reader(of: Plain.self).map { read in { read($0).flatMap(number) } }
        }
        // A number that a `Double` may round takes the long way, so that two of them are never taken for equal.
        plainNumber =
            reader(of: Double.self) ?? reader { (number: Int) in number.magnitude < 1 << 53 ? Double(number) : .nan }
            ?? reader { (truth: Bool) in truth ? 1 : 0 }
            ?? reader { (date: Date) in Timestamp(date).seconds }
        plainText = reader(of: String.self)
        if plainNumber == nil, MemoryLayout<Value>.size == 1, let type = Value.self as? any Hashable.Type {
            rememberCases(of: type, read)
        }
    }

    /// An enum without payloads has few values, so each is made into a cell only once.
    private mutating func rememberCases<Case: Hashable, Value>(of type: Case.Type, _ read: @escaping (Element) -> Value)
    {
        guard indexed.type == .text, let read = read as? (Element) -> Case else { return }
        let known = Locked<[Case: String?]>([:])
        plainText = { element in
            let value = read(element)
            return known.withLock { known in
                if let text = known[value] { return text }
                let text = (try? StoredValue(describing: value))?.indexedText
                known[value] = .some(text)
                return text
            }
        }
    }

    /// NaN stands for no value.
    func number(_ element: Element) throws -> Double {
        guard let plainNumber else { return try stored(element).indexedNumber }
        guard let number = plainNumber(element) else { return .nan }
        return try number.isFinite ? number : stored(element).indexedNumber
    }

    func text(_ element: Element) throws -> String? {
        if let plainText { plainText(element) } else { try stored(element).indexedText }
    }

    func agrees(_ one: Element, _ other: Element) -> Bool {
        if let plainText { return plainText(one) == plainText(other) }
        if let plainNumber, !indexed.storesRemainders { return plainNumber(one) == plainNumber(other) }
        return (try? stored(one)).map { $0 == (try? stored(other)) } ?? false
    }

    func stored(_ element: Element) throws -> StoredValue {
        let property = read(element)
        guard let stored = try? StoredValue(describing: property), stored.cell.double?.isFinite != false else {
            throw AmbitError(
                .wrongType, about: indexed.name,
                "The \(Element.self) with the id \(element.id) has \(property) for \(indexed.name.quoted); expected \(indexed.type == .text ? "a value that can be encoded" : "a finite number")."
            )
        }
        return stored
    }
}

extension StoredValue {
    fileprivate var indexedText: String? { cell == .null ? nil : cell.asText }
}
