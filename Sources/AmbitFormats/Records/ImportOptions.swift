import AmbitStore
import AmbitSupport
import Foundation

/// Choices for an import. Ambit works each one out from the data unless it is set.
public struct ImportOptions: Hashable, Sendable {
    /// What a file's points are.
    public enum TableKind: String, Sendable, Codable, CaseIterable {
        /// Places, each with its own marker.
        case places
        /// The fixes of a track, joined into a line.
        case track
        /// Records that need no position, such as a price list.
        case table
    }

    /// The layer to import into. By default it is named after the file.
    public var layer: String?
    /// What the file's rows or points are. By default, timed rows that look like a logger's are a track.
    public var tableKind: TableKind?
    /// The fields that together identify a record, so that a later import updates it.
    ///
    /// By default it is a field such as `id` whose values are all distinct, or else the record's whole content.
    public var keyFields: [String] = []
    /// The column of a table that holds its latitudes. It may be the same as ``longitudeField``, if one holds both.
    public var latitudeField: String?
    /// The column of a table that holds its longitudes.
    public var longitudeField: String?
    /// The coordinate system of a table's or GeoJSON's numbers, such as `EPSG:3857`, whatever the file itself says.
    ///
    /// The library knows WGS 84 and Web Mercator. The `ambit` command knows all that PROJ does.
    public var coordinateSystem: String?
    /// Whether a table or GeoJSON has its latitudes where its longitudes should be.
    public var swapsAxes = false
    /// How to read a date such as 03/09/2024, if no date in its column settles it.
    public var dateOrder: DateOrder?
    /// The field that holds the records' time, or two that hold its date and its time of day. Empty for no time.
    public var timeFields: [String]?
    /// The zone of times that name none: a name such as `Europe/Oslo`, an offset such as `+09:00`, or a field of either.
    ///
    /// With no zone, such a time stays on the day and at the clock that were written. An empty name says so too.
    public var zone: String?
    /// The field that says which vehicle, animal or device a fix is of. Each gets its own line. Empty for none.
    public var moverField: String?
    /// The fields to read as numbers, even if some of their values are not. Those count as no value.
    public var numberFields: [String] = []
    /// The encoding of text files that have no byte-order mark, such as `windows-1250` or `shift_jis`.
    public var encoding: String?
    /// Whom to credit for the data. The map shows it.
    public var credit: String?

    /// The token that a URL needs. Like one in the URL itself, it is never stored or shown.
    public var token: String?
    /// How many seconds a server may stay silent before a request is tried again. The default is 30.
    public var timeout: TimeInterval = 30

    /// Whether the token is a `user:password`, because the source was first imported with one.
    var tokenIsPassword = false
    /// Whether an ambiguous choice of columns is an error. A preview and a refresh take the best candidate instead.
    var stopsAtDoubt = true

    /// Creates options that leave every choice to Ambit, but perhaps the layer's name.
    public init(layer: String? = nil) { self.layer = layer }

    /// Applies the user's answer to one of a preview's choices. An empty list means that no column has that meaning.
    package mutating func choose(_ columns: [String], as subject: ColumnChoice.Subject) {
        switch subject {
        case .position:
            (latitudeField, longitudeField) = (columns.first, columns.last)
            if columns.isEmpty { tableKind = .table }
        case .time: timeFields = columns
        case .zone: zone = columns.first ?? ""
        case .mover: moverField = columns.first ?? ""
        }
    }

    var positionFields: (latitude: String, longitude: String)? {
        latitudeField.flatMap { latitude in longitudeField.map { (latitude, $0) } }
    }
}

/// Which columns of a table were taken to say one thing about its records, and which others could.
public struct ColumnChoice: Hashable, Sendable {
    /// What the columns say.
    public enum Subject: String, Sendable, CaseIterable {
        /// Where a record is.
        case position
        /// When it is.
        case time
        /// The zone of its time.
        case zone
        /// The vehicle, animal or device that a fix is of.
        case mover
    }

    /// What the columns say.
    public let subject: Subject
    /// The columns that were chosen, if any were.
    public let columns: [String]
    /// Every choice that was considered, the best first.
    public let candidates: [[String]]
    /// The candidates that are about as good as the chosen one and would give other records.
    let rivals: [[String]]

    /// Whether the choice is not clearly the best.
    package var isDoubtful: Bool { !rivals.isEmpty }

    /// Names the candidates by the flags that choose them.
    var doubt: String {
        let flags = ([columns] + rivals).prefix(6).map { names in
            subject == .position
                ? "--latitude \(names[0].quoted) --longitude \(names[names.count - 1].quoted)"
                : names.map { "--\(subject.rawValue) \($0.quoted)" }.joined(separator: " ")
        }
        return "more than one choice of columns could give the \(subject.rawValue). Say which with "
            + flags.joined(separator: ", or ") + "."
    }
}

/// The candidate columns for one subject, such as the position, ranked by how well their names and values fit.
struct CandidateRanking<Value> {
    struct Candidate {
        let value: Value
        let columns: [String]
        var score: Double
    }

    /// How far ahead of the others a candidate must be, to be clearly the best.
    static var margin: Double { 0.75 }

    let candidates: [Candidate]
    let best: Value?
    let choice: ColumnChoice

    /// - Parameters:
    ///   - subject: What is to be read.
    ///   - found: The candidates. Of two with one score, the first wins.
    ///   - chosen: The columns that the user has named, which win. If it is empty, none does.
    ///   - differ: Whether two readings give different records. If not, either will do.
    init(_ subject: ColumnChoice.Subject, _ found: [Candidate], chosen: [String]?, differ: (Value, Value) -> Bool) {
        let sorted = found.sorted { $0.score > $1.score }
        let winner = sorted.first { chosen == nil || $0.columns == chosen }
        let rivals = sorted.dropFirst().prefix(8).filter { other in
            guard chosen == nil, let winner else { return false }
            return winner.score - other.score < Self.margin && differ(winner.value, other.value)
        }
        (candidates, best) = (sorted, winner?.value)
        choice = ColumnChoice(
            subject: subject, columns: winner?.columns ?? [], candidates: sorted.map(\.columns).uniqued(),
            rivals: rivals.map(\.columns))
    }
}
