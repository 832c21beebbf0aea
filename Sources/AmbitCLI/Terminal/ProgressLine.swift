import AmbitFormats
import AmbitStore
import Foundation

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
        guard elapsed > 0.5, progress.records > 0, progress.fractionCompleted > 0,
            now.timeIntervalSince(lastShown ?? .distantPast) > (isTerminal ? 0.1 : 2)
        else { return }
        lastShown = now
        let rate = Double(progress.records) / max(0.001, now.timeIntervalSince(activity.start))
        let left = Int((elapsed / progress.fractionCompleted - elapsed).rounded(.up))
        let line =
            "\(progress.activity): \(Int(progress.fractionCompleted * 100))%, \(progress.records.counting("record")), "
            + "\((Int(rate) / 100 * 100).grouped)/s, about \(left < 90 ? "\(left) s" : "\((left + 30) / 60) min") left"
        if isTerminal { Output.remark("\r\(line)\u{1B}[K", end: "") } else { Output.remark(line) }
    }

    func clear() { if isTerminal, lastShown != nil { Output.remark("\r\u{1B}[K", end: "") } }
}
