import AmbitIndex

/// The answer to a ``Query``: all that a map, a chart and a list show, from one committed state of its source.
///
/// Counts are exact. A frame's size follows the screen, not the data.
public struct Frame<Row> {
    /// How many places are in view. Without a viewport, that includes places without a position.
    public internal(set) var count = 0
    /// How many fixes are in view, the flagged ones too.
    public internal(set) var fixCount = 0
    /// How many of them are flagged, and so left out of the lines.
    public internal(set) var flaggedCount = 0
    /// The flagged fixes in view. Of more than ``Query/flaggedLimit``, it has some from all over the view.
    public internal(set) var flaggedFixes: [FlaggedFix] = []
    /// How many shapes are in view, in whole or in part.
    public internal(set) var shapeCount = 0
    /// The zoom at which the frame is drawn: the one asked for, or less where the budget had to win.
    public internal(set) var zoom = 0.0
    /// Every place in view, alone or in a cluster.
    public internal(set) var markers: [PlaceMarker] = []
    /// Each place in view on its own, if there are no more than ``Query/dotLimit``. Dots have no names.
    public internal(set) var dots: [PlaceMarker] = []
    /// The parts of tracks that are in view.
    public internal(set) var lines: [TrackLine] = []
    /// The parts of shapes that are in view.
    public internal(set) var shapes: [VisibleShape] = []
    /// The figures of the measured field, or nil if the query has no measure.
    public internal(set) var summary: Summary?
    /// The spread of the measured field.
    public internal(set) var histogram: [HistogramBin] = []
    /// How many of the records in view have each value of ``Query/category``: the 1,000 commonest, commonest first.
    public internal(set) var categories: [CategoryCount] = []
    /// The answers to ``Query/facets``.
    public internal(set) var facets = Facets<Row>()
    /// The answer to ``Query/density``, or nil if the query asks for none.
    public internal(set) var density: DensityGrid?
    /// The first places and shapes in view. A query of tracks alone lists their fixes.
    public internal(set) var rows: [Row] = []
    /// Where ``LayerSource/page(_:after:)`` carries on from, or nil if `rows` has them all.
    public internal(set) var nextPage: PageCursor?
    /// Why each record that is left out of `rows` is not a `Row`, as when an outside writer has put text in a number.
    public internal(set) var unreadableRows: [AmbitError] = []
}

extension Frame {
    /// A frame with nothing in it, to stand in until the first has come.
    public static var empty: Frame { Frame() }
}

extension Frame: Equatable where Row: Equatable {}
extension Frame: Sendable where Row: Sendable {}

/// One place, or a cluster of places that are too close to draw apart.
public struct PlaceMarker: Hashable, Sendable, Identifiable {
    /// The place's id, or the cluster's. A cluster keeps its id while the map pans, and from launch to launch.
    public let id: String
    /// Where to draw it. Markers are at least 38 points apart.
    public let coordinate: Coordinate
    /// How many places it stands for. A cluster at the edge of the view counts those beyond it too.
    public let count: Int
    /// The place's name, unless this is a cluster.
    public let name: String?

    /// The place's value of each of ``Query/markerFields``, by its name. It is empty for a cluster.
    public internal(set) var fields: [String: FieldValue] = [:]
    /// The figures of its places for each of ``Query/clusterFields`` that holds numbers or times.
    public internal(set) var summaries: [String: Summary] = [:]
    /// The 20 commonest values among its places for each of the other ``Query/clusterFields``.
    public internal(set) var categories: [String: [CategoryCount]] = [:]

    /// The value itself, for a place of an array.
    var element: Record.Element?

    static let categoryLimit = 20

    /// Creates a marker, for a preview or a test.
    public init(id: String, coordinate: Coordinate, count: Int, name: String? = nil) {
        (self.id, self.coordinate, self.count, self.name) = (id, coordinate, count, name)
    }

    /// The place's id, unless this is a cluster.
    public var recordID: RecordID? { RecordID(id) }

    /// Returns a property of the place, such as its own id. It is nil for a cluster.
    ///
    /// A store's marker has those of ``Query/markerFields``. An array's has all, and `\Cafe.self` is the value itself.
    public func value<Row, Value>(of property: KeyPath<Row, Value>) -> Value? {
        if let row = element?.value as? Row { return row[keyPath: property] }
        return fields[FieldName(property).name].flatMap { StoredValue(cell: $0).value(as: Value.self) }
    }

    /// Returns the figures of its places for one of ``Query/clusterFields``.
    public func summary<Row>(of property: KeyPath<Row, some Any>) -> Summary? {
        summaries[FieldName(property).name]
    }
}

/// A part of a track. It never crosses 180°. A lone fix is a line with two equal ends.
public struct TrackLine: Hashable, Sendable {
    /// What is known of the way between a line's vertices.
    public enum Kind: String, Hashable, Sendable {
        /// It was recorded.
        case track
        /// There was a long silence between distant fixes. Draw it dashed.
        case gap
    }

    /// Whether it was recorded.
    public let kind: Kind
    /// Its vertices, within 2 points of the true line at the frame's zoom.
    public let coordinates: [Coordinate]
}

