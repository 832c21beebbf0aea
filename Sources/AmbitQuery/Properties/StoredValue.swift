import AmbitIndex
import Foundation

/// Lets generic code see through an `Optional`.
protocol OptionalProperty {
    static var wrappedType: Any.Type { get }
    static var nothing: Self { get }
    var wrapped: Any? { get }
}

extension Optional: OptionalProperty {
    static var wrappedType: Any.Type { Wrapped.self }
    static var nothing: Wrapped? { nil }
    var wrapped: Any? { map { $0 } }
}

/// One property of a developer's type as a row stores it.
package struct StoredValue: Hashable, Sendable {
    /// What its column holds.
    package var cell: FieldValue
    /// All its digits, if the cell has rounded it: a number's own, or a date's seconds since 2001.
    ///
    /// They go into a second column, so that the first stays a plain number or time for charts and for SQL.
    package var exact: String?

    package init(cell: FieldValue, exact: String? = nil) { (self.cell, self.exact) = (cell, exact) }

    package static let null = StoredValue(cell: .null)

    /// The column that holds the exact values of another.
    package static func exactColumn(of column: String) -> String { "ambit_exact_" + column }

    /// The `Double` that the index has for it, or NaN.
    var indexedNumber: Double { cell.date.map { Timestamp($0).seconds } ?? cell.asStored.double ?? .nan }

    /// The exact value minus the `Double` that the index has for it. It orders the values that share that `Double`.
    package var remainder: Double {
        if let date = cell.date {
            return exactDate.map { $0.timeIntervalSince(Timestamp(date).date) } ?? 0
        }
        guard let number = cell.double else { return 0 }
        if let exactNumber {
            return Self.decimal(number).flatMap { Double((exactNumber - $0).description) } ?? 0
        }
        return cell.exactNumber?.remainder ?? 0
    }

    /// The decimal from which a `Double`'s remainders are measured. That is its shortest spelling and not its binary
    /// value, so that 0.1, which needs no exact column, has the remainder 0.
    private static func decimal(_ number: Double) -> Decimal? {
        // In this range the index measures the remainders of whole numbers from the `Double` itself.
        Decimal(string: (0x1p53...0x1p63).contains(abs(number)) ? String(format: "%.0f", number) : number.description)
    }

    // Another writer may have changed the cell and left the exact value, which then no longer counts.

    private var exactDate: Date? {
        guard let rounded = cell.date, let seconds = exact.flatMap(Double.init) else { return nil }
        let date = Date(timeIntervalSinceReferenceDate: seconds)
        return abs(date.timeIntervalSince(rounded)) <= 1e-6 + 2 * rounded.timeIntervalSince1970.ulp ? date : nil
    }

    private var exactNumber: Decimal? {
        exact.flatMap { cell.double != nil && Double($0) == cell.double ? Decimal(string: $0) : nil }
    }
}

extension StoredValue {
    /// What is neither a plain value nor encodes as one becomes JSON text.
    package init<Value: Encodable>(encoding value: Value) throws {
        if let optional = value as? any OptionalProperty {
            if let value = optional.wrapped, let inner = value as? any OptionalProperty, inner.wrapped == nil {
                throw PropertyFault("", "a nil inside another optional would read as the outer one's nil")
            }
            self = try (optional.wrapped as? any Encodable).map { try StoredValue(encoding: $0) } ?? .null
            return
        }
        // Types are compared exactly, since on Apple's platforms a cast could bridge one number into another.
        switch value {
        case let text as String where Value.self == String.self: self.init(cell: .text(text))
        case let truth as Bool where Value.self == Bool.self: self.init(cell: .boolean(truth))
        case let number as any BinaryInteger: self.init(digits: number.description)
        case let number as any BinaryFloatingPoint: self.init(cell: FieldValue(numeric: Double(number)))
        case let number as Decimal where number.isNaN: self.init(cell: .number(.nan))
        case let date as Date:
            let isRounded = Timestamp.range.contains(date.timeIntervalSince1970) && Timestamp(date).date != date
            self.init(cell: .time(date), exact: isRounded ? date.timeIntervalSinceReferenceDate.description : nil)
        case let id as UUID: self.init(cell: .text(id.uuidString))
        case let data as Data: self.init(cell: .data(data))
        default:
            let encoder = JSONEncoder()
            encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
            let json = try (value as? any EncodableSet)?.sortedJSON(by: encoder) ?? encoder.encode(value)
            let text = String(decoding: json, as: UTF8.self)
            if Double(text) != nil {
                self.init(digits: text)
            } else {
                let cell =
                    try text.isJSONContainer ? .text(text) : JSONDecoder().decode(PlainValue.self, from: json).value
                self.init(cell: cell)
            }
        }
    }

