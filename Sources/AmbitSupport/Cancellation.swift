import Foundation

/// A cancellation token for blocking work, which runs outside any task and so cannot use `Task.isCancelled`. The work
/// checks it between small steps.
package final class Cancellation: Sendable {
    /// The token that a query picks up when it starts on this thread.
    @TaskLocal package static var current: Cancellation?

    private let state = Locked((isCancelled: false, nextPoll: ContinuousClock.now + .milliseconds(1)))
    private let condition: (@Sendable () -> Bool)?

    /// The work is also cancelled once `condition` returns true. That is polled at most once a millisecond, so it can
    /// afford a system call.
    package init(when condition: (@Sendable () -> Bool)? = nil) { self.condition = condition }

    package func cancel() { state.withLock { $0.isCancelled = true } }

    package var isCancelled: Bool {
        state.withLock { state in
            if !state.isCancelled, let condition, case let now = ContinuousClock.now, now >= state.nextPoll {
                state = (condition(), now + .milliseconds(1))
            }
            return state.isCancelled
        }
    }

    package func check() throws { if isCancelled { throw CancellationError() } }
}

extension NSCondition {
    /// Throws if cancelled, and otherwise waits at most 5 ms for a signal. Call it in a loop.
    package func wait(unless cancellation: Cancellation?) throws {
        try cancellation?.check()
        _ = wait(until: Date(timeIntervalSinceNow: 0.005))
    }
}

/// Runs long, blocking work on a thread of its own. `work` gets a function that says if the task has been cancelled.
package func cancellably<Output: Sendable>(
    as label: String, _ work: @escaping @Sendable (@escaping @Sendable () -> Bool) throws -> Output
) async throws -> Output {
    let cancellation = Cancellation()
    return try await withTaskCancellationHandler {
        try await DispatchQueue(label: label, qos: .userInitiated).run { try work { cancellation.isCancelled } }
    } onCancel: {
        cancellation.cancel()
    }
}

extension DispatchQueue {
    /// Runs blocking work here, so that it holds up neither the main thread nor Swift's task pool.
    package func run<Output: Sendable>(_ work: @escaping @Sendable () throws -> Output) async throws -> Output {
        try await withCheckedThrowingContinuation { continuation in
            self.async { continuation.resume(with: Result { try withAutoreleasePool(work) }) }
        }
    }
}

/// Runs up to ``limit`` queries at once, each on a thread of its own. Further ones queue without taking a thread.
///
/// A concurrent dispatch queue would not do: it has a thread for each core, so two slow queries would hold up all
/// others.
package final class QueryExecutor: Sendable {
    package static let limit = 16

    private typealias Job = @Sendable () -> Void

    private let state = Locked((running: 0, waiting: [Job]()))

    package init() {}

    /// Runs `work` with `cancellation` as the current one, and cancels that if the calling task is cancelled.
    package func run<Output: Sendable>(
        unless cancellation: Cancellation = Cancellation(), _ work: @escaping @Sendable () throws -> Output
    ) async throws -> Output {
        try await withTaskCancellationHandler {
            try await withCheckedThrowingContinuation { continuation in
                submit {
                    continuation.resume(
                        with: Result { try Cancellation.$current.withValue(cancellation, operation: work) })
                }
            }
        } onCancel: {
            cancellation.cancel()
        }
    }

    private func submit(_ job: @escaping Job) {
        let startsThread = state.withLock { state in
            state.waiting.append(job)
            guard state.running < Self.limit else { return false }
            state.running += 1
            return true
        }
        guard startsThread else { return }
        DispatchQueue(label: "Ambit.query", qos: .userInitiated).async { [self] in
            while let job = nextJob() { withAutoreleasePool(job) }
        }
    }

    private func nextJob() -> Job? {
        state.withLock { state in
            if state.waiting.isEmpty { state.running -= 1 }
            return state.waiting.isEmpty ? nil : state.waiting.removeFirst()
        }
    }
}
