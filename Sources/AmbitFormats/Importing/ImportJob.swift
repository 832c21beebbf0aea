import AmbitStore
import AmbitSupport
import Foundation

/// What all the steps of one import or refresh share. Its temporary files last as long as it does.
package final class ImportJob {
    let tools: ImportTools
    let isCancelled: () -> Bool
    let progress: ProgressMeter
    let workspace = Workspace()
    /// For the records that the first pass has read, so that later ones need not parse them again.
    private(set) lazy var spool = Spool()

    /// What has been fetched, so that a preview and the import after it download an address only once.
    var downloads: [Download: URL] = [:]
    var services: [Download: (layers: [Dataset], skipped: [ImportReport.SkippedFile])] = [:]

    /// All that decides what a download holds.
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