    /// A member of a nested value, which is null if it is not of that type. `JSONEncoder` writes a date as its seconds
    /// since 2001.
    init(_ json: JSONText, as type: FieldType) {
        let text = json.text
        switch (type, Double(text)) {
        case (.text, _) where text != "null": self.init(cell: .text(json.string ?? text))
        case (.boolean, _): self.init(cell: Bool(text).map(FieldValue.boolean) ?? .null)
        case (.number, let number?) where number.isFinite: self.init(digits: text)
        case (.time, let seconds?) where seconds.isFinite:
            self = (try? StoredValue(encoding: Date(timeIntervalSinceReferenceDate: seconds))) ?? .null
        default: self = .null
        }
    }

    /// A value as the index gives it.
    init(indexed value: IndexValue, as type: FieldType) {
        self.init(cell: FieldValue(value, as: type))
        guard type == .number, case .exact(let number) = value, number.integer == nil,
            let rounded = Self.decimal(number.rounded), let remainder = Decimal(string: number.remainder.description)
        else { return }
        exact = (rounded + remainder).description
    }

    private init(digits: String) {
        if let integer = Int64(digits) {
            self.init(cell: .integer(integer))
            return
        }
        let number = Double(digits) ?? .nan
        let isKept = abs(number) < 0x1p53 && Decimal(string: digits) == Decimal(string: number.description)
        self.init(cell: FieldValue(numeric: number), exact: isKept ? nil : digits)
    }

    /// The value as a property of type `Value`.
    ///
    /// - Throws: ``PropertyFault`` if it is not one.
    package func decoded<Value: Decodable>(as type: Value.Type, in context: DecodingContext = DecodingContext()) throws
        -> Value
    {
        if let optional = type as? any OptionalProperty.Type, let wrapped = optional.wrappedType as? any Decodable.Type
        {
            let value: Any = cell == .null ? optional.nothing : try decoded(as: wrapped, in: context)
            if let value = value as? Value { return value }
        }
        var nestedFault: (any Error)?
        if let json = cell.string, json.isJSONContainer, type != String.self {
            do { return try context.decode(type, fromJSON: json) } catch { nestedFault = error }
        }
        if let value = plainValue(as: type) { return value }
        throw nestedFault as? PropertyFault
            ?? PropertyFault(context.path, "\(context.path.quoted) is \(cell.asText.quoted); expected \(type)")
    }

    private func plainValue<Value: Decodable>(as type: Value.Type) -> Value? {
        if let digits = exact, exactNumber != nil { return try? JSONDecoder().decode(type, from: Data(digits.utf8)) }
        if let integer = type as? any BinaryInteger.Type {
            guard case .integer(let number) = cell.asStored else { return nil }
            return integer.init(exactly: number) as? Value
        }
        switch cell {
        case .text(let text) where type == String.self: return text as? Value
        case .text(let text) where type == UUID.self: return UUID(uuidString: text) as? Value
        case .text(let text) where type == Date.self:
            return Timestamp(iso: text).flatMap { StoredValue(cell: .time($0.date), exact: exact).plainValue(as: type) }
        case .time(let date) where type == Date.self: return (exactDate ?? date) as? Value
        case .data(let data): return data as? Value
        case _ where type == String.self: return cell.asText as? Value
        case _ where type == Double.self: return cell.double as? Value
        case _ where type == Float.self: return cell.double.map(Float.init) as? Value
        case _ where type == Bool.self: return [.integer(0): false, .integer(1): true][cell.asStored] as? Value
        case _ where type == Date.self: return nil
        case .text(let text):
            let decoder = JSONDecoder()
            return (try? decoder.decode(type, from: JSONEncoder().encode(text)))
                ?? (try? decoder.decode(type, from: Data(text.utf8)))
        default: return try? JSONDecoder().decode(type, from: Data(cell.asText.utf8))
        }
    }
}

/// A set's members come in any order, but equal sets must be stored alike to serve as ids and to count as unchanged.
private protocol EncodableSet {
    func sortedJSON(by encoder: JSONEncoder) throws -> Data
}

extension Set: EncodableSet where Element: Encodable {
    fileprivate func sortedJSON(by encoder: JSONEncoder) throws -> Data {
        let members = try map { String(decoding: try encoder.encode($0), as: UTF8.self) }
        return Data("[\(members.sorted().joined(separator: ","))]".utf8)
    }
}

extension String {
    /// Whether it starts as a JSON array or object does.
    package var isJSONContainer: Bool { utf8.first == UInt8(ascii: "[") || utf8.first == UInt8(ascii: "{") }
}

/// Why a record is not a value of a developer's type, as a clause of a longer message.
package struct PropertyFault: Error, CustomStringConvertible {
    /// The coding keys of the property, joined by dots.
    package let path: String
    package let description: String

    package init(_ path: String, _ description: String) { (self.path, self.description) = (path, description) }

    package static func missing(_ path: String) -> PropertyFault {
        PropertyFault(
            path,
            "it has no value for \(path.quoted). Make a new property optional, or give it a default with "
                + "DefaultsProviding. List a renamed one in the type's recordLayout")
    }
}
