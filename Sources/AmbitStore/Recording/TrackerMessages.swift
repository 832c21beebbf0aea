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

extension Store {
    /// Returns the trackers' messages that gave no record, and lists up to `limit` of them.
    ///
    /// They are kept until ``erase(_:)`` removes them.
    public func trackerMessages(limit: Int = 50) async throws -> TrackerMessages {
        try await asyncRead { try $0.trackerMessages(limit: limit) }
    }

    /// Returns a kept message as it was sent, or nil if there is none with this id.
    public func trackerMessageBody(_ id: TrackerMessage.ID) async throws -> Data? {
        try await asyncRead { try $0.trackerMessageBody(id) }
    }
}

extension StoreSnapshot {
    package func trackerMessages(limit: Int) throws -> TrackerMessages {
        let table = MessageTable(connection: connection)
        let usage = try table.usage()
        return TrackerMessages(
            count: usage.count, size: usage.size, sizeLimit: Store.Options().messageSizeLimit,
            latest: try table.latest(max(0, limit)))
    }

    package func trackerMessageBody(_ id: TrackerMessage.ID) throws -> Data? {
        try MessageTable(connection: connection).body(of: id)
    }
}
