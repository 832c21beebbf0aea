import AmbitFormats
import AmbitServer
import AmbitStore
import Foundation

/// Results go to standard output. Progress, warnings and errors go to standard error.
enum Output {
    static func result(_ text: String) { send(Array(text.utf8) + [10], to: .standardOutput) }

    static func result(json value: some JSONValue) { send(value.json + [10], to: .standardOutput) }

    static func result(object: JSONObject) { send(object.bytes + [10], to: .standardOutput) }

    static func result(bytes: [UInt8]) { send(bytes, to: .standardOutput) }

    static func remark(_ text: String, end: String = "\n") { send(Array((text + end).utf8), to: .standardError) }

    /// Unbuffered, so that a script which waits for the first line gets it at once.
    private static func send(_ bytes: [UInt8], to handle: FileHandle) {
        guard (try? handle.write(contentsOf: bytes)) == nil, handle === FileHandle.standardOutput else { return }
        remark("ambit: the output could not be written.")
        exit(1)
    }
}

/// Text in aligned columns.
struct Table {
    private let rows: [[String]]
    private let rightAligned: Set<Int>

    init(_ rows: [[String]], rightAligned: Set<Int> = []) {
        // Escape sequences in imported text must not reach the terminal.
        self.rows = rows.map { $0.map(\.printable) }
        self.rightAligned = rightAligned
    }

    var text: String {
        let widths = (0..<(rows.map(\.count).max() ?? 0)).map { column in
            rows.map { column < $0.count ? Self.width(of: $0[column]) : 0 }.max() ?? 0
        }
        let lines = rows.map { row in
            var line = row.enumerated().map { column, cell in
                let padding = String(repeating: " ", count: widths[column] - Self.width(of: cell))
                return rightAligned.contains(column) ? padding + cell : cell + padding
            }.joined(separator: "  ")
            while line.last == " " { line.removeLast() }
            return line
        }
        return lines.joined(separator: "\n")
    }

    /// The C library's `wcwidth`, which needs a UTF-8 locale. It is looked up by name because Glibc hides it from
    /// Swift.
    private static let cellCount: (@convention(c) @Sendable (Int32) -> Int32)? = {
        _ = setlocale(LC_CTYPE, "C.UTF-8") ?? setlocale(LC_CTYPE, "UTF-8")
        return dlsym(dlopen(nil, RTLD_NOW), "wcwidth").map {
            unsafeBitCast($0, to: (@convention(c) @Sendable (Int32) -> Int32).self)
        }
    }()

    /// How many cells of a terminal the text takes. A character takes one or two, however many code points it has.
    private static func width(of text: String) -> Int {
        text.reduce(0) { total, character in
            let cells = character.unicodeScalars.reduce(0) { $0 + max(0, cellCount?(Int32($1.value)) ?? 0) }
            return total + (cells > 1 ? 2 : 1)
        }
    }
}

/// Shows a long import's progress, rate and time left. A quick import shows nothing.
final class ProgressLine {
    private let isTerminal = isatty(STDERR_FILENO) == 1
    private let start = Date()
    private var activity = (name: "", start: Date())
    private var lastUpdate = Date()
    private var lastShown: Date?

    func update(_ progress: ImportProgress) {
        let now = Date()
        if progress.activity != activity.name { activity = (progress.activity, lastUpdate) }
        lastUpdate = now
        let elapsed = now.timeIntervalSince(start)
        // A log gets a line now and then, where a terminal gets one line that keeps changing.
        guard elapsed > 0.5, now.timeIntervalSince(lastShown ?? .distantPast) > (isTerminal ? 0.1 : 2) else { return }
        lastShown = now
        var facts = progress.fractionCompleted > 0 ? ["\(Int(progress.fractionCompleted * 100))%"] : []
        if progress.records > 0 {
            let rate = Double(progress.records) / max(0.001, now.timeIntervalSince(activity.start))
            facts += [
                progress.records.counting("record"), "\((rate < 1000 ? Int(rate) : Int(rate) / 100 * 100).grouped)/s",
            ]
        }
        if progress.fractionCompleted > 0.001 {
            let left = Int((elapsed / progress.fractionCompleted - elapsed).rounded(.up))
            facts.append("about \(left < 90 ? "\(left) s" : "\((left + 30) / 60) min") left")
        }
        let line = progress.activity + (facts.isEmpty ? "…" : ": " + facts.joined(separator: ", "))
        if isTerminal { Output.remark("\r\(line)\u{1B}[K", end: "") } else { Output.remark(line) }
    }

    func clear() { if isTerminal, lastShown != nil { Output.remark("\r\u{1B}[K", end: "") } }
}
