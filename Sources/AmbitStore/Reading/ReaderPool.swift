import AmbitIndex
import AmbitSupport
import Foundation

/// The reading side of a store: a pool of connections, so that a query waits neither for a writer nor for other queries.
final class ReaderPool: @unchecked Sendable {  // `lock` guards `probe` and `latest`, and `condition` the connections.
    let executor = QueryExecutor()
    private let path: String
    private let options: StoreConfiguration

    /// Snapshots start one at a time, so their versions are in the order of the commits.
    private let lock = NSLock()
    /// Values of `data_version` can be compared only on one connection. So this one is polled just before and just
    /// after a pooled connection starts its transaction. If both values are equal, they identify the state that the
    /// transaction sees.
    private var probe: Connection
    private var latest: (state: StoreState, dataVersion: Int64?, schemaVersion: Int64?)

    private let condition = NSCondition()
    private var idle: [Connection] = []
    private var busyCount = 0

    init(path: String, options: StoreConfiguration) throws {
        (self.path, self.options) = (path, options)
        probe = try options.connectForPolling(path: path, busyTimeout: options.busyTimeout)
        if options.restriction == nil { try StoreFile.upgradeIfNeeded(probe) }
        latest = (StoreState(Catalogue(), loader: IndexLoader(options: options)), nil, nil)
        idle = [try connect()]
    }

    var cache: ColumnCache { lock.withLock { latest.state.loader.cache } }

    /// Runs `body` against the latest committed state. It runs again if it meets a damaged index.
    func read<Output>(_ body: (StoreSnapshot) throws -> Output) throws -> Output {
        let cancellation = Cancellation.current
        try cancellation?.check()
        let connection = try checkOut(among: 2 * QueryExecutor.limit) { try condition.wait(unless: cancellation) }
        var state: StoreState?
        let connections = ConnectionGroup(connection) { [self] in state.flatMap(secondConnection) }
        defer { connections.finish().forEach(checkIn) }
        var begun = try begin(on: connection)
        while let restriction = options.restriction, try !restriction.hidesTables(on: connection) {
            try connection.endReading()
            try restriction.hideTables(on: connection)
            begun = try begin(on: connection)
        }
        state = begun
        let output = try StoreSnapshot(of: begun, on: connection, among: connections, cancellation: cancellation).run(
            body)
        try connection.checkFile()
        return output
    }

    /// Lends a connection without reading the catalogue, for a statement that needs no snapshot.
    func withConnection<Output>(_ body: (Connection) throws -> Output) throws -> Output {
        let connection = try checkOut(among: 2 * QueryExecutor.limit) { condition.wait() }
        defer { checkIn(connection) }
        return try body(connection)
    }

    /// Starts a transaction, and returns the state that it sees.
    private func begin(on connection: Connection) throws -> StoreState {
        try lock.withLock {
            if probe.isOutdated {
                probe = try options.connectForPolling(path: path, busyTimeout: options.busyTimeout)
                latest = (
                    StoreState(Catalogue(), loader: IndexLoader(options: options, version: latest.state.version)), nil,
                    nil
                )
            }
            let before = try probe.integer("PRAGMA data_version")
            try connection.beginReading()
            let after = try probe.integer("PRAGMA data_version")
            if after == latest.dataVersion { return latest.state }

            try StoreFile.checkFormat(connection)
            let schemaVersion = try connection.integer("PRAGMA schema_version")
            var catalogue = latest.state.wholeCatalogue
            if schemaVersion != latest.schemaVersion || catalogue.dependsOnRows {
                catalogue = try Catalogue(reading: connection)
            }
            let state = try StoreState(
                catalogue, loader: IndexLoader(after: latest.state.loader, catalogue: catalogue), after: latest.state,
                shown: options.restriction.map { try ShownState(of: catalogue, under: $0, connection) })
            // If a commit came between the two polls, the state's version is unknown, so no later transaction may share
            // it.
            latest = (state, before == after ? after : nil, schemaVersion)
            return state
        }
    }

    /// A further connection for a second core, unless the store has changed since `state` or the pool has none to spare.
    private func secondConnection(seeing state: StoreState) -> Connection? {
        // Half of the pool is kept for queries that have no connection yet.
        guard let connection = try? checkOut(among: QueryExecutor.limit, orElse: { throw CancellationError() }) else {
            return nil
        }
        let isSame = try? lock.withLock {
            try connection.beginReading()
            return try latest.state === state && probe.integer("PRAGMA data_version") == latest.dataVersion
        }
        if isSame != true { checkIn(connection) }
        return isSame == true ? connection : nil
    }

    /// `wait` is called, under the lock, for as long as `limit` connections are in use.
    private func checkOut(among limit: Int, orElse wait: () throws -> Void) throws -> Connection {
        let spare = try condition.withLock {
            while busyCount >= limit { try wait() }
            busyCount += 1
            return idle.popLast()
        }
        if let spare, !spare.isOutdated { return spare }
        do { return try connect() } catch {
            condition.withLock { busyCount -= 1 }
            throw error
        }
    }

    private func checkIn(_ connection: Connection) {
        let isUsable = (try? connection.endReading()) != nil
        condition.withLock {
            // The pool is a stack, so all but the top few connections are used only at peaks and need no page cache.
            if idle.count >= 4 { idle[idle.count - 4].releaseMemory() }
            if isUsable { idle.append(connection) }
            busyCount -= 1
            condition.broadcast()
        }
    }

    private func connect() throws -> Connection {
        try options.connectToRead(path: path)
    }
}