/// A fix that is kept, but left out of lines and distances.
public struct FlaggedFix: Hashable, Sendable, Identifiable {
    /// Why a fix is not believed. Later releases may add reasons.
    public struct Reason: Hashable, Sendable, CustomStringConvertible {
        /// The reason's name, as the HTTP API reports it.
        public let description: String

        /// Its tracker called it invalid, or someone has set its `ambit_flag`.
        public static let marked = Reason(description: "marked")
        /// It is at 0, 0.
        public static let zeroPosition = Reason(description: "zero_position")
        /// Its time is in 1970, before the year 68, or more than five years ahead.
        public static let wrongTime = Reason(description: "wrong_time")
        /// Its accuracy is worse than 200 metres.
        public static let poorAccuracy = Reason(description: "poor_accuracy")
        /// It jumps away from its line at a speed that cannot be believed.
        public static let spike = Reason(description: "spike")
    }

    /// The fix's id.
    public let id: RecordID
    /// Where it claims to be.
    public let coordinate: Coordinate
    /// Why it is not believed.
    public let reason: Reason
}

/// A shape as a view shows it.
public struct VisibleShape: Hashable, Sendable, Identifiable {
    /// The shape's id.
    public let id: RecordID
    /// The part in view, simplified and split at 180°. It is empty if the shape is a ``dot``.
    public let geometry: Geometry
    /// Where the shape is, if it is too small to draw.
    public let dot: Coordinate?
    /// How many shapes this stands for. It is more than one only where dots coincide.
    public let count: Int
}

/// The figures of one field over the records in view that have a value for it.
public struct Summary: Hashable, Sendable {
    /// How many values there are.
    public let count: Int
    /// Their sum.
    public let sum: Double
    /// The least, or nil if there are none.
    public let minimum: Double?
    /// The greatest, or nil if there are none.
    public let maximum: Double?

    /// The value at each of ``Query/quantiles``, unless there are no values.
    public internal(set) var quantiles: [Double: Double] = [:]

    /// Their average, or nil if there are none.
    public var mean: Double? { count == 0 ? nil : sum / Double(count) }

    /// The middle value, if ``Query/quantiles`` has 0.5.
    public var median: Double? { quantiles[0.5] }

    init(_ numbers: NumberSummary) {
        (count, sum) = (numbers.count, numbers.sum.value)
        (minimum, maximum) = numbers.count == 0 ? (nil, nil) : (numbers.minimum, numbers.maximum)
    }
}

/// One bar of a histogram.
public struct HistogramBin: Hashable, Sendable, Identifiable {
    /// An end of a histogram.
    public enum End: String, Hashable, Sendable {
        /// That of the least values.
        case low
        /// That of the greatest.
        case high
    }

    /// The least value that the bin holds.
    public let low: Double
    /// The least value that is too great for it.
    public let high: Double
    /// How many values it holds.
    public let count: Int

    /// Set if the bin takes all the outliers at one end. Its edge there is only a round number beyond the last of them,
    /// so draw it no wider than its neighbour.
    public let openEnd: End?

    /// Creates a bin, for a preview or a test.
    public init(low: Double, high: Double, count: Int, openEnd: End? = nil) {
        (self.low, self.high, self.count, self.openEnd) = (low, high, count, openEnd)
    }

    /// The bin's lower edge.
    public var id: Double { low }
}

/// One value of a field, and how many records have it.
public struct CategoryCount: Hashable, Sendable, Identifiable {
    /// The value, which is null for the records that have none.
    public let value: FieldValue
    /// How many records have it.
    public let count: Int

    /// The most values that a frame lists for one field.
    package static let limit = 1000

    /// The value.
    public var id: FieldValue { value }
}

extension Frame where Row == Record {
    package func decoded<Typed>(for query: Query<Typed>) -> Frame<Typed> {
        let page = Page(rows: rows, nextPage: nextPage, unreadableRows: []).decoded(for: query)
        return Frame<Typed>(
            count: count, fixCount: fixCount, flaggedCount: flaggedCount, flaggedFixes: flaggedFixes,
            shapeCount: shapeCount, zoom: zoom, markers: markers, dots: dots,
            lines: lines, shapes: shapes,
            summary: summary, histogram: histogram, categories: categories, facets: Facets(all: facets.all),
            density: density, rows: page.rows, nextPage: page.nextPage,
            unreadableRows: page.unreadableRows)
    }
}

extension [HistogramBin] {
    /// The bins as a chart with a linear axis draws them: each open one as wide as its neighbour.
    package var withOpenEndsShortened: [HistogramBin] {
        indices.map { position in
            let bin = self[position]
            guard let end = bin.openEnd, case let next = position + (end == .low ? 1 : -1), indices.contains(next)
            else { return bin }
            let width = self[next].high - self[next].low
            return HistogramBin(
                low: end == .low ? bin.high - width : bin.low, high: end == .low ? bin.high : bin.low + width,
                count: bin.count,
                openEnd: end)
        }
    }
}
