import AmbitCZlib
import AmbitIndex
import AmbitSupport
import AmbitTracks
import Foundation

/// One layer's index as the file holds it. It is derived from the rows, and may be thrown away at any time.
struct SavedIndex {
    /// Changes whenever the saved blocks do, which also empties the layer's log.
    let generation: Int64
    /// The fields that every block carries, or nil if the blocks do not match the table or this version of Ambit.
    let fields: [ColumnKey]?

    /// The last version of the file's schema at which the table is known not to have been dropped and made again.
    let schemaVersion: Int64?

    /// Whether ``fields`` is nil only because Ambit or the table has changed since the blocks were saved.
    let isOutdated: Bool

    /// Raise it whenever blocks are laid out or encoded differently.
    private static let version = 10
    /// The signature that invalidates an index whose table may have been replaced.
    private static let invalidSignature = "void"
    /// Replacing a layer's table unnoticed takes at least five changes of the schema: a drop, and the creation of four
    /// triggers.
    private static let changesToReplaceTable: Int64 = 5

    init(of schema: LayerSchema, _ connection: Connection) throws {
        let row = try connection.statement(
            "SELECT generation, signature, schema_version FROM ambit_indexes WHERE layer = ?"
        )
        .first([FieldValue(schema.id)]) {
            (generation: $0.integer(0), signature: $0.text(1) ?? "", schemaVersion: $0.integer(2))
        }
        (generation, schemaVersion) = (row?.generation ?? 0, row?.schemaVersion)
        let keys = (row?.signature ?? "").prefix { $0 != "\n" }.split(separator: " ").compactMap { Int16($0) }
            .map { ColumnKey(rawValue: Int($0)) }
        fields = schema.logsChanges && row?.signature == Self.signature(of: keys, in: schema) ? keys : nil
        isOutdated =
            fields == nil
            && row.map { $0.signature == Self.invalidSignature || $0.signature.contains("\nversion ") } == true
    }

    /// Whether the schema has changed too little between two of its versions for a table to have been dropped and made
    /// again with its triggers. Nothing else would show that: the drop fires no trigger, and `VACUUM` moves tables too.
    static func rulesOutReplacement(from earlier: Int64?, to later: Int64?) -> Bool {
        guard let earlier, let later else { return false }
        return (0..<changesToReplaceTable).contains(later &- earlier)
    }

    static func columnID(_ key: ColumnKey, ofBlock id: Int64) -> Int64 { id &* 4096 &+ Int64(key.rawValue) }

    /// The saved blocks. Those among `known` are used again, and so keep their place in the cache.
    static func blocks(of schema: LayerSchema, reusing known: [Block], _ connection: Connection) throws -> [Block] {
        let byID = Dictionary(known.compactMap { block in block.savedID.map { ($0, block) } }) { first, _ in first }
        return try connection.all("SELECT id, header FROM ambit_blocks WHERE layer = ?", FieldValue(schema.id)) { row in
            try byID[row.integer(0)] ?? row.decodeChecksummed(1) { try Block(id: row.integer(0), from: &$0) }
        }
    }

    static func save(_ block: EncodedBlock, layer: Int, _ connection: Connection) throws {
        try connection.run(
            "INSERT INTO ambit_blocks (layer, header) VALUES (?, ?)", FieldValue(layer),
            FieldValue(checksumming: block.header))
        let id = connection.lastInsertedID
        for (key, bytes) in block.columns { try save(bytes, as: key, ofBlock: id, connection) }
    }

    static func save(_ bytes: [UInt8], as key: ColumnKey, ofBlock id: Int64, _ connection: Connection) throws {
        try connection.run(
            "REPLACE INTO ambit_block_columns VALUES (?, ?)", .integer(columnID(key, ofBlock: id)),
            FieldValue(checksumming: bytes))
    }

    /// Deletes the layer's index and log, but for the blocks in `kept`.
    static func discard(layer: Int, keeping kept: Set<Int64> = [], _ connection: Connection) throws {
        let ids = try connection.integers("SELECT id FROM ambit_blocks WHERE layer = ?", FieldValue(layer))
        for id in ids where !kept.contains(id) {
            try connection.run("DELETE FROM ambit_blocks WHERE id = ?", .integer(id))
            try connection.run(
                "DELETE FROM ambit_block_columns WHERE id BETWEEN ?1 AND ?1 + 4095",
                .integer(columnID(.id, ofBlock: id)))
        }
        if kept.isEmpty { try discardRanges(layer: layer, connection) }
        try connection.run("DELETE FROM ambit_indexes WHERE layer = ?", FieldValue(layer))
        try connection.run("DELETE FROM ambit_log WHERE layer = ?", FieldValue(layer))
    }

