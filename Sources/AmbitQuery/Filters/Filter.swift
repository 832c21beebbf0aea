import AmbitIndex
import AmbitSupport

/// A condition on the fields of records of type `Row`.
///
/// A filter made of key paths means what the same Swift means. In one that is read from text, as in SQL, a comparison
/// with a missing value is neither true nor false, so neither it nor its negation holds.
public struct Filter<Row>: Hashable, Sendable {
    let expression: FilterExpression

    init(_ expression: FilterExpression) { self.expression = expression }

    /// Reads OGC CQL2 text, as in `price >= 20 AND "Life_Form" IN ('Tree', 'Shrub')`.
    public init(parsing text: String) throws { try self.init(parsing: text, isStandard: false) }

    /// With `isStandard`, a backslash in text starts an escape and `geometry IS NULL` tests the position, as other
    /// programs expect of CQL2. Someone who types a filter means a backslash as it is.
    package init(parsing text: String, isStandard: Bool) throws {
        guard text.utf8.count <= 1_000_000 else {
            throw AmbitError(
                .invalidRequest, "The filter has \(text.utf8.count.grouped) bytes; the limit is 1,000,000.")
        }
        var parser = try FilterParser(text, isStandard: isStandard)
        expression = try parser.parse()
    }

    /// Holds for the places in a region, and for the shapes that touch it. A record without a position passes neither
    /// this nor its negation.
    public init(within region: Region) { expression = .inRegion(region) }

    /// Holds where all the filters do. A nil among them, as for a control that is not set, is passed over.
    public init(allOf filters: [Filter?]) { expression = .and(filters.compactMap { $0?.expression }) }
}

extension Filter {
    package init(field: String, among values: [FieldValue]) {
        let listed = FilterExpression.oneOf(field: field, values.filter { $0 != .null })
        self.init(values.contains(.null) ? .or([listed, .isNull(field: field)]) : listed)
    }
}

/// A filter's syntax tree, which names fields and knows no layer. ``FilterCompiler`` turns it into a `Condition`.
indirect enum FilterExpression: Hashable, Sendable {
    case and([FilterExpression])
    case or([FilterExpression])
    case not(FilterExpression)
    case comparison(field: String, Relation, FieldValue)
    case fields(String, Relation, String)
    case oneOf(field: String, [FieldValue])
    case like(field: String, pattern: String, ignoresCase: Bool)
    case isNull(field: String)
    case isUnplaced
    /// The record's time, in seconds since 1970, is in the range, or it has none.
    case untimedOrDuring(ClosedRange<Double>)
    case inRegion(Region)
    /// The field's array has all of the members, or else any. They are spelt as `JSONText.canonical`.
    case members(field: String, property: StoredProperty?, [String], needsAll: Bool)
    /// A comparison of text, with both its sides folded.
    case folded(FilterExpression, TextFolding)
    case property(PropertyTest)
    /// The inner filter, in a layer that has all its fields with this type. In any other layer, every record passes.
    case whereApplicable(FilterExpression, FieldType)

    var fieldNames: [String] {
        switch self {
        case .and(let parts), .or(let parts): parts.flatMap(\.fieldNames)
        case .not(let part), .folded(let part, _): part.fieldNames
        case .property(let test): [test.property.name]
        case .whereApplicable, .isUnplaced, .untimedOrDuring, .inRegion: []
        case .members(let field, _, _, _): [field]
        case .fields(let one, _, let other): [one, other]
        case .comparison(let field, _, _), .oneOf(let field, _), .like(let field, _, _), .isNull(let field): [field]
        }
    }

    /// The fields that it tests in any layer, each once, with an empty name for the position.
    var subjects: [String] {
        switch self {
        case .and(let parts), .or(let parts): Set(parts.flatMap(\.subjects)).sorted()
        case .not(let part), .whereApplicable(let part, _): part.subjects
        case .isUnplaced, .inRegion: [""]
        case .untimedOrDuring: ["time"]
        default: fieldNames
        }
    }

    /// Its top-level `AND` terms, with those that test the same fields put together. A plan makes one condition of
    /// each, so the two ends of a slider become one range.
    var terms: [FilterExpression] {
        func conjuncts(of expression: FilterExpression) -> [FilterExpression] {
            if case .and(let parts) = expression { parts.flatMap(conjuncts) } else { [expression] }
        }
        let all = conjuncts(of: self)
        let groups = Dictionary(grouping: all.indices) { all[$0].subjects }
        return groups.values.sorted { $0[0] < $1[0] }.map { $0.count == 1 ? all[$0[0]] : .and($0.map { all[$0] }) }
    }

    /// The fields that it names in text, and not by key paths.
    var parsedFieldNames: [String] {
        switch self {
        case .and(let parts), .or(let parts): parts.flatMap(\.parsedFieldNames)
        case .not(let part): part.parsedFieldNames
        case .property, .members(_, .some, _, _): []
        default: fieldNames
        }
    }

    /// Whether a field is on the right of a comparison, where text without its quotes would be.
    func compares(withField name: String) -> Bool {
        switch self {
        case .and(let parts), .or(let parts): parts.contains { $0.compares(withField: name) }
        case .not(let part): part.compares(withField: name)
        case .fields(_, _, let other): other == name
        default: false
        }
    }

    /// The properties that it names by key path.
    var properties: [StoredProperty] {
        switch self {
        case .and(let parts), .or(let parts): parts.flatMap(\.properties)
        case .not(let part): part.properties
        case .property(let test): [test.property]
        case .members(_, let property?, _, _): [property]
        default: []
        }
    }
}

