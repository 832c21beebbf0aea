import Foundation

/// Names a record for as long as its store exists. It never changes, and is never given to another record.
public struct RecordID: Hashable, Comparable, Sendable, Codable, LosslessStringConvertible {
    /// The layer's number.
    package let layer: Int
    package let row: Int64

    package init(layer: Int, row: Int64) { (self.layer, self.row) = (layer, row) }

    /// Orders ids as a list does by default: layer by layer, and then as the records were added.
    public static func < (one: RecordID, other: RecordID) -> Bool { (one.layer, one.row) < (other.layer, other.row) }

    /// Reads an id from its ``description``.
    public init?(_ description: String) {
        let parts = description.split(separator: "-", maxSplits: 1, omittingEmptySubsequences: false)
        guard parts.count == 2, let layer = Int(parts[0]), let row = Int64(parts[1]) else { return nil }
        self.init(layer: layer, row: row)
    }

    /// The layer's number and the row's `ambit_id`, as in `1-42`.
    public var description: String { "\(layer)-\(row)" }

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
    /// In a list that is sorted by ``Query/near``, how many metres away it is.
    public internal(set) var distance: Double?
    package var storage = Storage()

    package init(id: RecordID, layer: String) { (self.id, self.layer) = (id, layer) }

    /// What it takes to give a record as a developer's type, besides its fields.
    package struct Storage: Hashable, Sendable {
        /// The property that its layer's positions stand for.
        package var position: PositionPath?
        /// Nil unless it is in a layer of shapes.
        package var shape: Shape?
        /// The digits of the fields whose cells have rounded them.
        package var exact: [String: String] = [:]
        package var isImported = false
        /// Which of `name` and `time` come from another field that plays that role, and not from their own columns.
        package var borrowed: Set<String> = []
        /// The value itself, for a record of an array.
        package var element: Element?
    }

    /// What it takes to give a shape as a developer's type.
    package struct Shape: Hashable, Sendable {
        /// The property that its layer's geometries stand for, if that is known.
        package let property: String?
        /// Nil unless the record was read for a type, since a geometry can be large.
        package var geometry: Geometry?

        package init(property: String?) { self.property = property }
    }

    /// A value of an array. Its type may have no `==`, or one that compares only ids, so a revision stands for it.
    package struct Element: Hashable, Sendable {
        package let value: any Sendable
        /// The number of the assignment that last changed it, among those of all arrays.
        let revision: Int64

        package static func == (one: Element, other: Element) -> Bool { one.revision == other.revision }
        package func hash(into hasher: inout Hasher) {}
    }
}

/// Where a developer's type keeps its position: the coding keys that lead to each number, joined by dots.
package struct PositionPath: Hashable, Sendable {
    package var latitude: String
    package var longitude: String

    package init(latitude: String, longitude: String) { (self.latitude, self.longitude) = (latitude, longitude) }

    /// The position that a property of type `Coordinate` is.
    package init(coordinate path: String) { self.init(latitude: path + ".latitude", longitude: path + ".longitude") }

    /// The usual spellings, in lower case.
    package static let axisNames: [(latitude: String, longitude: String)] = [
        ("latitude", "longitude"), ("lat", "lon"), ("lat", "lng"), ("lat", "long"),
    ]
    package static let plain = PositionPath(latitude: "latitude", longitude: "longitude")

    /// The path of the value that has both numbers, or nil if the type itself has them.
    package var owner: String? { latitude.lastIndex(of: ".").map { String(latitude[..<$0]) } }

    package var description: String { owner?.quoted ?? "\(latitude.quoted) and \(longitude.quoted)" }

    /// Whether it has a usual name for a value's own position, such as `location`, and so cannot mean some other place.
    package var isConventional: Bool {
        owner.map { ["coordinate", "coordinates", "position", "location"].contains($0.lowercased()) } ?? true
    }

    /// Whether the property at `path` is one of the numbers, or has one in it.
    package func passes(through path: String) -> Bool {
        [latitude, longitude].contains { $0 == path || $0.hasPrefix(path + ".") }
    }

    /// The number of `coordinate` that the property at `path` is, if it is either.
    package func degrees(at path: String, of coordinate: Coordinate) -> Double? {
        path == latitude ? coordinate.latitude : path == longitude ? coordinate.longitude : nil
    }
}

// These compare values whose type is known only at run time. A value of another type never passes.

extension Equatable {
    package func isEqual(toAny other: Any) -> Bool { other as? Self == self }
}

extension Comparable {
    func isLess(thanAny other: Any) -> Bool { (other as? Self).map { self < $0 } ?? false }
}
