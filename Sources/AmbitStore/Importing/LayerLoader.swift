import AmbitSupport
import Foundation

/// Writes one source's records into one layer, while the layer's triggers are suspended.
package final class LayerLoader {
    /// What became of the records.
    package struct Counts {
        package var added = 0
        /// How many of the added ones have no position.
        package var unplaced = 0
        package var updated = 0
        /// How many of the updated ones had come from another source.
        package var takenOver = 0
        package var unchanged = 0
        /// Records that were not added because someone has deleted them here.
        package var deleted = 0
        package var repeatedIDs = 0
    }

    package var name: String { table.schema.name }
    /// Whether the layer has had records, with which these must be compared.
    package var hasEarlierRecords: Bool { merger != nil }
    /// The type of the column that each of the plan's fields goes into, which an earlier import may have decided.
    package let fieldTypes: [FieldType]

    /// The fields that had to become text to take this source's values.
    package internal(set) var retyped: [String] = []

    let coverage: SourceCoverage

    private let connection: Connection
    private let table: LayerTable
    private let source: Int64
    private let revision: RevisionWriter
    /// The columns that each row's values go into. The key and the source follow them.
    private let columns: [String]
    /// The plan's fields that are among them, in order.
    private let storedFields: [Int]
    /// Nil for an empty layer, which has no rows to compare with. Its key index is built after the inserts, which is
    /// quicker.
    private let merger: RowMerger?
    /// The place of the records' time among the columns.
    private let timeColumn: Int?
    private let lastOldID: Int64
    private let inserts: SideQueue
    @exclusivity(unchecked) private var keys = KeyCounter()
    @exclusivity(unchecked) private var counts = Counts()
    private var lastRecording: (key: UInt64, id: Int64)?
    /// The values for the next multi-row insert. Once there are enough, they move to `batches`.
    @exclusivity(unchecked) private var pending: [FieldValue] = []
    private var batches: [[FieldValue]] = []
    private let rowsPerInsert: Int
    private let insert: Statement
    private let insertOne: Statement
    /// The bytes of text and blobs in `pending` and `batches`.
    @exclusivity(unchecked) private var bufferedSize = 0
    /// Buffered rows are written once they hold this many bytes of text and blobs, however few they are.
    private static let bufferLimit = 2 << 20
    /// Skipped records that are still to be written.
    private var skipped: [[FieldValue]] = []
    private var skippedSize = 0
    private var skippedKeys = KeyCounter()
    private var format1Keys = KeyCounter()

    /// Takes the name of the column for each of the plan's fields, and of those that the source no longer fills.
    init(
        _ table: LayerTable, plan: LayerPlan, fieldColumns: [String], withdrawnColumns: [String], isFresh: Bool,
        source: RowMerger.Source, seen: SeenRows, revision: RevisionWriter, inserts: SideQueue,
        on connection: Connection
    ) throws {
        (self.revision, self.inserts) = (revision, inserts)
        let schema = table.schema
        (self.table, self.source, self.connection) = (table, source.id, connection)
        fieldTypes = fieldColumns.map { name in schema.column(named: name)?.type ?? .text
        }
        let placing: [String] =
            switch schema.kind {
            case .places: ["latitude", "longitude", "ambit_bad_position"]
            case .track: ["latitude", "longitude", "ambit_recording"]
            case .shapes: ["geometry"]
            }
        storedFields = fieldColumns.indices.filter { !placing.contains(fieldColumns[$0]) }
        let withdrawn = withdrawnColumns.filter { !placing.contains($0) }
        columns = placing + ["ambit_utc_offset"] + storedFields.map { fieldColumns[$0] } + withdrawn
        lastOldID = try connection.integer("SELECT max(_rowid_) FROM \(schema.table)") ?? 0
        if isFresh { try table.dropKeyIndex() } else { try table.schema.createKeyIndex(connection) }
        rowsPerInsert = max(1, min(64, 30_000 / (columns.count + 2)))
        insert = try connection.statement(Self.insert(rows: rowsPerInsert, columns: columns, into: schema))
        insertOne = try connection.statement(Self.insert(rows: 1, columns: columns, into: schema))
        timeColumn = schema.columns(playing: .time).map(\.name).compactMap(columns.firstIndex).first
        let isNamed = schema.columns(playing: .name).contains { fieldColumns.contains($0.name) }
        coverage = SourceCoverage(isTrack: schema.kind == .track, isNamed: isNamed)
        let rows = try ImportedRows(
            schema, columns: columns, hasPositions: plan.hasPositions, revision: revision, on: connection)
        merger = try isFresh ? nil : RowMerger(rows, source: source, seen: seen, lastOldRow: lastOldID)
    }

    package func add(_ record: IncomingRecord) throws {
        let start = pending.count
        var key = keys.distinct(record.key)
        if let merger, let earlier = record.format1Key {
            let earlierKey = format1Keys.distinct(earlier)
            if try merger.hasOrHad(earlierKey) { key = earlierKey }
        }
        // Deleted fixes are skipped before their recording is stored, so that an erased recording's name does not come
        // back.
        if let merger, let recording = record.recording, recording.key != lastRecording?.key,
            case .content = record.key,
            try merger.skipsDeleted(key)
        {
            return
        }
        if let geometry = record.geometry {
            pending.append(.data(geometry.wellKnownBinary))
        } else {
            pending.append(record.coordinate.map { .number($0.latitude) } ?? .null)
            pending.append(record.coordinate.map { .number($0.longitude) } ?? .null)
            pending.append(try record.recording.map { .integer(try id(of: $0)) } ?? FieldValue(record.badPosition))
        }
        pending.append(FieldValue(record.utcOffset))
        for field in storedFields { pending.append(record.values[field]) }
        while pending.count < start + columns.count { pending.append(.null) }
        guard let merger else { return try finishRow(key: key) }
        if let timeColumn { coverage.add(time: pending[start + timeColumn]) }
        guard let newKey = try merger.merge(pending[start...], key: key, own: record.key) else {
            return pending.removeLast(columns.count)
        }
        try finishRow(key: newKey)
    }

    /// Keeps a record that cannot go into the layer, unless it has been kept before.
    package func skip(_ record: SkippedRecord, time: Double?) throws {
        skipped.append([
            FieldValue(table.schema.id), skippedKeys.distinct(.content(StableHash(record.content).value)),
            .text(record.source), .text(record.place), .text(record.reason), time.map(FieldValue.number) ?? .null,
            .text(record.content),
        ])
        skippedSize += record.content.utf8.count
        if skipped.count == 1000 || skippedSize > Self.bufferLimit { try writeSkipped() }
    }

    private func writeSkipped() throws {
        try inserts.finish()
        let erased = ErasedKeys(layer: table.schema.id, connection: connection)
        for values in skipped where try !erased.contains(values[1]) {
            try connection.statement("INSERT OR IGNORE INTO ambit_skipped VALUES (?, ?, ?, ?, ?, ?, ?)").run(values)
        }
        (skipped, skippedSize) = ([], 0)
    }

    /// Makes a new row of the last values in `pending`.
    private func finishRow(key: FieldValue) throws {
        if case .null = pending[pending.count - columns.count] { counts.unplaced += 1 }
        for index in pending.count - columns.count..<pending.count { bufferedSize += pending[index].payloadSize }
        pending.append(key)
        pending.append(.integer(source))
        counts.added += 1
        if pending.count == rowsPerInsert * (columns.count + 2) {
            batches.append(pending)
            pending = []
            pending.reserveCapacity(rowsPerInsert * (columns.count + 2))
        }
        if bufferedSize > Self.bufferLimit || batches.count == (merger == nil ? 32 : 1) { try flush() }
    }

    /// Inserts all the buffered rows, on a second core if the layer was empty.
    private func flush() throws {
        let work = { [batches, pending, insert, insertOne, width = columns.count + 2] in
            try batches.forEach(insert.run)
            for start in stride(from: 0, to: pending.count, by: width) {
                try insertOne.run(Array(pending[start..<start + width]))
            }
        }
        (batches, bufferedSize) = ([], 0)
        if !pending.isEmpty { pending = [] }
        // A merge looks up each record on the same connection, so it could not run beside the inserts.
        if merger == nil { try inserts.add(work) } else { try work() }
    }

    /// Writes what is left. No record may be added afterwards.
    package func finish() throws -> Counts {
        try writeSkipped()
        try merger?.finish(isLog: coverage.isLog) { values, key in
            pending += values
            try finishRow(key: key)
        }
        try flush()
        try inserts.finish()
        if let known = merger?.counts {
            (counts.updated, counts.takenOver) = (known.updated, known.takenOver)
            (counts.unchanged, counts.deleted) = (known.unchanged, known.deleted)
            coverage.overlaps = known.updated + known.unchanged > 0
        }
        if let source = merger?.source, !source.isNew, !source.adoptsRecords { try detachHistory() }
        let range = try connection.statement(
            "SELECT (SELECT min(_rowid_) FROM \(table.schema.table) WHERE _rowid_ > ?), max(_rowid_) FROM \(table.schema.table)"
        ).first([.integer(lastOldID)]) { $0.isNull(0) ? nil : $0.integer(0)...$0.integer(1) }
        if case let range?? = range { revision.recordAddition(range, to: table.schema.id) }
        counts.repeatedIDs = keys.repeatedIDs
        (keys, skippedKeys, format1Keys) = (KeyCounter(), KeyCounter(), KeyCounter())
        try table.schema.createKeyIndex(connection)
        // Past a point, building the index anew is quicker than patching it.
        if merger == nil || counts.added + counts.updated > max(1000, min(200_000, Int(lastOldID / 4))) {
            try SavedIndex.discard(layer: table.schema.id, connection)
        } else {
            try connection.run(
                "INSERT INTO ambit_log (layer, record, existed) SELECT ?, _rowid_, 0 FROM \(table.schema.table) WHERE _rowid_ > ?",
                FieldValue(table.schema.id), .integer(lastOldID))
        }
        return counts
    }

    /// If the source is a log that has started again, detaches its earlier records, as a refresh does. Otherwise a
    /// later refresh would find the log unchanged, and remove them as withdrawn.
    private func detachHistory() throws {
        guard coverage.isLog, !coverage.overlaps else { return }
        let schema = table.schema
        let history = try connection.all(
            "SELECT _rowid_, \(schema.sql(.time)) FROM \(schema.table) WHERE ambit_source = ? AND _rowid_ <= ?",
            .integer(source), .integer(lastOldID)
        ) { coverage.hasAgedOut(from: $0.seconds(1)) ? $0.integer(0) : nil }
        try schema.detachFromSource(history.compactMap { $0 }, connection)
    }

    private static func insert(rows: Int, columns: [String], into schema: LayerSchema) -> String {
        schema.sqlToInsert(rows: rows, into: columns + ["ambit_key", "ambit_source"])
    }

    private func id(of recording: Recording) throws -> Int64 {
        if let lastRecording, lastRecording.key == recording.key { return lastRecording.id }
        try inserts.finish()
        let (layer, key) = (FieldValue(table.schema.id), FieldValue.integer(Int64(bitPattern: recording.key)))
        let track = FieldValue.integer(Int64(bitPattern: recording.track))
        var id = try connection.integer("SELECT id FROM ambit_recordings WHERE layer = ? AND key = ?", layer, key)
        if let id {
            try connection.run(
                "UPDATE ambit_recordings SET track = ? WHERE id = ? AND track ISNULL", track, .integer(id))
            try connection.run(
                "UPDATE ambit_recordings SET sport = ?1 WHERE id = ?2 AND sport ISNULL AND ?1 NOTNULL",
                FieldValue(recording.sport), .integer(id))
        } else {
            try connection.run(
                "INSERT INTO ambit_recordings (layer, key, name, track, sport) VALUES (?, ?, ?, ?, ?)", layer, key,
                FieldValue(recording.name), track, FieldValue(recording.sport))
            id = connection.lastInsertedID
        }
        lastRecording = (recording.key, id ?? 0)
        return id ?? 0
    }
}
