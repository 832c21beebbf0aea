import Foundation

/// The batches that came while another writer held the store. Each is a file in the folder `STORE-queue`.
///
/// Any number of processes may add to it. Only one that holds the store's write lock takes from it. The folder exists
/// only while something is in it.
struct TrackerQueue: Sendable {
    /// The names of the files that the latest transaction stored. A crash may have left them undeleted.
    private static let storedSetting = "tracker_queue_stored"
    private static let (suffix, partialSuffix) = (".json", ".draft")

    private let folder: URL

    init(beside store: URL) {
        folder = URL(filePath: store.absoluteURL.resolvingSymlinksInPath().path + "-queue")
    }

    var isEmpty: Bool { names(ending: Self.suffix).isEmpty }

    /// What its unread messages will take up in the store. The files' names say, so none has to be read.
    var messageUsage: MessageTable.Usage {
        names(ending: Self.suffix).reduce(into: MessageTable.Usage()) { usage, name in
            let numbers = name.split(separator: "_").dropFirst().prefix(2).compactMap { UInt32($0) }
            if numbers.count == 2 { usage = usage + MessageTable.Usage(count: Int(numbers[0]), size: Int(numbers[1])) }
        }
    }

    /// Adds a batch, which is on disk when this returns.
    func add(_ batch: TrackerBatch) throws {
        // The names sort in the order of arrival.
        let microseconds = Int64(Date().timeIntervalSince1970 * 1e6)
        let usage = MessageTable.Usage(of: batch.unread)
        let stem = "\(folder.path)/\(microseconds)_\(usage.count)_\(usage.size)_\(UUID().uuidString)"
        let partial = stem + Self.partialSuffix
        defer { unlink(partial) }
        let file = try create(partial)
        try file.write(contentsOf: JSONEncoder().encode(batch))
        guard syncToDisk(file.fileDescriptor), rename(partial, stem + Self.suffix) == 0,
            syncToDisk(folder: folder), syncToDisk(folder: folder.deletingLastPathComponent())
        else { throw AmbitError.notCreated(partial) }
    }

    /// Hands the earliest batches to `store`, within a write transaction, and returns their files' names.
    func takeEarliest(on connection: Connection, store: (TrackerBatch) throws -> Void) throws -> [String] {
        let stored = try connection.settings()[Self.storedSetting]?.split(separator: " ").map(String.init) ?? []
        let (queued, done) = (names(ending: Self.suffix), Set(stored))
        try remove(queued.filter(done.contains))
        var (taken, count) = ([String](), 0)
        for name in queued where !done.contains(name) && count < TrackerBatch.capacity && taken.count < 1000 {
            let batch = Self.decode(try Data(contentsOf: folder.appending(path: name)))
            try store(batch)
            taken.append(name)
            count += batch.count
        }
        if !taken.isEmpty { try connection.saveSettings([Self.storedSetting: taken.joined(separator: " ")]) }
        return taken
    }

    /// Deletes files whose batches have been committed, and the folder if that empties it.
    func remove(_ names: [String]) throws {
        guard !names.isEmpty else { return }
        for name in names where unlink(folder.appending(path: name).path) != 0 && errno != ENOENT {
            throw AmbitError(.storage, about: folder.path, "The files in \(folder.path) cannot be deleted.")
        }
        _ = syncToDisk(folder: folder)
        rmdir(folder.path)
    }

    /// Deletes what a crash left half written. If one is still being written, its post fails and is sent again.
    func removePartialFiles() throws { try remove(names(ending: Self.partialSuffix)) }

    private func names(ending suffix: String) -> [String] {
        // Every post asks, and nearly always there is no folder.
        guard access(folder.path, F_OK) == 0 else { return [] }
        let all = (try? FileManager.default.contentsOfDirectory(atPath: folder.path)) ?? []
        return all.filter { $0.hasSuffix(suffix) }.sorted()
    }

    private func create(_ path: String) throws -> FileHandle {
        // Another thread or process may remove the empty folder between the two calls.
        for _ in 0..<10 {
            guard mkdir(folder.path, 0o700) == 0 || errno == EEXIST else { break }
            let descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0o600)
            if descriptor >= 0 { return FileHandle(fileDescriptor: descriptor, closeOnDealloc: true) }
            guard errno == ENOENT else { break }
        }
        throw AmbitError.notCreated(path)
    }

    /// A damaged file becomes a kept message, so that it neither blocks the queue nor is lost.
    private static func decode(_ data: Data) -> TrackerBatch {
        if let batch = try? JSONDecoder().decode(TrackerBatch.self, from: data) { return batch }
        var batch = TrackerBatch(layer: "")
        batch.unread = [TrackerBatch.Unread(from: "Ambit", reason: "a file of the queue is damaged", body: data)]
        return batch
    }

}
