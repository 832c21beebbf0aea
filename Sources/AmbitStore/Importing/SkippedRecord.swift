/// A fix or a shape that an import left out because it has no usable position.
public struct SkippedRecord: Hashable, Sendable {
    /// The layer that it was meant for.
    public let layer: String
    /// The name of its file.
    public let source: String
    /// Where it is in that file, such as "line 12".
    public let place: String
    /// Why it was left out.
    public let reason: String
    /// All that it held, as a JSON object.
    public let content: String

    package init(layer: String, source: String, place: String, reason: String, content: String) {
        (self.layer, self.source, self.place, self.reason, self.content) = (layer, source, place, reason, content)
    }
}

extension Store {
    /// Returns the fixes and shapes that imports have skipped, oldest first. They are kept until the trash is emptied.
    public func skippedRecords(limit: Int = 1000) async throws -> [SkippedRecord] {
        try await asyncRead { try $0.skippedRecords(limit: limit) }
    }
}

extension StoreSnapshot {
    package func skippedRecords(limit: Int) throws -> [SkippedRecord] {
        try connection.all(
            """
            SELECT l.name, source, place, reason, content FROM ambit_skipped s JOIN ambit_layers l ON l.id = s.layer
            ORDER BY s.rowid LIMIT ?
            """, FieldValue(max(0, limit))
        ) {
            SkippedRecord(
                layer: $0.text(0) ?? "", source: $0.text(1) ?? "", place: $0.text(2) ?? "", reason: $0.text(3) ?? "",
                content: $0.text(4) ?? "")
        }
    }

    package func skippedCount() throws -> Int {
        Int(try connection.integer("SELECT count(*) FROM ambit_skipped") ?? 0)
    }
}
