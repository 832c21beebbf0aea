import AmbitIndex
import AmbitSupport

/// Reads one layer's rows and saved blocks for its index. A value that a column should not hold reads as none.
final class TableStorage: LayerStorage {
    /// A page of rows ends early once it holds this many bytes of text.
    private static let pageTextLimit = 16 << 20

    private let connections: ConnectionGroup
    private let schema: LayerSchema
    private let verified: Locked<Set<Int64>>
    private let cancellation: Cancellation?

    /// `verified` lists the saved parts whose checksums this process has already checked. With a small cache a part may
    /// be read for every frame, and checking it would double that cost.
    init(
        _ schema: LayerSchema, on connections: ConnectionGroup, verified: Locked<Set<Int64>>,
        cancellation: Cancellation?
    ) {
        (self.schema, self.connections, self.verified, self.cancellation) = (
            schema, connections, verified, cancellation
        )
    }

    func savedPart<Part: SavedPart>(_ key: ColumnKey, ofBlock id: Int64) throws -> Part {
        let row = SavedIndex.columnID(key, ofBlock: id)
        return try saved("SELECT data FROM ambit_block_columns WHERE id = ?", id: row, mark: row)
    }

    func savedTile<Part: SavedPart>(_ number: Int, ofRange id: Int64) throws -> Part {
        let row = SavedIndex.tileID(number, ofRange: id)
        return try saved("SELECT data FROM ambit_sheets WHERE id = ?", id: row, mark: ~row)
    }

    private func saved<Part: SavedPart>(_ sql: String, id: Int64, mark: Int64) throws -> Part {
        let isVerified = verified.withLock { $0.contains(mark) }
        var part: Part?
        try connections.use {
            try $0.statement(sql).withRow(id: id) {
                part = try $0.decodeChecksummed(0, verifying: !isVerified, Part.init(from:))
            }
        }
        guard let part else { throw DamagedIndex() }
        if !isVerified { verified.withLock { _ = $0.insert(mark) } }
        return part
    }

    func rows(_ keys: [ColumnKey], ids: [Int64]) throws -> RowTable {
        // The table is assembled after the connection has been released, so that the next thread can use it.
        try connections.use { connection in
            try connection.interrupting(when: cancellation.map { cancellation in { cancellation.isCancelled } }) {
                try read(keys, ids: ids, on: connection)
            }
        }.table
    }

    private func read(_ keys: [ColumnKey], ids: [Int64], on connection: Connection) throws -> RowDecoder {
        var decoder = RowDecoder(keys: keys, schema: schema, expecting: ids.count)
        guard let first = ids.first, let last = ids.last else { return decoder }
        // Seeking the next row costs about as much as stepping past four.
        if Double(last) - Double(first) > Double(ids.count) * 4 {
            let seek = try connection.statement(
                "SELECT \(decoder.columns) FROM (SELECT value AS ambit_wanted FROM json_each(?)) "
                    + "CROSS JOIN \(schema.table) ON \(schema.table)._rowid_ = ambit_wanted")
            for start in stride(from: 0, to: ids.count, by: 1000) {
                try seek.forEach([FieldValue(listing: ids[start...].prefix(1000))]) {
                    decoder.read($0, id: $0.integer(0))
                }
            }
            return decoder
        }
        var next = 0
        try connection.statement("\(decoder.select) WHERE _rowid_ BETWEEN ? AND ? ORDER BY _rowid_")
            .forEach([.integer(first), .integer(last)]) { row in
                let id = row.integer(0)
                while ids[next] < id { next += 1 }
                if ids[next] == id { decoder.read(row, id: id) }
            }
        return decoder
    }

    func rows(_ keys: [ColumnKey], from first: Int64, limit: Int) throws -> RowTable {
        var decoder = RowDecoder(keys: keys, schema: schema, expecting: limit)
        try connections.use {
            try $0.statement("\(decoder.select) WHERE _rowid_ >= ? ORDER BY _rowid_ LIMIT ?")
                .forEach([.integer(first), FieldValue(limit)]) { row, stop in
                    decoder.read(row, id: row.integer(0))
                    stop = decoder.textSize > Self.pageTextLimit
                }
        }
        return decoder.table
    }

    func idSpan() throws -> Double {
        let ends = try ["min", "max"].map { end in
            try connections.use { try $0.integer("SELECT \(end)(_rowid_) FROM \(schema.table)") } ?? 0
        }
        return Double(ends[1]) - Double(ends[0]) + 1
    }

    func storesRemainders(of key: ColumnKey) -> Bool { schema.exactSQL(of: key) != nil }

    func geometry(ofShape id: Int64) throws -> Geometry? { try connections.use { try schema.geometry(ofRow: id, $0) } }
}
