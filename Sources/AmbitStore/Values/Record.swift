import AmbitIndex
import Foundation

/// Names a record for as long as its store exists. It never changes, and is never given to another record.
public struct RecordID: Hashable, Sendable, Codable, LosslessStringConvertible {
    package let address: RecordAddress

    package init(_ address: RecordAddress) { self.address = address }

    /// Reads an id from its ``description``.
    public init?(_ description: String) {
        let parts = description.split(separator: "-", maxSplits: 1, omittingEmptySubsequences: false)
        guard parts.count == 2, let layer = Int(parts[0]), let row = Int64(parts[1]) else { return nil }
        self.init(RecordAddress(layer: layer, id: row))
    }

    /// The layer's number and the row's `ambit_id`, as in `1-42`.
    public var description: String { "\(address.layer)-\(address.id)" }

    /// Decodes an id from its text.
    public init(from decoder: any Decoder) throws {
        let text = try String(from: decoder)
        guard let id = RecordID(text) else {
            throw AmbitError(
                .invalidRequest, about: text, "\(text.quoted) is not a record's id; expected one like 1-42.")
        }
        self = id
    }

    /// Encodes the id as text.
    public func encode(to encoder: any Encoder) throws { try description.encode(to: encoder) }
}

/// A place, fix or shape with its fields.
public struct Record: Hashable, Sendable, Identifiable {
    /// The record's id.
    public let id: RecordID
    /// The name of its layer.
    public let layer: String
    /// Where it is, or nil for a place without a position. For a shape, the middle of its main part.
    public var coordinate: Coordinate?
    /// Its name.
    public var name: String?
    /// Its time.
    public var time: Date?
    /// Its other values, by the names of their fields.
    public var fields: [String: FieldValue] = [:]
    var storage = Storage()
}
