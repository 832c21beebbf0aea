import Ambit
import AmbitSupport
import Foundation
import Testing

@testable import TestSupport

@Suite(.timeLimit(.minutes(5))) struct ChangeFeedTests {
    private struct Cafe: Storable, Equatable {
        var id: String
        var price = 1
        var coordinate = at(1, 2)
    }

    private let scratch: Scratch
    private let store: Store

    init() throws {
        scratch = try Scratch()
        store = try scratch.open()
    }

    private func all(in store: Store) async throws -> [Cafe] {
        var query = Query(Cafe.self).sorted(by: \.id)
        query.limit = 10_000
        return try await store.frame(query).rows
    }

    @Test func itGivesEachChangeOnceWhoeverMadeIt() async throws {
        try await store.edit { try $0.replaceAll(with: ["a", "b", "c", "d"].map { Cafe(id: $0) }) }
        let first = try await store.changes(of: Cafe.self, since: nil)
        #expect(first.values.map(\.id) == ["a", "b", "c", "d"] && first.startsOver && !first.hasMore)
        try await store.save(Cafe(id: "a", price: 2))
        try await store.save(Cafe(id: "a", price: 3))
        try scratch.sql(
            "DELETE FROM Cafe WHERE id = 'b'; UPDATE Cafe SET id = 'e' WHERE id = 'c'; UPDATE Cafe SET price = price")
        let second = try await store.changes(of: Cafe.self, since: first.token)
        #expect(
            second.values == [Cafe(id: "a", price: 3), Cafe(id: "e")] && second.deletedIDs == ["b", "c"]
                && !second.startsOver)
        let third = try await store.changes(of: Cafe.self, since: second.token)
        #expect(third.values.isEmpty && third.deletedIDs.isEmpty && third.token == second.token)
        #expect(try await store.changes(in: "Cafe", since: first.token).deletedIDs.map(\.row) == [2])
        #expect(try await store.changes(of: Cafe.self, since: "nonsense").startsOver)
        await expectError(.unknownLayer, "Cafe") { _ = try await store.changes(in: "Caff", since: nil) }
    }

    @Test(arguments: 1...3) func aSecondStoreIsKeptEqual(seed: Int) async throws {
        var dice = Dice(seed: seed)
        let copy = try Store.inMemory()
        let source = MirrorSource(Cafe.self) { [store] in try await store.changes(of: Cafe.self, since: $0, limit: 7) }
        try await store.save(Cafe(id: "0"))
        for round in 0..<40 {
            let (id, price) = (String(Int.random(in: 0..<25, using: &dice)), Int.random(in: 0..<9, using: &dice))
            switch Int.random(in: 0..<9, using: &dice) {
            case 0: try await store.edit { try $0.delete(Cafe.self, id: id) }
            case 1: try await store.undo()
            case 2: try scratch.sql("DELETE FROM Cafe WHERE price = \(price); VACUUM")
            case 3:
                try scratch.sql("REPLACE INTO Cafe (id, price, latitude, longitude) VALUES ('\(id)', \(price), 3, 4)")
            case 4:
                try await store.edit { try $0.replaceAll(with: (price..<20).map { Cafe(id: "\($0)", price: $0 % 3) }) }
            case 5:
                try scratch.sql(
                    "DROP TRIGGER IF EXISTS ambit_1_update; UPDATE Cafe SET price = \(round) WHERE id = '\(id)'")
            case 6: try await store.erase(Erasure(Query(where: Filter(parsing: "price = \(price)"))))
            default: try await store.save(Cafe(id: id, price: price))
            }
            guard Bool.random(using: &dice) else { continue }
            try await copy.update(from: source)
            #expect(try await all(in: copy) == all(in: store), "round \(round)")
        }
    }

    @Test(arguments: 1...3) func twoStoresThatSyncBothWaysLoseNoEdit(seed: Int) async throws {
        var dice = Dice(seed: seed)
        let stores = try [store, Store.inMemory()]
        var (tokens, expected) = ([String?](repeating: nil, count: 2), [String: Cafe]())
        func push(from side: Int) async throws {
            let changes = try await stores[side].changes(of: Cafe.self, since: tokens[side], excluding: "other")
            try await stores[1 - side].edit { try $0.apply(changes, from: "other") }
            tokens[side] = changes.token
        }
        for round in 0..<40 {
            // Each side edits ids of its own, so no edit conflicts with another.
            let (side, number) = (Int.random(in: 0...1, using: &dice), Int.random(in: 0..<8, using: &dice))
            let cafe = Cafe(id: "\(side)-\(number % 2)", price: round)
            switch number {
            case 0..<3:
                expected[cafe.id] = try await stores[side].edit {
                    try $0.save(cafe)
                    return cafe
                }
            case 3:
                expected[cafe.id] = try await stores[side].edit {
                    try $0.delete(Cafe.self, id: cafe.id)
                    return nil
                }
            default: try await push(from: side)
            }
        }
        for side in 0...1 { try await push(from: side) }
        for store in stores { #expect(try await all(in: store) == expected.values.sorted { $0.id < $1.id }) }
    }

    @Test func aRenamedLayerDoesNotReadAsEmptied() async throws {
        #expect(try await store.changes(of: Cafe.self, since: nil).values == [])
        try await store.save(Cafe(id: "a"))
        let token = try await store.changes(of: Cafe.self, since: nil).token
        try await store.edit { try $0.renameLayer("Cafe", to: "Bar") }
        await expectError(.unknownLayer, "Cafe") { _ = try await store.changes(of: Cafe.self, since: token) }
        let renamed = try await store.changes(of: Cafe.self, in: "Bar", since: token)
        #expect(renamed.values == [] && !renamed.startsOver)
    }

    @Test func aTokenFromAfterABackupStartsOverInTheRestoredStore() async throws {
        try await store.save(Cafe(id: "a"))
        let early = try await store.changes(of: Cafe.self, since: nil).token
        try await store.backUp(to: scratch.folder.appending(path: "old.ambit"))
        try await store.save(Cafe(id: "lost"))
        let late = try await store.changes(of: Cafe.self, since: early).token
        let restored = try Store(at: scratch.folder.appending(path: "old.ambit"))
        try await restored.save(Cafe(id: "b"))
        #expect(try await restored.changes(of: Cafe.self, since: early).values.map(\.id) == ["b"])
        let again = try await restored.changes(of: Cafe.self, since: late)
        #expect(again.startsOver && again.values.map(\.id) == ["a", "b"])
    }

    @Test func anErasedIDLeavesTheFeed() async throws {
        let id = try await store.save(Cafe(id: "the-clinic"))
        _ = try await store.changes(of: Cafe.self, since: nil)
        try await store.erase(Erasure(records: [id]))
        #expect(try scratch.remains(of: ["the-clinic"]) == [])
    }

    @Test func aListingThatIsCutShortStartsAgainAndDeletesNothing() async throws {
        let (asked, fails) = (Locked<[String?]>([]), Locked(true))
        try await store.update(
            from: MirrorSource(Cafe.self) { _ in Changes([Cafe(id: "old"), Cafe(id: "b")], token: "expired") })
        let source = MirrorSource(Cafe.self) { token in
            asked.value.append(token)
            guard token == "page 2" else {
                return Changes([Cafe(id: "a")], token: "page 2", hasMore: true, startsOver: true)
            }
            if fails.value { throw CancellationError() }
            return Changes([Cafe(id: "b")], token: "end")
        }
        await #expect(throws: CancellationError.self) { try await store.update(from: source) }
        #expect(try await all(in: store).map(\.id) == ["a", "b", "old"])
        fails.value = false
        #expect(try await store.update(from: source).removed == 1)
        #expect(asked.value == ["expired", "page 2", nil, "page 2"])
        await expectError(.badSource, "no new token") {
            _ = try await store.update(from: MirrorSource(Cafe.self) { Changes([], token: $0, hasMore: true) })
        }
    }

    @Test func aPageThatAnotherUpdateHasOvertakenIsAskedForAgain() async throws {
        let calls = Locked(0)
        let newer = MirrorSource(Cafe.self) { _ in Changes([Cafe(id: "a", price: 2)]) }
        let slow = MirrorSource(Cafe.self) { [store] _ in
            calls.value += 1
            guard calls.value == 1 else { return Changes([Cafe(id: "a", price: 2)]) }
            try await store.update(from: newer)
            return Changes([Cafe(id: "a", price: 1)])
        }
        try await store.update(from: slow)
        #expect(try await all(in: store).map(\.price) == [2])
    }
}
