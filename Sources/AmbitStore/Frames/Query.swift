import Foundation

/// A question about a store, whose answer is a ``Frame`` with rows of type `Row`.
///
/// `Query<Record>()` asks for everything, everywhere. Each property narrows the question or shapes the answer.
public struct Query<Row>: Hashable, Sendable {
    /// What the map shows. Nil means everywhere, records without a position included.
    public var viewport: Viewport?
    /// The names of the layers to look in. Nil means all of them.
    public var layers: [String]?
    /// The condition that records must meet.
    public var filter: Filter<Row>?
    /// Words that must each start a word in one of a record's text fields, whatever the case and accents.
    public var search = ""
    /// The earliest time that a record may have. Records without a time fail it.
    public var from: Date?
    /// The time that records must be before. Records without a time fail it.
    public var to: Date?
    /// The numeric field of the summary and the histogram.
    public var measure: FieldName<Row>?
    /// Whether the histogram's bins fit the values in view. Otherwise they cover the whole layer, and hold still.
    public var fitsBinsToView = false
    /// The field whose values are counted in ``Frame/categories``.
    public var category: FieldName<Row>?
    /// The order of the rows. Nil lists them in the order that they were added, layer by layer.
    public var sort: Sort<Row>?
    /// The most rows to list. The default is 50.
    public var limit = 50
    /// When no more than this many places are in view, the frame also has each one as a dot. The default is 0.
    public var dotLimit = 0
    /// The most flagged fixes that the frame gives, besides counting them. The default is 0.
    public var flaggedLimit = 0
    /// The most markers that the frame may have. The default of 300 suits 1280 by 800 points.
    public var markerBudget = 300
    /// The most vertices that its lines and shapes may have together. The default is 20,000.
    public var vertexBudget = 20_000
    /// Whether ``search`` looks at nothing but the name.
    package var searchesNamesOnly = false
    /// By a layer's number, the seconds since 1970 that take the place of ``from`` and ``to`` there, as local days do.
    package var timeRanges: [Int: [ClosedRange<Double>]] = [:]
    /// By layer number, when the filter's bare dates start and end. In other layers each record's own clock decides.
    package var localMidnights: [Int: LocalMidnights] = [:]
    let rowType: RowType<Row>
}

extension Query where Row == Record {
    /// Creates a query for untyped records.
    public init(viewport: Viewport? = nil, layers: [String]? = nil, where filter: Filter<Record>? = nil) {
        self.init(viewport: viewport, layers: layers, filter: filter, rowType: RowType(decode: { $0 }))
    }
}

/// Names a field of records of type `Row`.
public struct FieldName<Row>: Hashable, Sendable {
    /// The field's name.
    public let name: String
    /// The property that it stores, if it was named by a key path.
    var property: StoredProperty?
}

extension FieldName: ExpressibleByStringLiteral, ExpressibleByUnicodeScalarLiteral,
    ExpressibleByExtendedGraphemeClusterLiteral
where Row == Record {
    /// Names a field of untyped records.
    public init(_ name: String) { self.name = name }

    /// Names a field of untyped records.
    public init(stringLiteral name: String) { self.name = name }
}

/// The order of a list. Records that lack the field come last, and ties keep the order in which they were added.
public struct Sort<Row>: Hashable, Sendable {
    /// The field to sort by. Text sorts as `SortDescriptor` does by default: "apple" before "Zebra", "Bed 2" before "Bed 10".
    public var field: FieldName<Row>
    /// Whether the greatest value comes first.
    public var isDescending: Bool

    /// Creates an order.
    public init(_ field: FieldName<Row>, descending: Bool = false) {
        self.field = field
        isDescending = descending
    }
}
