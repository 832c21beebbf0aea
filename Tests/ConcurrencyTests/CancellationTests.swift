import Ambit
import AmbitSupport
import Foundation
import Testing

@testable import TestSupport

/// A value whose `==` a test can watch and hold up. A filter calls it for each distinct value of each block.
private struct Tag: Codable, Equatable {
    static let hooks = Locked<[String: @Sendable () -> Void]>([:])

    var test: String
    var number: Int

    static func == (one: Tag, other: Tag) -> Bool {
        hooks.value[one.test]?()
        return one.number == other.number
    }
}

private struct Item: Storable {
    var id: Int
    var tag: Tag
    var coordinate: Coordinate
}

@Suite(.timeLimit(.minutes(10))) struct CancellationTests {
    private let name = UUID().uuidString
    private let store: Store
    private let calls = Locked(0)
    private let isHeld = Locked(true)
    /// It compares 400 values, in blocks of at most 8.
    private let slow: Query<Item>

    init() async throws {
        store = try Scratch().open(blockCapacity: 8)
        try await store.edit { [name] editor in
            for id in 0..<400 {
                try editor.save(Item(id: id, tag: Tag(test: name, number: id), coordinate: at(Double(id) / 10, 1)))
            }
        }
        var query = Query(Item.self, where: \.tag == Tag(test: name, number: 399))
        query.limit = 0
        slow = query
        Tag.hooks.withLock { [calls, isHeld, name] in
            $0[name] = {
                calls.withLock { $0 += 1 }
                while isHeld.value { Thread.sleep(forTimeInterval: 0.001) }
            }
        }
    }

    private func release() { isHeld.withLock { $0 = false } }

    @Test func aFrameWaitsNeitherForOtherQueriesNorSeesTheirState() async throws {
        let held = (0..<5).map { _ in Task { try await store.frame(slow) } }
        #expect(await eventually { calls.value >= 5 })
        try await store.delete(Item(id: 399, tag: Tag(test: "", number: 0), coordinate: at(0, 0)))
        #expect(try await store.frame(Query()).count == 399)
        release()
        for task in held { #expect(try await task.value.count == 1) }
    }

    @Test func aCancelledQueryStopsWithinABlock() async throws {
        let task = Task { try await store.frame(slow) }
        #expect(await eventually { calls.value > 0 })
        task.cancel()
        release()
        await #expect(throws: CancellationError.self) { try await task.value }
        #expect(calls.value <= 9)
        #expect(try await store.frame(slow).count == 1)
    }

    @Test func aSupersededQueryStopsWithinABlock() async throws {
        let frames = store.frames(slow)
        let first = Task { await frames.first { _ in true } }
        #expect(await eventually { calls.value > 0 })
        frames.query = Query(Item.self)
        // A condition is polled once a millisecond.
        try await Task.sleep(for: .milliseconds(2))
        release()
        #expect(try await first.value?.get().count == 400)
        #expect(calls.value <= 9)
    }

    /// Every query is superseded before it has finished, and frames must come all the same.
    @MainActor @Test func aGestureShowsFramesWhileItGoesOn() async throws {
        let model = LiveQuery(slow, in: store)
        let (frames, isOver) = (store.frames(slow), Locked(false))
        Tag.hooks.withLock { [calls, name] in
            // A new operand each time, since the masks of an unchanged filter would be kept.
            @Sendable func filter(_ step: Int) -> Filter<Item> {
                Filter(\.tag, in: [399, 400 + step].map { Tag(test: name, number: $0) })
            }
            $0[name] = {
                let step = calls.withLock { count in
                    count += 1
                    return count
                }
                guard !isOver.value else { return }
                frames.query.filter = filter(step)
                if step % 50 == 0 {
                    DispatchQueue.main.sync { MainActor.assumeIsolated { model.query.filter = filter(step) } }
                }
            }
        }

        let first = Task.detached { await frames.first { _ in true } }
        #expect(try await first.value?.get().count == 1)
        #expect(await eventually { model.frame != nil })
        #expect(model.isLoading && model.count == 1)
        isOver.withLock { $0 = true }
        #expect(await eventually { !model.isLoading })
    }

    @Test func moreQueriesThanThreadsAreAllAnswered() async throws {
        release()
        let counts = try await withThrowingTaskGroup(of: Int.self) { group in
            for limit in 0..<100 {
                group.addTask { try await store.frame(Query(Item.self, where: \.id < limit)).count }
            }
            return try await group.reduce(into: []) { $0.append($1) }
        }
        #expect(counts.sorted() == Array(0..<100))
    }
}
