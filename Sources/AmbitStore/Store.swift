import AmbitIndex
import Foundation

/// One SQLite file of places, tracks and shapes.
///
/// A store may be used from any thread, and other processes may read and write the file while it is open.
/// It closes when the last reference to it goes.
public final class Store: Sendable {
    /// How a store uses memory and waits for others.
    public struct Options: Hashable, Sendable {
        /// The most bytes of index to keep in memory. The default is 200 MB.
        public var cacheSize = 200 << 20
        /// How many seconds a write waits for another writer before it throws. The default is 10.
        public var busyTimeout: TimeInterval = 10
        /// Whether a missing file is created, as it is by default.
        public var createsFile = true
        package var blockCapacity = Block.standardCapacity
        package var chapterSize = ChapterPlan.standardSize
        /// A test that reads the log turns this off.
        package var tidiesItself = true
        package var messageSizeLimit = 64 << 20

        /// Creates the default options.
        public init() {}
    }

    /// The store's file.
    public let url: URL
    let options: Options
    let reader: Reader
    let writer: Writer
    let monitor: ChangeMonitor
    let history = UndoHistory()
    let trackerQueue: TrackerQueue
    let queueTimer = QueueTimer()

    /// Opens the store at `url`, and creates it if it is missing.
    ///
    /// - Throws: ``AmbitError`` if the file is not a store or is from a newer version. It is then left untouched.
    public init(at url: URL, options: Options = Options()) throws {
        let path = url.absoluteURL.path
        try StoreFile.prepare(path: path, creates: options.createsFile, busyTimeout: options.busyTimeout)
        self.url = url
        self.options = options
        reader = try Reader(path: path, options: options)
        monitor = try ChangeMonitor(path: path, options: options)
        writer = Writer(path: path, options: options, monitor: monitor, history: history)
        trackerQueue = TrackerQueue(beside: url)
        recoverQueue()
        guard options.tidiesItself else { return }
        let upkeep = UpkeepTimer(for: self)
        monitor.listenPassively(upkeep.noteChange)
        upkeep.noteChange()
    }

    func read<Output: Sendable>(_ body: @escaping @Sendable (Snapshot) throws -> Output) async throws -> Output {
        try await reader.queue.run { try self.reader.read(body) }
    }
}
