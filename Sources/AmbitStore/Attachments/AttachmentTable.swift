import AmbitCZlib
import Foundation

/// Reads and writes `ambit_attachments`.
///
/// An attachment names its record by an id that is never reused, and shows only while that record is in its layer. So
/// deleting and restoring a record, by any program, need not touch its attachments.
struct AttachmentTable {
    /// Where an attachment and its record are.
    struct Status {
        enum Owner: Int64 {
            case inLayer, inTrash
            /// Another program has deleted the record or dropped its table, so Ambit cannot restore it.
            case gone
        }

        let id: Int
        let record: RecordID
        let isRemoved: Bool
        let owner: Owner

        /// Whether it goes when the trash is emptied.
        var isTrash: Bool { isRemoved || owner != .inLayer }
    }

    let connection: Connection
    let catalogue: Catalogue

    /// The rows that have an attachment which has not been removed. An import treats them as edited.
    static func rowsWithAttachments(inLayer layer: Int, _ connection: Connection) throws -> Set<Int64> {
        try Set(
            connection.integers(
                "SELECT record FROM ambit_attachments WHERE layer = ? AND is_removed = 0", FieldValue(layer)))
    }

    func insert(_ data: Data, name: String, mediaType: String, for record: RecordID) throws -> Int {
        try RecordAttachment.check(name: name, mediaType: mediaType, size: data.count)
        guard try exists(record) else { throw AmbitError.notFound(record.description) }
        try requireStableIDs(of: record)
        let insert = try connection.statement(
            "INSERT INTO ambit_attachments VALUES (NULL, ?, ?, 0, ?, ?, unixepoch(), ?, ?)")
        defer { insert.clearBindings() }
        try insert.run([
            FieldValue(record.layer), .integer(record.row), .text(name), .text(mediaType.lowercased()),
            .integer(data.withUnsafeBytes(Self.checksum)), .data(data),
        ])
        return Int(connection.lastInsertedID)
    }

    /// Moves an attachment into the trash or out of it. Returns false if it is there already, or its record is not.
    func setRemoved(_ isRemoved: Bool, _ id: Int) throws -> Bool {
        guard try attachment(id, isRemoved: !isRemoved) != nil else { return false }
        try connection.run(
            "UPDATE ambit_attachments SET is_removed = ? WHERE id = ?", .boolean(isRemoved), FieldValue(id))
        return true
    }

    func erase(_ ids: [Int]) throws {
        try connection.run(
            "DELETE FROM ambit_attachments WHERE id IN (SELECT value FROM json_each(?))",
            FieldValue(listing: ids.map(Int64.init)))
    }

    /// A record's attachments, oldest first.
    func attachments(of record: RecordID) throws -> [RecordAttachment] {
        guard try exists(record) else { throw AmbitError.notFound(record.description) }
        return try select("layer = ? AND record = ? AND is_removed = 0", FieldValue(record.layer), .integer(record.row))
    }

    func attachment(_ id: Int, isRemoved: Bool = false) throws -> RecordAttachment? {
        try select("id = ? AND is_removed = ?", FieldValue(id), .boolean(isRemoved)).first { try exists($0.record) }
    }

    func contents(of id: Int) throws -> (attachment: RecordAttachment, data: Data) {
        guard let attachment = try attachment(id) else { throw AmbitError.noAttachment(String(id)) }
        guard let data = try verifiedData(of: id) else {
            throw AmbitError(
                .storage, about: attachment.name,
                "Attachment \(id), \(attachment.name.quoted), is damaged. Take it from a backup.")
        }
        return (attachment, data)
    }

    /// The bytes, or nil if they are not those that were attached. SQLite's own checks do not look inside a blob.
    func verifiedData(of id: Int) throws -> Data? {
        try connection.all("SELECT checksum, data FROM ambit_attachments WHERE id = ?", FieldValue(id)) { row in
            row.withBytes(1) { Self.checksum(of: $0) == row.integer(0) ? Data($0) : nil }
        }.first ?? nil
    }

    /// The status of every attachment in the store.
    func statuses() throws -> [Status] {
        try connection.integers("SELECT DISTINCT layer FROM ambit_attachments").map(Int.init).flatMap { layer in
            try connection.all(
                "SELECT id, record, is_removed, \(ownerSQL(inLayer: layer)) FROM ambit_attachments a WHERE layer = ?1",
                FieldValue(layer)
            ) {
                Status(
                    id: Int($0.integer(0)), record: RecordID(layer: layer, row: $0.integer(1)),
                    isRemoved: $0.integer(2) != 0, owner: Status.Owner(rawValue: $0.integer(3)) ?? .inLayer)
            }
        }
    }

    /// SQL for the raw value of a ``Status/Owner``.
    private func ownerSQL(inLayer layer: Int) -> String {
        guard let schema = catalogue.layer(id: layer) else {
            // A layer whose table was renamed or replaced is only hidden, and its records may come back.
            return """
                iif(EXISTS (SELECT 1 FROM ambit_layers l, sqlite_schema s
                    WHERE l.id = ?1 AND (l.name = s.name OR s.name = 'ambit_' || l.id || '_insert')), 0, 2)
                """
        }
        return """
            CASE WHEN a.record IN (SELECT _rowid_ FROM \(schema.table)) THEN 0
            WHEN a.record IN (SELECT record FROM ambit_trash WHERE layer = ?1
                UNION SELECT record FROM ambit_revision_cells WHERE layer = ?1 AND column_name = '_rowid_') THEN 1
            ELSE 2 END
            """
    }

    private func select(_ condition: String, _ values: FieldValue...) throws -> [RecordAttachment] {
        let columns = "id, layer, record, name, media_type, length(data), added_at"
        let found = try connection.statement("SELECT \(columns) FROM ambit_attachments WHERE \(condition) ORDER BY id")
            .all(values) {
                RecordAttachment(
                    id: Int($0.integer(0)), record: RecordID(layer: Int($0.integer(1)), row: $0.integer(2)),
                    name: $0.text(3) ?? "", mediaType: $0.text(4) ?? "", size: Int($0.integer(5)),
                    date: Timestamp(seconds: $0.seconds(6) ?? 0).date)
            }
        if let first = found.first { try requireStableIDs(of: first.record) }
        return found
    }

    private func exists(_ record: RecordID) throws -> Bool {
        guard let schema = catalogue.layer(id: record.layer) else { return false }
        return try connection.exists("SELECT 1 FROM \(schema.table) WHERE _rowid_ = ?", .integer(record.row))
    }

    /// In a table that may be renumbered, an attachment could turn up on another record.
    private func requireStableIDs(of record: RecordID) throws {
        guard let schema = catalogue.layer(id: record.layer), schema.unstableRowIDsVersion != nil else { return }
        throw AmbitError(
            .storage, about: schema.name,
            "The table \(schema.name.quoted) has been made again without its primary key, so its records cannot be "
                + "matched with attachments; expected ambit_id INTEGER PRIMARY KEY AUTOINCREMENT.")
    }

    private static func checksum(of bytes: UnsafeRawBufferPointer) -> Int64 {
        Int64(crc32_z(0, bytes.baseAddress, bytes.count))
    }
}
