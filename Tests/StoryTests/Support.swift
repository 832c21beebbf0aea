import Ambit
import Foundation
import Observation

// This target has no package access, so the stories can use only what an app can.

/// Runs `body` with the address of a store that does not exist yet.
@MainActor
func withStoreURL(_ body: (URL) async throws -> Void) async throws {
    let folder = FileManager.default.temporaryDirectory.appending(path: "ambit-\(UUID().uuidString)")
    try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
    defer { try? FileManager.default.removeItem(at: folder) }
    try await body(folder.appending(path: "story.ambit"))
}

/// Waits until something that `condition` observes makes it true.
@MainActor
func until(_ condition: () -> Bool) async {
    while !Task.isCancelled {
        let (changes, changed) = AsyncStream.makeStream(of: Void.self)
        if withObservationTracking(condition, onChange: { changed.finish() }) { return }
        for await _ in changes {}
    }
}

final class Counter: @unchecked Sendable {  // `lock` guards `count`.
    private let lock = NSLock()
    private var count = 0

    var value: Int { lock.withLock { count } }

    func add() { lock.withLock { count += 1 } }
}

/// Counts the redraws of a view that reads what `body` reads, as SwiftUI would: one at most, until it is asked again.
@MainActor
func redraws(of body: () -> Void) -> Counter {
    let counter = Counter()
    withObservationTracking(body, onChange: counter.add)
    return counter
}
