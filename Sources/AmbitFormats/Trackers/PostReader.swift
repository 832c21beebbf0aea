import AmbitStore
import Foundation

/// Turns one request of a tracker into batches. Whatever gives no record goes into them too, as it was sent.
final class PostReader {
    static let notJSON = "the body is cut off, or is not JSON of the expected form"

    let message: Tracker.Message

    private let tracker: Tracker
    private let store: (TrackerBatch) throws -> Void
    private var batch: TrackerBatch
    private var unreadSize = 0

    init(_ message: Tracker.Message, from tracker: Tracker, store: @escaping (TrackerBatch) throws -> Void) {
        (self.message, self.tracker, self.store) = (message, tracker, store)
        batch = TrackerBatch(layer: message.layer, received: message.received)
    }

    /// Parses each object of a JSON list, and returns the body without those that could be parsed.
    func forEachEntry(ofListNamed name: String?, _ take: (JSONNode, ArraySlice<UInt8>) throws -> Void) throws
        -> ArraySlice<UInt8>
    {
        var splitter = EntrySplitter(listNamed: name)
        try message.forEachChunk { chunk in
            try splitter.read(chunk) { bytes in
                guard let entry = JSONNode(whole: bytes) else { return false }
                try take(entry, bytes)
                return true
            }
            try Tracker.checkSize(ofOneMessage: splitter.rest.count)
        }
        return splitter.rest[...].trimmed
    }

    /// Adds a fix, or else keeps `original` with the reason.
    func add(_ report: FixReport, from original: @autoclosure () -> ArraySlice<UInt8>) throws {
        do { batch.entries.append(try report.entry()) } catch { return try keep(original(), because: error.reason) }
        try storeIfFull()
    }

    func addVisit(_ arrival: FixReport, departure: Timestamp?, from original: ArraySlice<UInt8>) throws {
        do {
            batch.visits.append(TrackerBatch.Visit(arrival: try arrival.entry(), departure: departure?.seconds))
        } catch {
            return try keep(original, because: error.reason)
        }
        try storeIfFull()
    }

    func keep(_ original: ArraySlice<UInt8>, because reason: String) throws {
        count(because: reason)
        guard !original.isEmpty else { return }
        batch.unread.append(TrackerBatch.Unread(from: tracker.name, reason: reason, body: Data(original)))
        unreadSize += original.count
        try storeIfFull()
    }

    /// For a message that is understood, and holds nothing to keep.
    func count(because reason: String) { batch.rejections.add("\(tracker.name): \(reason)") }

    func finish() throws {
        guard batch.count > 0 || batch.rejections.count > 0 else { return }
        let full = batch
        (batch, unreadSize) = (TrackerBatch(layer: message.layer, received: message.received), 0)
        try store(full)
    }

    private func storeIfFull() throws {
        if batch.count >= TrackerBatch.capacity || unreadSize >= Tracker.largestMessage { try finish() }
    }
}

extension JSONNode {
    /// Nil unless the bytes are exactly one JSON value. The parser's own error would quote them, so it is not passed on.
    init?(whole bytes: ArraySlice<UInt8>) {
        var scanner = JSONScanner(bytes, in: Self.body, line: 1)
        guard let value = try? JSONNode(from: &scanner), (try? scanner.hasAnotherDocument()) == false else {
            return nil
        }
        self = value
    }

    private static let body = SourceFile(standingFor: "the body")

    var isEmptyArray: Bool { if case .array(let elements) = self { elements.isEmpty } else { false } }
}
