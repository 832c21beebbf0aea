import Foundation

/// Where some of a layer's records came from, and all that it takes to read them again.
package struct SourceDescriptor: Hashable, Sendable {
    /// The path or URL that the user gave, without any secret. Nil if it cannot be read again, as with a pipe.
    package var origin: String?
    /// The one file, table or service layer within it.
    package var location: String
    /// Which of the file's records these are, such as its fixes or its visits.
    package var part: String
    package var format: String
    package var credit: String?
    /// The import's options, as JSON.
    package var options: String
    /// Differs once the origin has changed. Nil if that cannot be told without reading it.
    package var fingerprint: String?

    /// The fingerprint of a download that lacked records, which is therefore worth trying again.
    package static let partial = "partial"

    package init(
        origin: String?, location: String, part: String, format: String, credit: String?, options: String,
        fingerprint: String?
    ) {
        (self.origin, self.location, self.part, self.format) = (origin, location, part, format)
        (self.credit, self.options, self.fingerprint) = (credit, options, fingerprint)
    }

    /// Whether two different files may have this location: a pipe's, a dropped file's, or an address from which the
    /// value of a parameter has been left out.
    var isAmbiguous: Bool { origin.map { $0.contains("=&") || $0.hasSuffix("=") } ?? true }

    /// The same source with its origin and its location spelt another way.
    func mappingPaths(_ transform: (String) -> String) -> SourceDescriptor {
        var mapped = self
        (mapped.origin, mapped.location) = (origin.map(transform), transform(location))
        return mapped
    }

    /// Records that it has just been read into these columns. Returns its number, and the columns that it filled before.
    func save(inLayer layer: Int, filling columns: [String], _ connection: Connection) throws -> (
        id: Int64, earlierColumns: [String]
    ) {
        let earlier = try connection.texts(
            "SELECT value FROM ambit_sources, json_each(columns) WHERE layer = ? AND location = ?", FieldValue(layer),
            .text(location)
        )
        let id = try connection.integer(
            """
            INSERT INTO ambit_sources (layer, origin, location, part, format, credit, options, columns, fingerprint, imported_at)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, unixepoch())
            ON CONFLICT DO UPDATE SET origin = excluded.origin, part = excluded.part, format = excluded.format,
                credit = coalesce(excluded.credit, credit), options = excluded.options, columns = excluded.columns,
                fingerprint = excluded.fingerprint, imported_at = excluded.imported_at
            RETURNING id
            """, FieldValue(layer), FieldValue(origin), .text(location), .text(part), .text(format), FieldValue(credit),
            .text(options), .text(String(decoding: try JSONEncoder().encode(columns), as: UTF8.self)),
            FieldValue(fingerprint))
        return (id ?? 0, earlier)
    }
}

/// A source that a layer has been imported from.
package struct RecordedSource: Hashable, Sendable {
    /// The `ambit_source` of a row that its source no longer has, but that stays as history.
    static let none: Int64 = 0

    let id: Int64
    let layerID: Int
    package let layer: String
    package let descriptor: SourceDescriptor
    package let importedAt: Date
}

/// The span and order of the times that a source had for one layer. They decide whether missing records are history.
final class SourceCoverage {
    /// Whether any of its records was there already.
    var overlaps = false

    private let isTrack: Bool
    private let isNamed: Bool
    private var times: ClosedRange<Double>?
    /// Whether each time has been later than all before it, and whether each has been earlier.
    private var order = (rises: true, falls: true)

    init(isTrack: Bool, isNamed: Bool) { (self.isTrack, self.isNamed) = (isTrack, isNamed) }

    /// Whether the source is a log, whose old records are history: it has fixes, or nameless rows in order of time.
    var isLog: Bool { times != nil && (isTrack || !isNamed && (order.rises || order.falls)) }

    func add(time value: FieldValue) {
        guard isTrack || !isNamed,
            let time = value.double ?? value.asStored.string.flatMap({ Timestamp(iso: $0)?.seconds })
        else { return }
        if let times { order = (order.rises && time > times.upperBound, order.falls && time < times.lowerBound) }
        times = min(time, times?.lowerBound ?? time)...max(time, times?.upperBound ?? time)
    }

    /// Whether a record that the source lacks has merely dropped out of it, as when a log is rotated or starts again.
    func hasAgedOut(from time: Double?) -> Bool {
        guard isLog, let time, let times else { return false }
        return overlaps ? isTrack && time < times.lowerBound : !times.contains(time)
    }
}

extension StoreSnapshot {
    /// The sources of the layers that exist, in the order of their first import.
    package func sources() throws -> [RecordedSource] {
        try connection.all(
            """
            SELECT id, layer, origin, location, part, format, credit, options, fingerprint, imported_at
            FROM ambit_sources ORDER BY id
            """
        ) { row in
            catalogue.layer(id: Int(row.integer(1))).map { schema in
                let descriptor = SourceDescriptor(
                    origin: row.text(2), location: row.text(3) ?? "", part: row.text(4) ?? "",
                    format: row.text(5) ?? "", credit: row.text(6), options: row.text(7) ?? "",
                    fingerprint: row.text(8)
                ).mappingPaths(loader.options.appFolders.expanding)
                return RecordedSource(
                    id: row.integer(0), layerID: schema.id, layer: schema.name, descriptor: descriptor,
                    importedAt: Date(timeIntervalSince1970: Double(row.integer(9))))
            }
        }.compactMap { $0 }
    }
}
