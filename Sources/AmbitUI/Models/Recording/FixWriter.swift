import Ambit
import Foundation
import Observation

/// Saves fixes to the store in batches. It retries while the store is busy or will not open. Each fix is spooled to a
/// file as it comes, so that none is lost if the app is killed.
@MainActor @Observable
final class FixWriter {
    /// The most fixes of one transaction, so that the write lock is never held for long.
    static let batchSize = 300

    /// The fixes that the store does not have yet, oldest first.
    private(set) var unsaved: [Fix] = []
    private(set) var error: AmbitError?
    /// Whether more fixes are expected, so that it pays to wait for them. A commit writes several whole pages, however
    /// few fixes it has.
    @ObservationIgnored var isBatching = false { didSet { if !isBatching { resume() } } }

    private let layer: String
    private let container: StoreContainer
    private let files: RecorderFiles?
    private let backoff: Recorder.Backoff
    private let pause: Recorder.Pause
    private let activity = BackgroundActivity()
    /// Runs from the end of one write until the next is due.
    @ObservationIgnored private var waiting: Task<Void, Never>?
    @ObservationIgnored private var phaseObserver: AppPhaseObserver?
    @ObservationIgnored private var hasRecovered = false
    private(set) var isWriting = false
    @ObservationIgnored private var isSuspended = false

    init(
        layer: String, container: StoreContainer, files: RecorderFiles?, backoff: @escaping Recorder.Backoff,
        pause: @escaping Recorder.Pause
    ) {
        (self.layer, self.container, self.files, self.backoff, self.pause) = (layer, container, files, backoff, pause)
        phaseObserver = AppPhaseObserver { [weak self] in self?.resume() }
        if files?.hasFixes == true { resume() } else { hasRecovered = true }
    }

    func add(_ fix: Fix) {
        // If the file cannot be written either, the fix waits in memory, and the store's error is the one to show.
        let isSpooled = (try? files?.add(fix)) != nil
        unsaved.append(fix)
        if waiting == nil || !isSpooled || unsaved.count >= Self.batchSize { resume() }
    }

    /// Starts no further write, because iOS kills an app that is suspended with a file lock. The rest stays in the spool.
    func suspend() { isSuspended = true }

    /// Writes whatever is unsaved, without waiting for more. Call it only on a sign that the app is running.
    func resume() {
        waiting?.cancel()
        waiting = nil
        let hasBackgroundActivity = isWriting && !isSuspended
        isSuspended = false
        guard hasWork, !hasBackgroundActivity else { return }
        guard !isWriting else { return beginBackgroundActivity() }
        isWriting = true
        Task {
            // Inside the task, because `UIApplication.shared` does not exist yet while an `App` is being initialised.
            beginBackgroundActivity()
            await writeAll()
            isWriting = false
            activity.end()
            if isBatching, !isSuspended { waitForBatch() }
        }
    }

    private func waitForBatch() {
        waiting = Task {
            await pause()
            if !Task.isCancelled { resume() }
        }
    }

    private func beginBackgroundActivity() { activity.begin { [weak self] in self?.suspend() } }

    private var hasWork: Bool { !unsaved.isEmpty || !hasRecovered }

    private func writeAll() async {
        var failures = 0
        while hasWork, !isSuspended {
            do {
                try await writeBatch()
                failures = 0
                if error != nil { error = nil }
            } catch {
                self.error = AmbitError(error)
                failures += 1
                await backoff(failures)
            }
        }
    }

    private func writeBatch() async throws {
        let store = try await container.openStore()
        if !hasRecovered {
            // The spool has the fixes of earlier launches, followed by those of this one that could be written to it.
            let spooled = try files?.fixes().compactMap { $0.sanitized(now: Date()) } ?? []
            let known = Set(spooled)
            (unsaved, hasRecovered) = (spooled + unsaved.filter { !known.contains($0) }, true)
        }
        let batch = Array(unsaved.prefix(Self.batchSize))
        if !batch.isEmpty { try await store.append(batch, to: layer) }
        unsaved.removeFirst(batch.count)
        if unsaved.isEmpty { files?.removeFixes() }
    }
}

/// What a recorder keeps beside its store for the next launch: that it was on, and the fixes that are not yet saved.
///
/// They are plain files because they are needed exactly when the store is busy or will not open.
struct RecorderFiles {
    private struct Entry: Codable {
        let coordinate: Coordinate
        let time: Date?
        let accuracy: Double?
        let altitude: Double?
        let speed: Double?
        let device: String?
    }

    /// An empty file that exists while the recorder is on.
    private let flag: URL
    private let spool: URL

    init(layer: String, beside store: URL) {
        // A layer's name may have any character, and the store ignores its case.
        let name = layer.lowercased().addingPercentEncoding(withAllowedCharacters: .alphanumerics) ?? ""
        (flag, spool) = (
            URL(filePath: "\(store.path)-\(name).recording"), URL(filePath: "\(store.path)-\(name).fixes")
        )
    }

    var wasRecording: Bool { FileManager.default.fileExists(atPath: flag.path) }

    var hasFixes: Bool { FileManager.default.fileExists(atPath: spool.path) }

    func setRecording(_ isRecording: Bool) throws {
        if isRecording {
            try append(Data(), to: flag)
        } else if wasRecording {
            try FileManager.default.removeItem(at: flag)
        }
    }

    func add(_ fix: Fix) throws {
        let entry = Entry(
            coordinate: fix.coordinate, time: fix.time, accuracy: fix.accuracy, altitude: fix.altitude,
            speed: fix.speed, device: fix.device)
        // The line break comes first, so a line that was cut short cannot spoil the next.
        try append(Data("\n".utf8) + JSONEncoder().encode(entry), to: spool)
    }

    func fixes() throws -> [Fix] {
        guard hasFixes else { return [] }
        let decoder = JSONDecoder()
        return try Data(contentsOf: spool).split(separator: UInt8(ascii: "\n")).compactMap {
            try? decoder.decode(Entry.self, from: $0)
        }.map {
            Fix(
                $0.coordinate, time: $0.time, accuracy: $0.accuracy, altitude: $0.altitude, speed: $0.speed,
                device: $0.device)
        }
    }

    /// A failure is harmless: the next launch appends the fixes again, and the store skips the duplicates.
    func removeFixes() { try? FileManager.default.removeItem(at: spool) }

    private func append(_ data: Data, to url: URL) throws {
        try FileManager.default.createDirectory(at: url.deletingLastPathComponent(), withIntermediateDirectories: true)
        let descriptor = open(url.path, O_WRONLY | O_CREAT | O_APPEND, 0o600)
        guard descriptor >= 0 else {
            throw AmbitError(
                .storage, about: url.path, "\(url.path) cannot be written: \(String(cString: strerror(errno))).")
        }
        try FileHandle(fileDescriptor: descriptor, closeOnDealloc: true).write(contentsOf: data)
    }
}
