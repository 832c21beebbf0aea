import AmbitStore
import Foundation

/// What a store keeps beside its records, so that nothing is lost.
package struct RecoveryContent: Sendable, Encodable {
    /// An import or a refresh that removed or overwrote records.
    package struct Change: Hashable, Sendable, Encodable {
        package let id: Int
        /// Seconds since 1970.
        package let seconds: Double
        package let layers: [String]
        package let summary: String
    }

    /// Something that gave no record: a fix without a usable position, or a tracker's message.
    package struct Item: Hashable, Sendable, Encodable {
        package let source: String
        package let reason: String
        package let content: String
        /// For a message, its number and when it came.
        package var id: Int?
        package var seconds: Double?
    }

    private static let mostListed = 50

    /// The latest first.
    package let changes: [Change]
    package let skippedCount: Int
    package let skipped: [Item]
    package let messageCount: Int
    package let messages: [Item]

    init(in snapshot: StoreSnapshot) throws {
        changes = try snapshot.revisions().prefix(Self.mostListed).map {
            Change(
                id: $0.id, seconds: $0.date.timeIntervalSince1970, layers: $0.layers,
                summary: "\($0.isRestore ? "A restore" : "An import") \($0.effects)")
        }
        skippedCount = try snapshot.skippedCount()
        skipped = try snapshot.skippedRecords(limit: Self.mostListed).map {
            Item(
                source: [$0.source, $0.place].filter { !$0.isEmpty }.joined(separator: ", "),
                reason: Explorer.withoutFlags($0.reason),
                content: String($0.content.prefix(200)))
        }
        let kept = try snapshot.trackerMessages(limit: Self.mostListed)
        messageCount = kept.count
        messages = kept.latest.map {
            Item(
                source: $0.tracker, reason: $0.reason, content: $0.excerpt, id: $0.id,
                seconds: $0.received.timeIntervalSince1970)
        }
    }
}

extension Revision {
    /// As in "removed 2 records and overwrote 1 record".
    fileprivate var effects: String {
        [("removed", removed), ("overwrote", updated)].filter { $0.1 > 0 }.map { "\($0) \($1.counting("record"))" }
            .joined(separator: " and ")
    }
}
