import AmbitSupport
import Foundation

/// Rows with ids and fixed fields that another framework or program keeps, as one update of a mirror reads them.
package protocol RowSource {
    var layout: MirrorLayout { get }
    /// Differs once the source has been replaced or migrated, which makes its earlier history meaningless.
    var identity: String { get }

    /// Where its history now ends, or nil if it keeps none. An `earlier` token may save reading all of it.
    func historyToken(after earlier: String?) throws -> String?
    /// What its history has after a token. It throws, or returns nil, if it cannot say.
    func history(since token: String) throws -> RowHistory?
    /// Hands over the rows with these ids that still exist, or else all rows.
    func read(_ ids: [FieldValue]?, into writer: MirrorWriter) throws
}

/// The rows that a source's history names.
package struct RowHistory {
    /// The rows that were inserted, updated or deleted. Only their present state matters, so the kind of change does not.
    package var ids: [FieldValue]
    /// False if others may have changed too, so that only a comparison of all rows is certain.
    package var isComplete: Bool

    package init(ids: [FieldValue], isComplete: Bool) { (self.ids, self.isComplete) = (ids, isComplete) }
}

extension Bundle {
    /// Part of a source's identity. A new version of an app may migrate its data, which leaves no history.
    package static var appVersion: String {
        ["CFBundleShortVersionString", "CFBundleVersion"].map { main.infoDictionary?[$0] as? String ?? "" }.joined(
            separator: " ")
    }
}

private struct HistoryPosition: Codable {
    let identity: String
    let token: String
    /// Whether incomplete history has been applied since the last comparison.
    let owesComparison: Bool
}

extension RowSource {
    /// Brings a layer up to date from the history if that serves, and otherwise by comparing every row.
    ///
    /// With `isQuick`, incomplete history serves too, and the result then owes a comparison.
    func update(_ layer: String, with rows: RowWriter, isQuick: Bool) throws -> MirrorUpdate {
        let writer = try MirrorWriter(layer, layout: layout, rows: rows)
        let old = try MirrorState(of: writer.schema, rows.connection)
        let saved = old.token.flatMap { try? JSONDecoder().decode(HistoryPosition.self, from: Data($0.utf8)) }
        // The token is taken before the rows are read, so a change in between comes again and is not missed.
        let token = try historyToken(after: saved?.identity == identity ? saved?.token : nil)
        var history = saved.flatMap {
            $0.identity == identity && token != nil && !writer.isRedefined ? try? self.history(since: $0.token) : nil
        }
        if saved?.owesComparison == true { history?.isComplete = false }
        if let found = history, found.ids.count > 20_000 || !found.isComplete && !isQuick { history = nil }

        let ids = history?.ids.uniqued()
        defer { writer.abandon() }
        try writer.expect(ids)
        if ids?.isEmpty != true { try read(ids, into: writer) }
        try writer.finish()

        let owesComparison = history?.isComplete == false
        let encoder = JSONEncoder()
        encoder.outputFormatting = .sortedKeys
        var state = old
        state.definition = layout.definition
        state.token = try token.map {
            String(
                decoding: try encoder.encode(
                    HistoryPosition(identity: identity, token: $0, owesComparison: owesComparison)), as: UTF8.self)
        }
        try state.save(after: old, hasChangedRows: !writer.report.isEmpty, of: writer.schema, rows.connection)
        return MirrorUpdate(report: writer.report, owesComparison: owesComparison)
    }
}

struct MirrorUpdate: Sendable {
    var report = UpdateReport()
    var owesComparison = false

    mutating func add(_ other: MirrorUpdate) {
        report.added += other.report.added
        report.updated += other.report.updated
        report.removed += other.report.removed
        report.problems += other.report.problems
        owesComparison = owesComparison || other.owesComparison
    }
}
