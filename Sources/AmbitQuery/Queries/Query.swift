import AmbitIndex
import Foundation

/// A question about a store or an array, whose answer is a ``Frame`` with rows of type `Row`.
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
    /// The text fields that ``search`` looks in. Nil means all of them.
    public var searchFields: [FieldName<Row>]?
    /// The earliest time that a record may have. Records without a time fail it.
    public var from: Date?
    /// The time that records must be before. Records without a time fail it.
    public var to: Date?
    /// The numeric field of the summary and the histogram.
    public var measure: FieldName<Row>?
    /// The quantiles of the measured field that the summary should have, each from 0 to 1. The median is 0.5.
    public var quantiles: [Double] = []
    /// How the histogram's bins are chosen.
    public var binning = Binning.automatic
    /// Whether the histogram's bins fit the values in view. Otherwise they cover the whole layer, and hold still.
    public var fitsBinsToView = false
    /// The field whose values are counted in ``Frame/categories``.
    public var category: FieldName<Row>?
    /// The charts and chips to count, of which there may be 100.
    public var facets: [Facet<Row>] = []
    /// The calendar, with its time zone, in which times are binned. Nil means the user's.
    public var calendar: Calendar?
    /// Asks for ``Frame/density``.
    public var density: Density<Row>?
    /// The fields whose values each marker of one place carries, such as its own id and its price.
    public var markerFields: [FieldName<Row>] = []
    /// The fields that each marker sums up over its places, as for "from 240k".
    public var clusterFields: [FieldName<Row>] = []
    /// Lists the rows nearest to this point first. Any other order then only breaks ties.
    public var near: Coordinate?
    /// Whether the rows that best match ``search`` come first, before ``sort`` has a say. A whole word matches better
    /// than its start, and then the name better than another field.
    public var sortsByRelevance = false
    /// The order of the rows. Nil lists them in the order that they were added, layer by layer.
    public var sort: Sort<Row>?
    /// Further orders, each of which breaks the ties of those before it.
    public var tieBreakers: [Sort<Row>] = []
    /// The most rows to list. The default is 50.
    public var limit = 50
    /// When no more than this many places are in view, the frame also has each one as a dot. The default is 0.
    public var dotLimit = 0
    /// The most flagged fixes that the frame gives, besides counting them. The default is 0.
    public var flaggedLimit = 0
    /// The most markers that the frame may have. The default of 300 suits 1280 by 800 points, and 0 leaves them out.
    public var markerBudget = 300
    /// The most vertices that its lines and shapes may have together. The default is 20,000.
    public var vertexBudget = 20_000
    /// Whether an ``ArraySource`` made it, so that it cannot read a store's records as rows.
    package var isForArray = false
    /// By layer number, the periods in seconds since 1970 that replace ``from`` and ``to`` in that layer. Local days
    /// need them.
    package var timeRanges: [Int: [ClosedRange<Double>]] = [:]
    /// By layer number, when the filter's bare dates start and end. In other layers each record's own UTC offset
    /// decides.
    package var localMidnights: [Int: LocalMidnights] = [:]
    /// Turns a record into a row. The type of the rows decides how, so it plays no part in comparing queries.
    let decode: RowDecoding<Row>

    package init(
        viewport: Viewport?, layers: [String]?, filter: Filter<Row>?, decode: @escaping @Sendable (Record) throws -> Row
    ) {
        (self.viewport, self.layers, self.filter, self.decode) = (viewport, layers, filter, RowDecoding(row: decode))
    }

    package var sorts: [Sort<Row>] { (sort.map { [$0] } ?? []) + tieBreakers }

    /// Every field that it names.
    package var fieldNames: [String] { (filter?.expression.fieldNames ?? []) + namedFields.map(\.name) }

    /// The fields that it names in text, and not by key paths.
    package var parsedFieldNames: [String] {
        (filter?.expression.parsedFieldNames ?? []) + namedFields.compactMap { $0.property == nil ? $0.name : nil }
    }

    /// The properties that it names by key paths.
    var properties: [StoredProperty] { (filter?.expression.properties ?? []) + namedFields.compactMap { $0.property } }

    /// The fields that it names outside its filter.
    ///
    /// Closures stand in for key paths here and above, since a key path of a generic type is built anew at each use.
    private var namedFields: [FieldName<Row>] {
        [measure, category, density?.field].compactMap { $0 } + sorts.map { $0.field } + facets.map { $0.field }
            + markerFields + clusterFields + (searchFields ?? [])
    }

    /// The columns of a layer that its search looks in.
    func searchedKeys(in schema: any SourceLayer) throws -> [ColumnKey] {
        try searchFields?.compactMap(schema.field).map { field in
            guard field.type != .text else { return field.key }
            throw AmbitError(
                .wrongType, about: field.name,
                "The field \(field.name.quoted) holds \(field.type.noun), so it cannot be searched; expected text.")
        } ?? schema.searchedKeys(namesOnly: false)
    }

    /// Throws if the viewport, a limit or a budget is out of range.
    package func checkNumbers() throws {
        func require(_ holds: Bool, _ message: @autoclosure () -> String) throws {
            if !holds { throw AmbitError(.invalidRequest, message()) }
        }
        if let viewport = viewport {
            let (box, zoom) = (viewport.bounds, viewport.zoom)
            try require(zoom >= 0 && zoom <= 30, "The zoom \(zoom.asText) is outside 0...30.")
            try require(
                box.isValid,
                "The box \([box.west, box.south, box.east, box.north].map(\.asText).joined(separator: ",")) is impossible; "
                    + "expected west, south, east, north, with south no greater than north.")
        }
        try require(
            min(limit, dotLimit, flaggedLimit) >= 0,
            "The limits on rows, dots and flagged fixes cannot be negative.")
        try require(
            markerBudget >= 0 && vertexBudget >= 100, "A frame needs a budget of at least 0 markers and 100 vertices.")
        try near?.check()
        for share in quantiles {
            try require(share >= 0 && share <= 1, "The quantile \(share.asText) is outside 0...1.")
        }
        if let size = density?.cellSize {
            try require(size >= 1 && size <= 256, "The density's cell size \(size.asText) is outside 1...256 points.")
        }
        let longest = [facets.count, quantiles.count, sorts.count, markerFields.count, clusterFields.count].max() ?? 0
        try require(
            longest <= 100,
            "The query has \(longest.grouped) facets, quantiles, sort keys or marker fields; the limit is 100 of each.")
    }

    /// Throws for a key path that cannot be sorted, measured or counted. With `stored`, it also throws for one that is
    /// not a stored property, which no column could hold.
    package func checkProperties(stored: Bool) throws {
        let named = namedFields.compactMap(\.property)
        if let property = properties.first(where: { stored && !$0.isStored }) {
            throw AmbitError(
                .unknownField, about: property.name,
                "A query cannot use \\\(Row.self).\(property.name); expected a stored property of \(Row.self), or of a value inside it, which it encodes unchanged."
            )
        }
        if let property = named.first(where: {
            $0.type == Data.self || $0.type == Coordinate.self || $0.type == Geometry.self
        }) {
            throw property.refusal("holds \(property.type), which cannot be sorted, measured or counted")
        }
        if let property = sorts.compactMap(\.field.property).first(where: { !$0.isSortable }) {
            throw property.refusal("cannot be sorted, since \(property.type) is not Comparable")
        }
    }
}

