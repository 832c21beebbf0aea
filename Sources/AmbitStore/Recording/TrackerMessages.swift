import AmbitSupport
import Foundation

/// A message from a phone's tracker that gave no record, such as one that is cut off or encrypted.
public struct TrackerMessage: Hashable, Sendable, Identifiable {
    /// Its number, which is never given to another.
    public let id: Int
    /// When it first came.
    public let received: Date
    /// The app whose route it came to.
    public let tracker: String
    /// The track that it was sent to.
    public let layer: String
    /// Why it gave no record.
    public let reason: String
    /// Its length in bytes.
    public let size: Int
    /// Its first 200 bytes, as one line of text.
    public let excerpt: String
}

/// The trackers' messages that a store keeps.
public struct TrackerMessages: Hashable, Sendable {
    /// How many there are.
    public let count: Int
    /// Their total length in bytes.
    public let size: Int
    /// The most bytes that are kept. A message that does not fit is not acknowledged, so its phone keeps it.
    public let sizeLimit: Int
    /// Those that came last, the latest first.
    public let latest: [TrackerMessage]
}

extension StoreSnapshot {
    package func trackerMessages(limit: Int) throws -> TrackerMessages {
        let table = MessageTable(connection: connection)
        let usage = try table.usage()
        return TrackerMessages(
            count: usage.count, size: usage.size, sizeLimit: MessageTable.sizeLimit,
            latest: try table.latest(max(0, limit)))
    }

    package func trackerMessageBody(_ id: TrackerMessage.ID) throws -> Data? {
        try MessageTable(connection: connection).body(of: id)
    }
}

/// Reads and writes `ambit_messages`, where trackers' messages that gave no record are kept.
struct MessageTable {
    /// How much some messages take up.
    struct Usage {
        var count = 0
        var size = 0

        static func + (one: Usage, other: Usage) -> Usage {
            Usage(count: one.count + other.count, size: one.size + other.size)
        }
    }

    static let countLimit = 100_000
    static let sizeLimit = 64 << 20

    let connection: Connection

    /// Erased messages are remembered like erased records, under the unused layer number 0.
    private var erased: ErasedKeys { ErasedKeys(layer: 0, connection: connection) }

    func usage() throws -> Usage {
        try connection.statement("SELECT count(*), total(size) FROM ambit_messages").first([]) {
            Usage(count: Int($0.integer(0)), size: Int($0.integer(1)))
        } ?? Usage()
    }

    /// Leaves out the resends of messages that are kept or were erased.
    func new(among messages: [TrackerBatch.Unread]) throws -> [TrackerBatch.Unread] {
        try messages.uniqued(by: \.body).filter { message in
            let digest = Self.digest(of: message.body)
            let known = "SELECT 1 FROM ambit_messages WHERE digest = ? AND body = ?"
            return try !connection.exists(known, digest, .data(message.body)) && !erased.contains(digest)
        }
    }

    func insert(_ message: TrackerBatch.Unread, of batch: TrackerBatch) throws {
        try connection.run(
            "INSERT INTO ambit_messages (received_at, tracker, layer_name, reason, digest, size, body) "
                + "VALUES (?, ?, ?, ?, ?, ?, ?)",
            .number(batch.received.timeIntervalSince1970), .text(message.tracker), .text(batch.layer),
            .text(message.reason), Self.digest(of: message.body), FieldValue(message.body.count), .data(message.body))
    }

    func erase(_ id: Int) throws {
        let digest = try connection.integer("SELECT digest FROM ambit_messages WHERE id = ?", FieldValue(id))
        if let digest { try erased.insert(.integer(digest)) }
        try connection.run("DELETE FROM ambit_messages WHERE id = ?", FieldValue(id))
    }

    func latest(_ limit: Int) throws -> [TrackerMessage] {
        try connection.all(
            "SELECT id, received_at, tracker, layer_name, reason, size, substr(body, 1, 200) FROM ambit_messages "
                + "ORDER BY id DESC LIMIT ?", FieldValue(limit)
        ) { row in
            TrackerMessage(
                id: Int(row.integer(0)), received: Timestamp(seconds: row.seconds(1) ?? 0).date,
                tracker: row.text(2) ?? "", layer: row.text(3) ?? "", reason: row.text(4) ?? "",
                size: Int(row.integer(5)), excerpt: row.withBytes(6) { String(decoding: $0, as: UTF8.self) }.printable)
        }
    }

    func body(of id: Int) throws -> Data? {
        try connection.statement("SELECT body FROM ambit_messages WHERE id = ?").first([FieldValue(id)]) { row in
            row.withBytes(0) { Data($0) }
        }
    }

    private static func digest(of body: Data) -> FieldValue {
        var hash = StableHash()
        hash.add(Array(body)[...])
        return .integer(Int64(bitPattern: hash.value))
    }
}

extension MessageTable.Usage {
    init(of messages: [TrackerBatch.Unread]) {
        self.init(count: messages.count, size: messages.reduce(0) { $0 + $1.body.count })
    }
}
