import AmbitIndex
import Foundation

/// What one field of a record holds.
public enum FieldValue: Hashable, Sendable {
    /// No value.
    case null
    /// True or false.
    case boolean(Bool)
    /// A number without a fraction.
    case integer(Int64)
    /// Any other number.
    case number(Double)
    /// Text.
    case text(String)
    /// An instant, kept to the microsecond.
    case time(Date)
    /// Bytes.
    case data(Data)

    /// The value as a number, if it is one.
    public var double: Double? {
        switch self {
        case .integer(let value): Double(value)
        case .number(let value): value
        default: nil
        }
    }

    /// The value as text, if it is text.
    public var string: String? { if case .text(let text) = self { text } else { nil } }

    /// The value as true or false, if it is either.
    public var bool: Bool? { if case .boolean(let truth) = self { truth } else { nil } }

    /// The value as an instant, if it is one.
    public var date: Date? { if case .time(let date) = self { date } else { nil } }

    /// The value as a table or a message shows it.
    package var asText: String {
        switch self {
        case .null: ""
        case .boolean(let value): String(value)
        case .integer(let value): String(value)
        case .number(let value): value.asText
        case .text(let value): value
        case .time(let value): Timestamp(value).iso
        case .data(let value): value.base64EncodedString()
        }
    }

    /// A number in the form in which SQLite gives it back, so that equal numbers compare equal.
    package init(numeric value: Double) {
        self = abs(value) < 0x1p53 && value == value.rounded() ? .integer(Int64(value)) : .number(value)
    }
}

/// The type of a field.
public enum FieldType: String, Hashable, Sendable, Codable {
    /// Numbers, with or without a fraction.
    case number
    /// Text.
    case text
    /// True or false.
    case boolean
    /// Instants.
    case time

    /// The type as an error message names it.
    package var noun: String {
        switch self {
        case .number: "numbers"
        case .text: "text"
        case .boolean: "true or false"
        case .time: "times"
        }
    }
}

extension FieldValue {
    /// The value as SQLite gives it back.
    package var asStored: FieldValue {
        switch self {
        case .boolean(let truth): .integer(truth ? 1 : 0)
        case .number(let number): FieldValue(numeric: number)
        case .time(let date): .text(Timestamp(date).iso)
        default: self
        }
    }

    /// The type of column that suits the value.
    package var type: FieldType? {
        switch self {
        case .null: nil
        case .boolean: .boolean
        case .integer, .number: .number
        case .text, .data: .text
        case .time: .time
        }
    }
}

/// Null, a boolean, a number or text in JSON.
package struct PlainValue: Decodable {
    package let value: FieldValue

    package init(from decoder: any Decoder) throws {
        let container = try decoder.singleValueContainer()
        if container.decodeNil() {
            value = .null
        } else if let truth = try? container.decode(Bool.self) {
            value = .boolean(truth)
        } else if let integer = try? container.decode(Int64.self) {
            value = .integer(integer)
        } else if let number = try? container.decode(Double.self) {
            value = .number(number)
        } else {
            value = .text(try container.decode(String.self))
        }
    }
}

extension FieldValue {
    /// The value with all its digits, if it is a number.
    package var exactNumber: ExactNumber? {
        switch self {
        case .integer(let integer): ExactNumber(integer)
        case .number(let number): ExactNumber(rounded: number)
        default: nil
        }
    }

    /// Stands for a BLOB in the index's text columns, where it counts as a value but equals no text. U+FFFF is a
    /// noncharacter, which Unicode reserves for such uses.
    package static let blobText = "\u{FFFF}"

    /// The value as a member of a JSON array, spelt as `JSONText.canonical`.
    var canonicalJSON: String {
        switch self {
        case .text, .time, .data: "\"" + asText.composed
        default: JSONText(asText).canonical
        }
    }

    /// An array or an object inside an array stays JSON text.
    init(canonicalJSON text: String) {
        self =
            text.utf8.first == UInt8(ascii: "\"")
            ? .text(String(text.unicodeScalars.dropFirst()))
            : Bool(text).map(Self.boolean) ?? Int64(text).map(Self.integer) ?? Double(text).map(Self.number)
                ?? .text(text)
    }

    init(_ indexed: IndexValue, as type: FieldType) {
        guard let number = indexed.exactNumber else {
            if case .text(let text) = indexed {
                self = text == Self.blobText ? .data(.init()) : .text(text)
            } else {
                self = .null
            }
            return
        }
        switch type {
        case .boolean: self = .boolean(number.rounded != 0)
        case .time: self = .time(Timestamp(seconds: number.rounded).date)
        case .number, .text: self = number.integer.map { .integer($0) } ?? .number(number.rounded)
        }
    }
}