/// A comparison operator, as the set of outcomes for which it holds: `<=` is `[.less, .equal]`.
struct Relation: OptionSet, Hashable {
    let rawValue: UInt8

    static let less = Relation(rawValue: 1)
    static let equal = Relation(rawValue: 2)
    static let greater = Relation(rawValue: 4)

    var negated: Relation { Relation(rawValue: rawValue ^ 7) }

    /// The relation with its two sides swapped.
    var mirrored: Relation { Relation(rawValue: rawValue & 2 | (rawValue & 1) << 2 | rawValue >> 2) }

    func holds<Value: Comparable>(_ one: Value, _ other: Value) -> Bool {
        contains(one == other ? .equal : one < other ? .less : .greater)
    }
}

// The filters behind the explorer's controls. They leave alone a layer without the field, so that filtering an imported
// layer does not hide the user's own pins.
extension Filter where Row == Record {
    /// Null among the values stands for the records that have none.
    package static func facet(_ field: Layer.Field, in values: [FieldValue]) -> Filter {
        Filter(.whereApplicable(Filter(field: field.name, among: values).expression, field.type))
    }

    /// For a field of arrays, holds where one has any of the members. Null stands for the records that have none.
    package static func facet(_ field: Layer.Field, withAnyOf members: [FieldValue]) -> Filter {
        let name = field.name
        let listed = FilterExpression.members(
            field: name, property: nil, members.filter { $0 != .null }.map(\.canonicalJSON), needsAll: false)
        let none = members.contains(.null) ? [Filter(field: name, among: [.null, .text("[]")]).expression] : []
        return Filter(.whereApplicable(.or([listed] + none), field.type))
    }

    /// `low` and `high` are included, and `limit` is not.
    package static func facet(
        _ field: Layer.Field, from low: Double?, to high: Double? = nil, below limit: Double? = nil
    ) -> Filter {
        let ends: [(Relation, Double?)] = [([.greater, .equal], low), ([.less, .equal], high), (.less, limit)]
        let parts = ends.compactMap { relation, end in
            end.map { FilterExpression.comparison(field: field.name, relation, .number($0)) }
        }
        return Filter(.whereApplicable(.and(parts), field.type))
    }

    /// Holds for places without a position.
    package static var unplaced: Filter { Filter(.isUnplaced) }
}

// OGC API Features has its `bbox` and `datetime` pass the records that they cannot judge.
extension Filter where Row == Record {
    package static func unplacedOr(within box: Bounds) -> Filter { Filter(.or([.isUnplaced, .inRegion(Region(box))])) }

    /// The range is in seconds since 1970.
    package static func untimedOr(during range: ClosedRange<Double>) -> Filter { Filter(.untimedOrDuring(range)) }
}

extension Region {
    /// The inside of a box, with its edges.
    package init(_ box: Bounds) {
        // Thirds are never more than 180° long, so no edge is taken the short way round.
        let longitudes = (0..<3).map { box.west + box.width * Double($0) / 3 } + [box.east]
        self = .polygon(
            longitudes.map { Coordinate(latitude: box.south, longitude: $0) }
                + longitudes.reversed().map { Coordinate(latitude: box.north, longitude: $0) })
    }
}
