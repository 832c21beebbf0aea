import AmbitStore
import AmbitSupport
import Foundation

/// The state that all steps of one import or refresh share. Its temporary files are deleted with it.
package final class ImportJob {
    let tools: ImportTools
    let isCancelled: () -> Bool
    let progress: ProgressMeter
    let workspace = Workspace()
    /// Holds the records that the first pass has parsed, so that later passes need not parse them again.
    private(set) lazy var spool = Spool()

    /// What has been fetched, so that a preview and the import after it download an address only once.
    var downloads: [Download: URL] = [:]
    var services: [Download: (layers: [Dataset], skipped: [ImportReport.SkippedFile])] = [:]

    /// The cache key of a download.
    struct Download: Hashable {
        let url: URL?
        let credentials: String?
        let includesTables: Bool
    }

    package init(
        tools: ImportTools = ImportTools(), isCancelled: @escaping () -> Bool = { false },
        progress: @escaping (ImportProgress) -> Void = { _ in }
    ) {
        (self.tools, self.isCancelled, self.progress) = (tools, isCancelled, ProgressMeter(progress))
    }

    func checkCancellation() throws { if isCancelled() { throw CancellationError() } }

    func pause(_ seconds: Double) throws {
        let end = Date(timeIntervalSinceNow: seconds)
        while end.timeIntervalSinceNow > 0 {
            try checkCancellation()
            Thread.sleep(forTimeInterval: min(0.05, max(0, end.timeIntervalSinceNow)))
        }
    }
}

/// How far an import has come.
public struct ImportProgress: Sendable {
    /// What the import is doing, in a word or two.
    public let activity: String
    /// How many records the activity has handled.
    public let records: Int
    /// The share of the whole import that is done, from 0 to 1.
    public let fractionCompleted: Double
}

/// Turns the progress of an import's steps into that of the whole, which never goes back.
final class ProgressMeter {
    private let listener: (ImportProgress) -> Void
    private var span = 0.0...0.0
    private var fraction = 0.0
    private var records = 0

    init(_ listener: @escaping (ImportProgress) -> Void) { self.listener = listener }

    /// Starts a step that ends when this share of the whole is done.
    func begin(until end: Double) { (span, records) = (span.upperBound...max(span.upperBound, end), 0) }

    /// `share` is how much of the step is done, if that is known.
    func report(_ activity: String, records: Int? = nil, share: Double? = nil) {
        fraction = max(fraction, span.lowerBound + (span.upperBound - span.lowerBound) * min(1, share ?? 0))
        self.records = records ?? self.records
        listener(ImportProgress(activity: activity, records: self.records, fractionCompleted: fraction))
    }
}

/// Reports the progress of one pass over all the files, and stops it if the import is cancelled.
final class PassProgress {
    private let activity: String
    private let job: ImportJob
    private let totalSize: Int
    /// The totals of the files that are done, and of the current file.
    private var (done, current) = ((bytes: 0, records: 0), (bytes: 0, records: 0))

    init(_ activity: String, of files: [SourceFile], until end: Double, job: ImportJob) {
        (self.activity, self.job, totalSize) = (activity, job, max(1, files.reduce(0) { $0 + $1.size }))
        job.progress.begin(until: end)
    }

    /// Starts the next file, and returns the callback for the bytes and records read from it.
    func listener(for file: SourceFile) -> (Int, Int) throws -> Void {
        (done, current) = ((done.bytes + current.bytes, done.records + current.records), (file.size, 0))
        return { [self] bytes, records in
            try job.checkCancellation()
            current.records = records
            job.progress.report(
                activity, records: done.records + records, share: Double(done.bytes + bytes) / Double(totalSize))
        }
    }
}
