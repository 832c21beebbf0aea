import AmbitStore
import Foundation

/// Turns one request from a tracker into batches. A message that gives no record is added to them as it was sent.
final class TrackerRequestReader {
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
                guard let entry = JSONNode(parsing: bytes) else { return false }
                try take(entry, bytes)
                return true
            }
            try Tracker.checkSize(ofOneMessage: splitter.rest.count)
        }
        return splitter.rest[...].trimmed
    }

    /// Adds a fix, or else keeps `original` with the reason.
    func add(_ report: TrackerFix, from original: @autoclosure () -> ArraySlice<UInt8>) throws {
        do { batch.entries.append(try report.entry()) } catch { return try keep(original(), because: error.reason) }
        try storeIfFull()
    }

    func addVisit(_ arrival: TrackerFix, departure: Timestamp?, from original: ArraySlice<UInt8>) throws {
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

    /// Counts a message that was understood but holds nothing to keep.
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

/// Finds the objects in a JSON list as its bytes go by, so that a list of any length takes little memory.
///
/// Unlike ``JSONScanner``, it only follows quotes and brackets, and leaves the parsing to its caller. So a malformed
/// entry spoils no other, and whatever was not understood can be kept byte for byte.
struct EntrySplitter {
    /// The bytes so far, without the entries that were taken.
    private(set) var rest: [UInt8] = []

    /// The list's name in the outermost object, with its quotes and colon. Nil if the list is the whole text.
    private let label: [UInt8]?
    private var depth = 0
    /// The depth at which entries start, or nil outside the list.
    private var listDepth: Int?
    /// Where the entry that is open starts in `rest`.
    private var entryStart: Int?
    private var (isInText, isEscaped) = (false, false)
    /// Whether white space and a comma would only separate an entry that was taken from the next.
    private var followsEntry = true

    /// With no `name`, the entries are those of an array, or objects that simply follow one another.
    init(listNamed name: String?) {
        label = name.map { Array("\"\($0)\":".utf8) }
        listDepth = name == nil ? 0 : nil
    }

    /// `take` gets each entry, and returns false to leave it in ``rest``.
    mutating func read(_ bytes: ArraySlice<UInt8>, take: (ArraySlice<UInt8>) throws -> Bool) rethrows {
        for byte in bytes {
            if followsEntry {
                if byte.isSpace || byte == UInt8(ascii: ",") && depth > 0 { continue }
                followsEntry = false
            }
            rest.append(byte)
            if isInText {
                isInText = isEscaped || byte != UInt8(ascii: "\"")
                isEscaped = !isEscaped && byte == UInt8(ascii: "\\")
                continue
            }
            switch byte {
            case UInt8(ascii: "\""): isInText = true
            case UInt8(ascii: "{"):
                if depth == listDepth { entryStart = rest.count - 1 }
                depth += 1
            case UInt8(ascii: "["):
                if opensList { listDepth = depth + 1 }
                depth += 1
            case UInt8(ascii: "}"), UInt8(ascii: "]"): try close(take: take)
            default: break
            }
        }
    }

    /// Whether the bracket that ends `rest` is the list's.
    private var opensList: Bool {
        guard let label else { return depth == 0 }
        return depth == 1 && rest.reversed().dropFirst().lazy.filter { !$0.isSpace }.starts(with: label.reversed())
    }

    private mutating func close(take: (ArraySlice<UInt8>) throws -> Bool) rethrows {
        if depth == listDepth { listDepth = label == nil ? 0 : nil }
        depth = max(0, depth - 1)
        guard depth == listDepth, let start = entryStart else { return }
        entryStart = nil
        guard try take(rest[start...]) else { return }
        rest.removeLast(rest.count - start)
        followsEntry = true
    }
}
