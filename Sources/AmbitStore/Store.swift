import AmbitIndex
import AmbitSupport
import AmbitTracks
import Foundation

/// One SQLite file of places, tracks and shapes.
///
/// A store may be used from any thread, and other processes may read and write the file while it is open.
/// It closes when the last reference to it goes.
public final class Store: LayerSource, SnapshotProvider {
    /// How a store is opened, uses memory and waits for others.
    public struct Options: Hashable, Sendable {
        /// The most bytes of index to keep in memory. The default is 200 MB on macOS and Linux, and 24 MB elsewhere.
        ///
        /// On Apple's systems, the cache is emptied whenever memory runs short.
        public var cacheSize = defaultCacheSize
        /// How many seconds a write waits for another writer before it throws. The default is 10.
        public var busyTimeout: TimeInterval = 10
        /// Whether a missing file is created, as it is by default.
        public var createsFile = true
        /// Every migration that the app has ever had, oldest first. Opening the store runs those that it has not had.
        public var migrations: [Migration] = []
        /// Whether a store may be used although it has had a migration that is not in ``migrations``.
        ///
        /// By default it is refused, since a newer app may have changed what its values mean. A tool that works on any
        /// store sets this.
        public var allowsUnknownMigrations = false
        /// The most records in a block of the index.
        package var blockCapacity = Block.standardCapacity
        /// How many fixes of a track are drawn in advance together.
        package var renderedRangeSize = RenderPlan.standardSize
        /// How many seconds the store must go without a write before the change log is merged into the saved indexes.
        package var compactionDelay: TimeInterval = 5
        /// The folders whose sources are remembered by relative paths.
        package var appFolders = AppFolders.current
        /// With a restriction the file is opened read-only, and must exist. Nothing else in it can be read.
        package var restriction: Restriction?

        package static let phoneCacheSize = 24 << 20
        #if os(macOS) || os(Linux) || targetEnvironment(macCatalyst)
            private static let defaultCacheSize = 200 << 20
        #else
            private static let defaultCacheSize = phoneCacheSize
        #endif

        /// Creates the default options.
        public init() {}

        /// Creates the default options, with an app's migrations.
        public init(migrations: [Migration]) { self.migrations = migrations }

        /// The options of the `ambit` command, which works on any app's store.
        package static var forAnyApp: Options {
            var options = Options()
            options.allowsUnknownMigrations = true
            return options
        }

        var configuration: StoreConfiguration {
            StoreConfiguration(
                cacheSize: cacheSize, busyTimeout: busyTimeout, blockCapacity: blockCapacity,
                renderedRangeSize: renderedRangeSize, appFolders: appFolders, restriction: restriction)
        }
    }

    /// The store's file.
    public let url: URL
    let configuration: StoreConfiguration
    let readers: ReaderPool
    let writer: Writer
    let monitor: ChangeMonitor
    let history = UndoHistory()
    let trackerQueue: TrackerQueue
    let queueRetries = DispatchQueue(label: "Ambit.queue", qos: .userInitiated)
    let isQueueRetryScheduled = Locked(false)
    /// Held only so that a temporary store's files last as long as the store.
    private let temporaryFolder: TemporaryFolder?

    /// Opens the store at `url`, and creates it if it is missing.
    ///
    /// - Throws: ``AmbitError`` if the file is not a store or is from a newer version of Ambit or of the app. It is
    ///   then left untouched. A migration that fails throws its error, and leaves the store as the one before it did.
    public convenience init(at url: URL, options: Options = Options()) throws {
        try self.init(at: url, options: options, in: nil)
    }

    /// Returns a new, empty store for previews and tests. It is deleted once it is released, or when the process exits.
    ///
    /// It behaves like any other store, but its ``url`` is in a private temporary folder and its writes are never
    /// synced, so they run at the speed of memory. After a crash, the folder stays until the system clears it.
    ///
    /// - Parameters:
    ///   - options: How the store uses memory and waits for others.
    ///   - fill: Adds its first records, which are not a step that can be undone.
    /// - Returns: The store.
    public static func inMemory(options: Options = Options(), _ fill: (Editor) throws -> Void = { _ in }) throws
        -> Store
    {
        let folder = try TemporaryFolder()
        let store = try Store(at: URL(filePath: folder.path + "/store.ambit"), options: options, in: folder)
        try store.editNow(undoable: false, fill)
        return store
    }

    private init(at url: URL, options: Options, in temporaryFolder: TemporaryFolder?) throws {
        let path = url.absoluteURL.path
        let migrations = try MigrationList(
            options.migrations.map(\.name), allowsUnknown: options.allowsUnknownMigrations)
        let creates = options.createsFile && options.restriction == nil || temporaryFolder != nil
        try StoreFile.prepare(path: path, creates: creates, busyTimeout: options.busyTimeout)
        (self.url, self.temporaryFolder, configuration) = (url, temporaryFolder, options.configuration)
        readers = try ReaderPool(path: path, options: configuration)
        monitor = try ChangeMonitor(path: path, options: configuration)
        writer = Writer(path: path, options: configuration, monitor: monitor, history: history, migrations: migrations)
        trackerQueue = TrackerQueue(beside: url)
        guard !isReadOnly else {
            try read { try $0.checkRestriction() }
            return
        }
        try apply(options.migrations, listedIn: migrations)
        recoverQueue()
        // Frames are right without compaction, so a store that is busy or read-only can stay as it is.
        let compaction = Debouncer(delay: options.compactionDelay) { [weak self] in try? self?.compact() }
        monitor.passiveListener.withLock { $0 = compaction.trigger }
        compaction.trigger()
    }

    package var isInMemory: Bool { temporaryFolder != nil }

    /// Whether it was opened with a ``Restriction``, so that every write throws.
    package var isReadOnly: Bool { configuration.restriction != nil }

    /// A connection outside the pool, for long work that should not hold up queries.
    func connectToRead() throws -> Connection {
        // Such a connection sees the whole file.
        try configuration.requireOwner()
        return try configuration.connectToRead(path: url.absoluteURL.path)
    }

    /// How Ambit reads the store.
    public var snapshots: Snapshots { Snapshots(self) }

    package var executor: QueryExecutor { readers.executor }

    /// Calls `body` with a snapshot of the latest committed state, concurrently with other reads and writes. `body`
    /// runs a second time if it meets a damaged index.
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

extension Store {
    /// Opens the store of this name in Application Support, where an app may write, and creates it if it is missing.
    ///
    /// - Parameters:
    ///   - name: The file's name, without its extension.
    ///   - options: How the store uses memory and waits for others.
    public convenience init(named name: String, options: Options = Options()) throws {
        try self.init(makingFolderOf: Self.url(named: name), options: options)
    }

    package convenience init(makingFolderOf url: URL, options: Options) throws {
        // If this fails, the store's own error says more.
        try? FileManager.default.createDirectory(at: url.deletingLastPathComponent(), withIntermediateDirectories: true)
        try self.init(at: url, options: options)
    }

    package static func url(
        named name: String, in directory: FileManager.SearchPathDirectory = .applicationSupportDirectory
    ) -> URL {
        let support = FileManager.default.urls(for: directory, in: .userDomainMask).first
        // A Mac app outside the sandbox shares that folder with every other.
        let folder = (support ?? URL(filePath: NSHomeDirectory())).appending(
            path: Bundle.main.bundleIdentifier ?? "Ambit")
        return folder.appending(path: name + ".ambit")
    }
}