struct RowDecoding<Row>: Hashable, Sendable {
    let row: @Sendable (Record) throws -> Row

    static func == (one: RowDecoding, other: RowDecoding) -> Bool { true }
    func hash(into hasher: inout Hasher) {}
}

extension Query {
    /// Returns the query with its rows sorted by a property.
    public func sorted(by property: KeyPath<Row, some Any>, descending: Bool = false) -> Query {
        var query = self
        (query.sort, query.tieBreakers) = (Sort(FieldName(property), descending: descending), [])
        return query
    }

    /// Returns the query with a further property to break the ties of its order.
    public func then(by property: KeyPath<Row, some Any>, descending: Bool = false) -> Query {
        var query = self
        query.tieBreakers.append(Sort(FieldName(property), descending: descending))
        return query
    }

    /// Returns the query with a summary and a histogram of a property.
    public func measuring(_ property: KeyPath<Row, some Numeric>) -> Query { measuring(FieldName(property)) }

    /// Returns the query with a summary and a histogram of an optional property.
    public func measuring<Value: Numeric>(_ property: KeyPath<Row, Value?>) -> Query {
        measuring(FieldName(property))
    }

    private func measuring(_ field: FieldName<Row>) -> Query {
        var query = self
        query.measure = field
        return query
    }
}

extension Query where Row == Record {
    /// Creates a query for untyped records.
    public init(viewport: Viewport? = nil, layers: [String]? = nil, where filter: Filter<Record>? = nil) {
        self.init(viewport: viewport, layers: layers, filter: filter) { $0 }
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
    /// The field to sort by. Text sorts as `SortDescriptor` does by default: "apple" before "Zebra", "Bed 2" before
    /// "Bed 10".
    public var field: FieldName<Row>
    /// Whether the greatest value comes first.
    public var isDescending: Bool

    /// Creates an order.
    public init(_ field: FieldName<Row>, descending: Bool = false) {
        self.field = field
        isDescending = descending
    }
}

extension FieldName {
    /// Names the field that stores a property. A store refuses a computed property, since no field stores one.
    public init(_ property: KeyPath<Row, some Any>) {
        let stored = StoredProperty(property)
        self.init(name: stored.name, property: stored)
    }
}

extension Filter where Row == Record {
    /// Holds where a field is one of `values`, among which may be null. Unlike text to parse, a value needs no quoting.
    public init(_ field: FieldName<Record>, in values: some Sequence<FieldValue>) {
        self.init(field: field.name, among: Array(values))
    }
}

extension SourceLayer {
    func field(_ name: FieldName<some Any>?) -> IndexedField? {
        name.flatMap { name in name.property.map { field(storing: $0) } ?? field(named: name.name) }
    }
}
