import Foundation

extension Store {
    /// How many seconds a post waits for another writer. Some trackers give up on a slow server.
    private static let longestTrackerWait = 2.0

    /// Puts a tracker's batch on disk: in the store, or in its queue while another writer holds the store.
    ///
    /// It is no step to undo. Nothing in the batch can make it throw, so an error always means "try again later".
    ///
    /// - Returns: False if there is no room for the batch's unread messages. Its fixes and visits are kept even so.
    package func record(_ batch: TrackerBatch) throws -> Bool {
        do {
            // Whether an untimed fix is a resend depends on the order, so a batch never overtakes the queue.
            if !trackerQueue.isEmpty { try storeEarliestQueued(waiting: 0) }
            if trackerQueue.isEmpty {
                return try writeBatches(waiting: Self.longestTrackerWait) { writer in
                    let (admitted, isWhole) = try admit(batch, beside: MessageTable.Usage(), on: writer.connection)
                    try writer.write(admitted)
                    return isWhole
                }
            }
        } catch let error as AmbitError where error.kind == .busy && !isInMemory {}
        var (admitted, isWhole) = (batch, true)
        if !batch.unread.isEmpty {
            let queued = trackerQueue.messageUsage
            (admitted, isWhole) = try read { try admit(batch, beside: queued, on: $0.connection) }
        }
        try trackerQueue.add(admitted)
        queueTimer.start(for: self)
        return isWhole
    }

    /// Moves all of the queue into the store. Each transaction waits up to `seconds` for another writer.
    func storeQueued(waiting seconds: Double) throws {
        while !trackerQueue.isEmpty { try storeEarliestQueued(waiting: seconds) }
    }

    /// Stores what a crash or a stopped server left in the queue, now if the store is free and otherwise later.
    func recoverQueue() {
        do { try storeQueued(waiting: 0) } catch { queueTimer.start(for: self) }
    }

    private func storeEarliestQueued(waiting seconds: Double) throws {
        let stored = try writeBatches(waiting: seconds) { writer in
            try trackerQueue.takeEarliest(on: writer.connection, store: writer.write)
        }
        try trackerQueue.remove(stored)
    }

    private func writeBatches<Output>(waiting seconds: Double, _ body: (BatchWriter) throws -> Output) throws -> Output
    {
        // The writer counts its timeout from `start`, so an earlier start shortens the wait.
        let start = Date(timeIntervalSinceNow: min(0, seconds - options.busyTimeout))
        return try editNow(undoable: false, since: start) { try body(BatchWriter(rows: $0.rows)) }
    }

    /// The batch as it may be stored. If its new messages do not all fit, it has none, and they are not counted either.
    private func admit(_ batch: TrackerBatch, beside queued: MessageTable.Usage, on connection: Connection) throws
        -> (batch: TrackerBatch, isWhole: Bool)
    {
        let table = MessageTable(connection: connection)
        let new = try table.new(among: batch.unread)
        guard !new.isEmpty else { return (batch, true) }
        let needed = try table.usage() + queued + MessageTable.Usage(of: new)
        if needed.count <= MessageTable.countLimit, needed.size <= options.messageSizeLimit { return (batch, true) }
        var rest = batch
        (rest.unread, rest.rejections) = ([], Rejections())
        return (rest, false)
    }
}

/// Tries again and again to move a store's queue into it, until the queue is empty or the store is closed.
final class QueueTimer: @unchecked Sendable {  // `lock` guards `isScheduled`.
    private let lock = NSLock()
    private let queue = DispatchQueue(label: "Ambit.queue", qos: .userInitiated)
    private var isScheduled = false

    func start(for store: Store, after seconds: Double = 0.1) {
        lock.withLock {
            guard !isScheduled else { return }
            isScheduled = true
            queue.asyncAfter(deadline: .now() + seconds) { [weak store] in
                self.lock.withLock { self.isScheduled = false }
                guard let store else { return }
                do { try store.storeQueued(waiting: 0) } catch {
                    // A full disk or a read-only store is not over as soon as a write is.
                    self.start(for: store, after: (error as? AmbitError)?.kind == .busy ? 0.1 : 10)
                }
            }
        }
    }
}