    /// Writes the row in `ambit_indexes` which says that the layer's saved blocks are complete and current.
    static func markComplete(_ schema: LayerSchema, fields: [ColumnKey], _ connection: Connection) throws {
        try schema.startCopying(fields, connection)
        try connection.run(
            "INSERT INTO ambit_indexes SELECT ?, ?, ?, schema_version FROM pragma_schema_version",
            FieldValue(schema.id), .integer(.random(in: 1 ... .max)),
            .text(signature(of: fields, in: schema)))
    }

    /// Runs one of Ambit's own writes, and advances each saved index's `schema_version` by the schema changes that it
    /// makes. So only other programs' changes count towards ``changesToReplaceTable``.
    static func trackingSchemaChanges<Output>(_ connection: Connection, for body: () throws -> Output) throws -> Output
    {
        let before = try connection.integer("PRAGMA schema_version") ?? 0
        // Indexes are invalidated first, since afterwards other programs' changes cannot be told from Ambit's. During a
        // repair, `ambit_indexes` may be missing.
        if try connection.exists("SELECT 1 FROM pragma_table_info('ambit_indexes')") {
            try connection.run(
                "UPDATE ambit_indexes SET signature = ?1 WHERE signature != ?1 AND ?2 - schema_version NOT BETWEEN 0 AND ?3",
                .text(invalidSignature), .integer(before), .integer(changesToReplaceTable - 1))
        }
        let output = try body()
        if let after = try connection.integer("PRAGMA schema_version"), after != before {
            try connection.run(
                "UPDATE ambit_indexes SET schema_version = min(?1, schema_version + ?1 - ?2)", .integer(after),
                .integer(before))
        }
        return output
    }

    /// The fields worth saving with every block: the time, and the first few numbers, categories and other short texts.
    static func chooseFields(of schema: LayerSchema, _ connection: Connection) throws -> [ColumnKey] {
        guard schema.kind != .track else { return [.time] }
        let builtIn = Set(schema.kind.builtInFields.map(\.name))
        let ends = try ["min", "max"].map { try connection.integer("SELECT \($0)(_rowid_) FROM \(schema.table)") ?? 0 }
        let step = ends[1] / 8 - ends[0] / 8 + 2
        /// A query for up to 2,000 of a field's values, from all over the table.
        func sample(_ key: ColumnKey) -> String {
            (0..<8).map { part in
                "SELECT * FROM (SELECT \(schema.source(of: key)?.sql ?? "NULL") AS value FROM \(schema.table) "
                    + "WHERE _rowid_ >= \(ends[0]) + \(part) * \(step) AND _rowid_ < \(ends[0]) + \(part + 1) * \(step) LIMIT 250)"
            }.joined(separator: " UNION ALL ")
        }
        var (numbers, categories): ([ColumnKey], [ColumnKey]) = ([], [])
        for position in schema.valueColumns {
            let column = schema.columns[position]
            guard !builtIn.contains(column.name), column.role == nil, !schema.keyFields.contains(column.fieldName)
            else { continue }
            if column.type != .text {
                if numbers.count < 12 { numbers.append(.field(position)) }
            } else if categories.count < 4 {
                let sample = sample(.field(position))
                // The lengths come first, since counting distinct values copies each of them.
                let isShort = try !connection.exists("SELECT 1 FROM (\(sample)) WHERE length(value) >= 100")
                let sql = "SELECT count(DISTINCT value) BETWEEN 1 AND 300 FROM (\(sample))"
                if isShort, try connection.integer(sql) == 1 { categories.append(.field(position)) }
            }
        }
        var texts: [ColumnKey] = []
        for position in schema.valueColumns where schema.columns[position].type == .text && texts.count < 4 {
            guard case let key = schema.key(ofColumn: position), key != .time, !categories.contains(key) else {
                continue
            }
            if try connection.integer("SELECT avg(length(value)) >= 100 FROM (\(sample(key)))") != 1 {
                texts.append(key)
            }
        }
        return [.time] + numbers + categories + texts
    }

