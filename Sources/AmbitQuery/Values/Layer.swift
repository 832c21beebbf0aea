import Foundation

/// One table of records, and what it holds.
public struct Layer: Hashable, Sendable, Identifiable {
    /// What a layer's records are.
    public enum Kind: String, Hashable, Sendable, Codable, CaseIterable {
        /// Points with fields. A place may lack a position.
        case places
        /// GPS fixes, joined into lines.
        case track
        /// Lines and polygons with fields.
        case shapes
    }

    /// A named value that a layer's records can have.
    public struct Field: Hashable, Sendable {
        /// The name that filters use.
        public let name: String
        /// The name to show people: the source's own label, or else the name with spaces between its words.
        public let label: String
        /// The type of its values.
        public let type: FieldType
        /// The table's column, which has another name where this one would clash.
        public let column: String
        /// Whether an import has supplied it. A built-in field that no import has supplied is probably empty.
        package let isFromSource: Bool

        package init(name: String, label: String, type: FieldType, column: String, isFromSource: Bool) {
            (self.name, self.label, self.type, self.column, self.isFromSource) = (
                name, label, type, column, isFromSource
            )
        }
    }

    /// The layer's name, which is also the name of its table.
    public let name: String
    /// What its records are.
    public let kind: Kind
    /// Its fields, in the order of the table.
    public let fields: [Field]
    /// The name of the field that plays each role.
    public let roles: [FieldRole: String]
    /// How many records it holds.
    public let count: Int
    /// How many of them have no position.
    public let unplacedCount: Int
    /// The box from the least to the greatest of its positions, which never crosses 180°.
    public let bounds: Bounds?
    /// From its earliest record to its latest.
    public let period: ClosedRange<Date>?
    /// The credits of the data that was imported into it.
    public let credits: [String]
    /// The fields that identify its records in their source.
    package let keyFields: [String]

    /// The number that its records' ids start with.
    package let number: Int
    /// Whether anything has been imported into it.
    package let isImported: Bool

    package init(
        name: String, kind: Kind, fields: [Field], roles: [FieldRole: String], count: Int, unplacedCount: Int,
        bounds: Bounds?, period: ClosedRange<Date>?, credits: [String], keyFields: [String], number: Int,
        isImported: Bool
    ) {
        (self.name, self.kind, self.fields, self.roles, self.count) = (name, kind, fields, roles, count)
        (self.unplacedCount, self.bounds, self.period, self.credits) = (unplacedCount, bounds, period, credits)
        (self.keyFields, self.number, self.isImported) = (keyFields, number, isImported)
    }

    /// The layer's name.
    public var id: String { name }
}

/// A part that a field plays for its records. An import guesses which field plays each, and a user may choose.
///
/// Later releases may add roles.
public struct FieldRole: RawRepresentable, Hashable, Sendable, Codable, CaseIterable, CustomStringConvertible {
    /// The role's name, as the command takes it.
    public let rawValue: String

    /// The same name.
    public var description: String { rawValue }

    /// Finds the role with this name.
    public init?(rawValue: String) {
        guard let role = Self.allCases.first(where: { $0.rawValue == rawValue }) else { return nil }
        self = role
    }

    private init(named name: String) { rawValue = name }

    /// What a record is called.
    public static let name = FieldRole(named: "name")
    /// A second line under the name, such as a scientific name or an address.
    public static let subtitle = FieldRole(named: "subtitle")
    /// Longer text about a record.
    public static let description = FieldRole(named: "description")
    /// The time that time filters use.
    public static let time = FieldRole(named: "time")
    /// The address of a picture, alone or in an HTML `img` element.
    public static let picture = FieldRole(named: "picture")
    /// The named region that a record lies in.
    public static let area = FieldRole(named: "area")
    /// What sort of thing a record is, which gives it its colour.
    public static let category = FieldRole(named: "category")
    /// The number that is worth a histogram.
    public static let measure = FieldRole(named: "measure")

    /// Every role.
    public static let allCases = [name, subtitle, description, time, picture, area, category, measure]

    /// The only type of field that can play the part, if there is one.
    package var requiredType: FieldType? { self == .time ? .time : self == .measure ? .number : nil }

    /// Whether layers have a built-in column of this name, whose place another field can take.
    package var hasColumn: Bool { self == .name || self == .description || self == .time }
}
