import Ambit
import Foundation

/// Times in milliseconds.
struct LiveResults: Encodable {
    /// From the call that makes an edit, so with its sync to disk, until the frame that shows it.
    var editToFrame: [Double] = []
    /// The share of one core that a live view takes while nothing changes.
    var idleShare = 0.0
    var framesBefore: [Double] = []
    /// From the `sqlite3` shell's commit of the scattered edits until the frame that shows them.
    var outsideCommitToFrame: [Double] = []
    var framesAfter: [Double] = []
}

private struct WrongAnswer: Error {
    let message: String
}

/// Follows the view of the whole world, which is the costliest, while the store is edited. It changes the store.
func timeLiveViews(storeAt url: URL, views: [View]) async throws -> LiveResults {
    let store = try Store(at: url)
    var results = LiveResults()
    func timeViews() async throws -> [Double] {
        var times: [Double] = []
        for query in try views.map({ try $0.query(filtered: false) }) + views.map({ try $0.query(filtered: true) }) {
            let start = ContinuousClock.now
            _ = try await store.frame(query)
            times.append(start.millisecondsAgo)
        }
        return times
    }
    // Both sides of the comparison are the second pass of the views, so the first pass's loading flatters neither.
    _ = try await timeViews()
    results.framesBefore = try await timeViews()

    var world = try views[0].query(filtered: false)
    world.viewport = Viewport(bounds: .world, zoom: 2)
    var frames = store.frames(world).makeAsyncIterator()
    var sum = try await frames.next()?.get().summary?.sum ?? 0
    func expectFrame(adding amount: Double) async throws {
        let latest = try await frames.next()?.get().summary?.sum ?? 0
        guard abs(latest - sum - amount) < 0.001 else {
            throw WrongAnswer(message: "The sum rose by \(latest - sum), not \(amount).")
        }
        sum = latest
    }

    for row in try await store.page(Query()).rows {
        guard let price = row.fields["price"]?.double, let place = row.coordinate else { continue }
        let start = ContinuousClock.now
        try await store.edit { editor in
            try editor.update(row.id, fields: ["price": .number(price + 1)])
            try editor.move(row.id, to: Coordinate(latitude: place.latitude, longitude: -place.longitude))
        }
        try await expectFrame(adding: 1)
        results.editToFrame.append(start.millisecondsAgo)
    }

    let (idleStart, ticks) = (ContinuousClock.now, clock())
    try await Task.sleep(for: .seconds(10))
    results.idleShare = Double(clock() - ticks) / 1000 / idleStart.millisecondsAgo

    let count = try await store.layers()[0].count
    for round in 0..<3 {
        let (edits, committed) = try editFromShell(url, every: max(1, count / 100_000))
        try await expectFrame(adding: Double(edits))
        results.outsideCommitToFrame.append(-committed.timeIntervalSinceNow * 1000)
        guard round == 0 else { continue }
        _ = try await timeViews()
        results.framesAfter = try await timeViews()
    }
    return results
}

/// Moves and reprices scattered places in one transaction. Returns how many, and the moment that it was committed.
private func editFromShell(_ url: URL, every stride: Int) throws -> (count: Int, committed: Date) {
    let (shell, output) = (Process(), Pipe())
    shell.executableURL = URL(filePath: "/usr/bin/env")
    // Without the checkpoint that follows a large commit, the shell's next statement tells when the commit was.
    shell.arguments = [
        "sqlite3", "-cmd", ".timeout 60000", url.path,
        """
        PRAGMA wal_autocheckpoint = 0;
        UPDATE places SET price = price + 1, latitude = latitude * 0.999 WHERE ambit_id % \(stride) = 0;
        SELECT changes(), (julianday('now') - 2440587.5) * 86400
        """,
    ]
    shell.standardOutput = output
    try shell.run()
    let text = String(decoding: try output.fileHandleForReading.readToEnd() ?? Data(), as: UTF8.self)
    let parts = text.split(separator: "\n").last?.split(separator: "|").compactMap { Double($0) } ?? []
    guard parts.count == 2 else { throw WrongAnswer(message: "The shell said: \(text)") }
    return (Int(parts[0]), Date(timeIntervalSince1970: parts[1]))
}