    /// Everything that the blocks' contents depend on besides the rows. Its first line lists the fields.
    private static func signature(of fields: [ColumnKey], in schema: LayerSchema) -> String {
        let sources = fields.map { key in schema.source(of: key).map { "\($0.type) \($0.sql)" } ?? "missing" }
        let head = [fields.map { String($0.rawValue) }.joined(separator: " "), "version \(version) of \(schema.kind)"]
        let line =
            (["geometry", "device", "ambit_recording"]
            + (schema.kind == .track ? ["accuracy", "ambit_utc_offset", "ambit_flag"] : [])).map { schema.sql($0) }
            .joined(separator: " ")
        return (head + sources + [line, "\(schema.unstableRowIDsVersion ?? 0)"]).joined(separator: "\n")
    }
}

// MARK: The parts of a track that are drawn in advance

extension SavedIndex {
    static func tileID(_ number: Int, ofRange id: Int64) -> Int64 { id << 24 &+ Int64(number) }

    /// Those among `known` are used again, and so keep their place in the cache.
    static func ranges(of schema: LayerSchema, reusing known: [RenderedRange], _ connection: Connection) throws
        -> [RenderedRange]
    {
        guard schema.kind == .track else { return [] }
        return try connection.all("SELECT id, header FROM ambit_chapters WHERE layer = ?", FieldValue(schema.id)) {
            row in
            try known.first { $0.id == row.integer(0) }
                ?? row.decodeChecksummed(1) { try RenderedRange(id: row.integer(0), from: &$0) }
        }
    }

    /// Deletes the ranges that no longer match the blocks of `index`, and draws the ones that it lacks.
    static func renewRanges(
        in index: LayerIndex, of schema: LayerSchema, _ connection: Connection, progress: (Double) throws -> Void
    ) throws {
        let plan = try RenderPlan(of: index, keeping: ranges(of: schema, reusing: [], connection))
        try discardRanges(layer: schema.id, keeping: plan.keptIDs, connection)
        try plan.draw(progress: progress) { header in
            try connection.run(
                "INSERT INTO ambit_chapters (layer, header) VALUES (?, ?)", FieldValue(schema.id),
                FieldValue(checksumming: header))
            let id = connection.lastInsertedID
            return {
                try connection.run(
                    "REPLACE INTO ambit_sheets VALUES (?, ?)", .integer(tileID($0, ofRange: id)),
                    FieldValue(checksumming: $1))
            }
        }
    }

    private static func discardRanges(layer: Int, keeping kept: Set<Int64> = [], _ connection: Connection) throws {
        let ids = try connection.integers("SELECT id FROM ambit_chapters WHERE layer = ?", FieldValue(layer))
        for id in ids where !kept.contains(id) {
            try connection.run("DELETE FROM ambit_chapters WHERE id = ?", .integer(id))
            try connection.run(
                "DELETE FROM ambit_sheets WHERE id >= ? AND id < ?", .integer(tileID(0, ofRange: id)),
                .integer(tileID(0, ofRange: id &+ 1)))
        }
    }
}

// MARK: Checksums

extension FieldValue {
    /// A blob of the bytes, followed by their CRC-32.
    fileprivate init(checksumming bytes: [UInt8]) {
        var data = Data(bytes)
        withUnsafeBytes(of: UInt32(crc32_z(0, bytes, bytes.count))) { data.append(contentsOf: $0) }
        self = .data(data)
    }
}

extension Statement {
    /// Decodes a blob of the index straight from SQLite's buffer.
    func decodeChecksummed<Part>(_ column: Int, verifying: Bool = true, _ decode: (inout ByteReader) throws -> Part)
        throws
        -> Part
    {
        try withBytes(column) { blob in
            let bytes = UnsafeRawBufferPointer(rebasing: blob.dropLast(4))
            guard blob.count >= 4,
                !verifying
                    || crc32_z(0, bytes.baseAddress, bytes.count)
                        == blob.loadUnaligned(fromByteOffset: bytes.count, as: UInt32.self)
            else { throw DamagedIndex() }
            var reader = ByteReader(bytes)
            return try decode(&reader)
        }
    }
}
