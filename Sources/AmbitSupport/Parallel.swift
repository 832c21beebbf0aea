import Foundation

private let coreCount = ProcessInfo.processInfo.activeProcessorCount

/// Runs `body` on consecutive slices of `0..<count`, on all cores if that pays, and returns the results in order.
///
/// `body` must be safe to run on several threads at once.
@usableFromInline
package func inSlices<Output>(of count: Int, inParallel: Bool, _ body: (Range<Int>) throws -> Output) throws -> [Output]
{
    // More slices than cores, so that a core that wakes late does not hold up the rest.
    let slices = min(count, coreCount * 8)
    guard inParallel, slices > 1, coreCount > 1 else { return [try body(0..<count)] }
    let lock = NSLock()
    nonisolated(unsafe) var results = [Result<Output, any Error>?](repeating: nil, count: slices)  // Guarded by lock.
    withoutActuallyEscaping(body) { body in
        nonisolated(unsafe) let body = body
        DispatchQueue.concurrentPerform(iterations: slices) { slice in
            let result = Result {
                try withAutoreleasePool { try body(count * slice / slices..<count * (slice + 1) / slices) }
            }
            lock.withLock { results[slice] = result }
        }
    }
    return try results.compactMap { try $0?.get() }
}

/// Like `map`, but on all cores if there are more than `threshold` elements.
@inlinable
package func parallelMap<Element, Output>(
    _ elements: [Element], ifMoreThan threshold: Int, _ body: (Element) throws -> Output
) throws -> [Output] {
    guard elements.count > threshold else { return try elements.map(body) }
    return Array(try inSlices(of: elements.count, inParallel: true) { try elements[$0].map(body) }.joined())
}

/// Runs `one` on this thread and `other` beside it, so that the serial steps of either leave no core idle.
@discardableResult
package func sideBySide<Output>(_ one: () throws -> Output, _ other: () throws -> Void) throws -> Output {
    try withoutActuallyEscaping(other) { other in
        let job = SharedJob(other)
        // Not `concurrentPerform`, since a parallel loop nested inside it would run on a single thread.
        DispatchQueue.global(qos: .userInitiated).async { _ = try? job.finish() }
        let first = Result(catching: one)
        try job.finish()
        return try first.get()
    }
}

/// Work that runs once, on whichever thread calls ``finish()`` first. The others wait for its result. So no thread ever
/// waits for a worker that has not been scheduled yet.
package final class SharedJob<Output>: @unchecked Sendable {  // `lock` guards `state`.
    private enum State {
        case waiting(() throws -> Output)
        case done(Result<Output, any Error>)
    }

    private let lock = NSLock()
    private var state: State

    package init(_ work: @escaping () throws -> Output) { state = .waiting(work) }

    package func finish() throws -> Output {
        try lock.withLock {
            switch state {
            case .done(let result): return try result.get()
            case .waiting(let work):
                let result = Result { try withAutoreleasePool(work) }
                state = .done(result)
                return try result.get()
            }
        }
    }
}

/// A bounded pipeline: one producer thread adds jobs, which run in order on a second core. The producer blocks while
/// four are outstanding.
///
/// The producer must call ``finish()`` before it touches anything that the jobs use.
package final class SideQueue: @unchecked Sendable {  // `failure` is only touched on `queue`.
    private let queue: DispatchQueue
    private let freeSlots = DispatchSemaphore(value: 4)
    private var failure: (any Error)?
    private let hasFailed = Locked(false)
    /// Only the thread that adds the work touches it.
    private var isIdle = true

    package init(label: String) { queue = DispatchQueue(label: label) }

    package func add(_ work: @escaping () throws -> Void) throws {
        nonisolated(unsafe) let work = work
        freeSlots.wait()
        // Report a failure, such as a full disk, now and not only after the producer's last job.
        if hasFailed.value {
            freeSlots.signal()
            return try finish()
        }
        isIdle = false
        queue.async { [self] in
            defer { freeSlots.signal() }
            guard failure == nil else { return }
            do { try withAutoreleasePool(work) } catch {
                failure = error
                hasFailed.withLock { $0 = true }
            }
        }
    }

    /// Waits for all the work, and throws the error of the first piece that failed.
    package func finish() throws {
        guard !isIdle else { return }
        if let failure = queue.sync(execute: { failure }) { throw failure }
        isIdle = true
    }
}
