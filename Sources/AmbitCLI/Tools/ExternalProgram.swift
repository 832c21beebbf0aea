import AmbitFormats
import Foundation

/// A program on the user's path that converts files.
struct ExternalProgram: Sendable {
    struct Outcome {
        let succeeded: Bool
        let output: String
        let errors: String
    }

    private let url: URL

    /// Nil if it is not installed.
    init?(named name: String) {
        let folders = (ProcessInfo.processInfo.environment["PATH"] ?? "").split(separator: ":").filter {
            $0.hasPrefix("/")
        }
        guard let path = folders.map({ "\($0)/\(name)" }).first(where: FileManager.default.isExecutableFile) else {
            return nil
        }
        url = URL(filePath: path)
    }

    /// Waits until it ends, or kills it if the job is cancelled. Its messages do not name the job's folder.
    func run(_ arguments: [String], environment: [String: String], for job: ImportTools.Conversion) throws -> Outcome {
        let logs = ["output", "errors"].map { job.folder.appending(path: $0) }
        for log in logs { try Data().write(to: log) }
        let process = Process()
        (process.executableURL, process.arguments, process.standardInput) = (url, arguments, FileHandle.nullDevice)
        (process.standardOutput, process.standardError) = try (
            FileHandle(forWritingTo: logs[0]), FileHandle(forWritingTo: logs[1])
        )
        process.environment = ProcessInfo.processInfo.environment.merging(environment) { $1 }
        let done = DispatchSemaphore(value: 0)
        process.terminationHandler = { _ in done.signal() }
        try process.run()
        while done.wait(timeout: .now() + 0.05) == .timedOut {
            if job.isCancelled() { kill(process.processIdentifier, SIGKILL) }
        }
        if job.isCancelled() { throw CancellationError() }
        let texts = try logs.map { String(decoding: try Data(contentsOf: $0), as: UTF8.self) }
        return Outcome(
            succeeded: process.terminationStatus == 0, output: texts[0],
            errors: texts[1].replacing(job.folder.path + "/", with: ""))
    }
}
