import Foundation

private let coreCount = ProcessInfo.processInfo.activeProcessorCount

/// Runs `body` on consecutive slices of `0..<count`, on all cores if that pays, and returns the results in order.
///
/// `body` must be safe to run on several threads at once.
func inSlices<Output>(of count: Int, inParallel: Bool, _ body: (Range<Int>) throws -> Output) throws -> [Output] {
    // More slices than cores, so that a core that wakes late does not hold up the rest.
    let slices = min(count, coreCount * 4)
    guard inParallel, slices > 1, coreCount > 1 else { return [try body(0..<count)] }
    let lock = NSLock()
    nonisolated(unsafe) var results = [Result<Output, any Error>?](repeating: nil, count: slices)  // Guarded by lock.
    withoutActuallyEscaping(body) { body in
        nonisolated(unsafe) let body = body
        DispatchQueue.concurrentPerform(iterations: slices) { slice in
            let result = Result { try body(count * slice / slices..<count * (slice + 1) / slices) }
            lock.withLock { results[slice] = result }
        }
    }
    return try results.compactMap { try $0?.get() }
}

/// Runs two pieces of work at once, so that neither leaves a core idle in the steps that it cannot share out.
package func sideBySide(_ one: () throws -> Void, _ other: () throws -> Void) throws {
    // Not `concurrentPerform`, inside which a further one would run on a single thread.
    let group = DispatchGroup()
    nonisolated(unsafe) var outcome = Result<Void, any Error>.success(())  // Read only after the wait.
    try withoutActuallyEscaping(other) { other in
        nonisolated(unsafe) var work: (() throws -> Void)? = other
        DispatchQueue.global(qos: .userInitiated).async(group: group) {
            outcome = Result { try work?() }
            work = nil
        }
        defer { group.wait() }
        try one()
    }
    try outcome.get()
}
