import Foundation

/// Asks for the chart or the chips of one field.
///
/// A facet is counted without the filter's top-level `&&` terms that name its field and no other. So it shows what else
/// there is to choose.
public struct Facet<Row>: Hashable, Sendable {
    /// The field. One of numbers or times gives bins, and any other gives a count for each value.
    public var field: FieldName<Row>
    /// How the bins are chosen.
    public var binning: Binning

    /// Creates a facet of a field.
    public init(_ field: FieldName<Row>, binning: Binning = .automatic) {
        (self.field, self.binning) = (field, binning)
    }
}

extension Facet {
    /// Creates a facet of a property. An array or a set is counted by its members.
    public init(_ property: KeyPath<Row, some Any>, binning: Binning = .automatic) {
        self.init(FieldName(property), binning: binning)
    }
}

/// How a histogram's bins are chosen. Values beyond the first or last edge go into an open bin at that end.
public struct Binning: Hashable, Sendable {
    enum Rule: Hashable {
        case automatic, logarithmic
        case edges([Double])
        case calendar(Calendar.Component)
    }

    let rule: Rule

    /// Up to 40 equal bins with round edges, which leave outliers to the open bins. A facet of times gets the finest
    /// calendar unit that needs at most 60.
    public static let automatic = Binning(rule: .automatic)
    /// Up to 40 bins whose edges grow by about equal factors. Zero and negative values share the open bin.
    public static let logarithmic = Binning(rule: .logarithmic)

    /// The bins between these ascending edges, of which there may be 2 to 10,000. A time is in seconds since 1970.
    public static func edges(_ edges: [Double]) -> Binning { Binning(rule: .edges(edges)) }

    /// One bin for each `.minute`, `.hour`, `.day`, `.weekOfYear`, `.month`, `.quarter` or `.year` of the query's
    /// calendar, up to 10,000 of them.
    public static func calendar(_ unit: Calendar.Component) -> Binning { Binning(rule: .calendar(unit)) }
}

/// The answer to one ``Facet``.
public struct FacetCounts: Hashable, Sendable {
    /// The field's name, as the query gave it.
    public let field: String
    /// The type of its values, or nil if no layer has it yet.
    public let type: FieldType?
    /// For numbers or times, bins that hold every value. A time is in seconds since 1970.
    public internal(set) var bins: [HistogramBin] = []
    /// For any other field, the 1,000 commonest values or members, commonest first.
    public internal(set) var values: [CategoryCount] = []
    /// How many records have no value, or no member.
    public internal(set) var missing = 0

    /// Returns ``values`` as a type of your own, such as an enum, without any that are not of that type.
    public func values<Value>(as type: Value.Type) -> [(value: Value, count: Int)] {
        values.compactMap { entry in StoredValue(cell: entry.value).value(as: type).map { ($0, entry.count) } }
    }
}

/// The answers to a query's facets, in its order.
public struct Facets<Row>: Hashable, Sendable, RandomAccessCollection {
    var all: [FacetCounts] = []

    /// The position of the first.
    public var startIndex: Int { 0 }
    /// The position after the last.
    public var endIndex: Int { all.count }

    /// The answer at a position.
    public subscript(position: Int) -> FacetCounts { all[position] }

    /// A field's answer, which is empty if the query has no such facet.
    public subscript(field: String) -> FacetCounts {
        all.first { $0.field == field } ?? FacetCounts(field: field, type: nil)
    }
}

extension Facets {
    /// A property's answer, which is empty if the query has no such facet.
    public subscript<Value>(property: KeyPath<Row, Value>) -> FacetCounts { self[FieldName(property).name] }
}
