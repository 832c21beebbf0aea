import AmbitSupport
import Foundation

extension Store {
    /// How many seconds a post waits for another writer. Some trackers give up on a slow server.
    private static let longestTrackerWait = 2.0

    /// Puts a tracker's batch on disk: in the store, or in its queue while another writer holds the store.
    ///
    /// It cannot be undone. Nothing in the batch can make it throw, so an error always means "try again later".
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
        } catch let error as AmbitError where error.kind == .busy {}
        var (admitted, isWhole) = (batch, true)
        if !batch.unread.isEmpty {
            let queued = trackerQueue.messageUsage
            (admitted, isWhole) = try read { try admit(batch, beside: queued, on: $0.connection) }
        }
        try trackerQueue.add(admitted)
        scheduleQueueRetry()
        return isWhole
    }

    /// Moves all of the queue into the store. Each transaction waits up to `seconds` for another writer.
    func storeQueued(waiting seconds: Double) throws {
        while !trackerQueue.isEmpty { try withAutoreleasePool { try storeEarliestQueued(waiting: seconds) } }
    }

    /// Stores what a crash or a stopped server left in the queue, now if the store is free and otherwise later.
    func recoverQueue() {
        do { try storeQueued(waiting: 0) } catch { scheduleQueueRetry() }
    }

    /// Keeps trying to move the queue into the store, until the queue is empty or the store is released.
    private func scheduleQueueRetry(after seconds: Double = 0.1) {
        let wasScheduled = isQueueRetryScheduled.withLock { isScheduled in
            defer { isScheduled = true }
            return isScheduled
        }
        guard !wasScheduled else { return }
        queueRetries.asyncAfter(deadline: .now() + seconds) { [weak self] in
            guard let self else { return }
            isQueueRetryScheduled.withLock { $0 = false }
            do { try storeQueued(waiting: 0) } catch {
                // A full disk or a read-only store lasts much longer than another writer's transaction.
                scheduleQueueRetry(after: (error as? AmbitError)?.kind == .busy ? 0.1 : 10)
            }
        }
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
        let start = Date(timeIntervalSinceNow: min(0, seconds - configuration.busyTimeout))
        return try editNow(undoable: false, since: start) { try body(BatchWriter(rows: $0.rows)) }
    }

    /// Applies the limits on kept messages. If the batch's new messages do not all fit, it loses its messages and their
    /// count of rejections.
    private func admit(_ batch: TrackerBatch, beside queued: MessageTable.Usage, on connection: Connection) throws
        -> (batch: TrackerBatch, isWhole: Bool)
    {
        let table = MessageTable(connection: connection)
        let new = try table.new(among: batch.unread)
        guard !new.isEmpty else { return (batch, true) }
        let needed = try table.usage() + queued + MessageTable.Usage(of: new)
        if needed.count <= MessageTable.countLimit, needed.size <= MessageTable.sizeLimit { return (batch, true) }
        var rest = batch
        (rest.unread, rest.rejections) = ([], Rejections())
        return (rest, false)
    }

    /// Returns the trackers' messages that gave no record, and lists up to `limit` of them.
    ///
    /// They are kept until ``erase(_:)`` removes them.
    public func trackerMessages(limit: Int = 50) async throws -> TrackerMessages {
        try await asyncRead { try $0.trackerMessages(limit: limit) }
    }

    /// Returns a kept message as it was sent, or nil if there is none with this id.
    public func trackerMessageBody(_ id: TrackerMessage.ID) async throws -> Data? {
        try await asyncRead { try $0.trackerMessageBody(id) }
    }
}
