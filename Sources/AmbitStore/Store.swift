import AmbitIndex
import AmbitSupport
import AmbitTracks
import Foundation

/// One SQLite file of places, tracks and shapes.
///
/// A store may be used from any thread, and other processes may read and write the file while it is open.
/// It closes when the last reference to it goes.
public final class Store: LayerSource, SnapshotProvider {
    /// How a store uses memory and waits for others.
    public struct Options: Hashable, Sendable {
        /// The most bytes of index to keep in memory. The default is 200 MB.
        public var cacheSize = 200 << 20
        /// How many seconds a write waits for another writer before it throws. The default is 10.
        public var busyTimeout: TimeInterval = 10
        /// Whether a missing file is created, as it is by default.
        public var createsFile = true
        package var blockCapacity = Block.standardCapacity
        package var renderedRangeSize = RenderPlan.standardSize
        /// A test that reads the log turns this off.
        package var tidiesItself = true
        package var messageSizeLimit = 64 << 20

        /// Creates the default options.
        public init() {}
    }

    /// The store's file.
    public let url: URL
    let options: Options
    let readers: ReaderPool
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
        readers = try ReaderPool(path: path, options: options)
        monitor = try ChangeMonitor(path: path, options: options)
        writer = Writer(path: path, options: options, monitor: monitor, history: history)
        trackerQueue = TrackerQueue(beside: url)
        recoverQueue()
        guard options.tidiesItself else { return }
        let upkeep = UpkeepTimer(for: self)
        monitor.listenPassively(upkeep.noteChange)
        upkeep.noteChange()
    }

    /// How Ambit reads the store.
    public var snapshots: Snapshots { Snapshots(self) }

    package var executor: QueryExecutor { readers.executor }

    /// Lends the latest committed state, beside any other reads and writes. `body` may run twice.
    package func read<Output>(_ body: (StoreSnapshot) throws -> Output) throws -> Output { try readers.read(body) }

    /// Like ``read(_:)``, on a thread of its own. It stops if the task is cancelled.
    package func asyncRead<Output: Sendable>(_ body: @escaping @Sendable (StoreSnapshot) throws -> Output) async throws
        -> Output
    {
        try await executor.run { try self.read(body) }
    }

    package func withSnapshot<Output>(_ body: (any Snapshot) throws -> Output) throws -> Output { try read(body) }

    package func onChange(_ listener: @escaping @Sendable () -> Void) -> Subscription { monitor.listen(listener) }
}
