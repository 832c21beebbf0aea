import Ambit
import AmbitSupport
import Foundation
import Testing

@testable import TestSupport

@Suite struct MigrationTests {
    private struct Old: Storable {
        var id: Int
        var name = "Ada Byron"
        var miles = 2.0
        var stars = "***"
        var started = Date(timeIntervalSinceReferenceDate: 1.000_000_123)
        var coordinate = at(1, 2)
    }

    private struct New: Storable, Equatable {
        var id: String
        var first = "Ada"
        var last = "Byron"
        var metres = 3200.0
        var stars = 3
        var began = Old(id: 0).started
        var coordinate = at(2, 2)
    }

    private static let double = Migration("Double") { migrator in
        try migrator.convertField("miles", in: "things", to: .number) { .number(2 * ($0.double ?? 0)) }
    }

    private static let all = [
        Migration("Split the name") { migrator in
            try migrator.updateRecords(in: "things") { fields in
                let words = fields["name"]?.string?.split(separator: " ").map { FieldValue.text(String($0)) }
                (fields["first"], fields["last"], fields["latitude"]) = (words?.first, words?.last, .number(2))
            }
            try migrator.removeField("name", in: "things")
        },
        Migration("Units and types") { migrator in
            try migrator.renameField("miles", to: "metres", in: "things")
            try migrator.renameField("started", to: "began", in: "things")
            try migrator.convertField("metres", in: "things", to: .number) { .number(1600 * ($0.double ?? 0)) }
            try migrator.convertField("stars", in: "things", to: .number) { .integer(Int64($0.string?.count ?? 0)) }
            try migrator.convertField("id", in: "things", to: .text) { .text("W\(Int($0.double ?? 0))") }
        },
    ]

    private let things: TypedStore

    init() async throws {
        things = try TypedStore()
        try await things.save(Old(id: 1), Old(id: 2, miles: 5, stars: "*"))
    }

    private func open(_ migrations: [Migration]) throws -> Store {
        try things.scratch.open { ($0.migrations, $0.busyTimeout) = (migrations, 60) }
    }

    private var miles: [String] { get throws { try things.scratch.sql("SELECT miles FROM things ORDER BY ambit_id") } }
    private var applied: [String] {
        get throws { try things.scratch.sql("SELECT name FROM ambit_migrations ORDER BY id") }
    }

    @Test func recordsAreMigratedOnceBeforeTheNewTypeSeesThem() async throws {
        _ = try open([Self.all[0]])
        _ = try open(Self.all)
        let store = try open(Self.all)
        let second = New(id: "W2", metres: 8000, stars: 1)
        var query = Query(New.self, in: "things", where: \.stars < 2 && \.metres > 4000)
        query.to = Date(timeIntervalSinceReferenceDate: 2)
        #expect(try await store.frame(query).rows == [second] && !store.canUndo)
        try await store.save(New(id: "W1", stars: 5), in: "things")
        #expect(try await store.frame(Query(New.self, in: "things")).rows == [New(id: "W1", stars: 5), second])
        #expect(try things.scratch.sql("SELECT count(name), typeof(stars) FROM things") == ["0|integer"])
        #expect(throws: OutsideConnection.Failure.self) { try things.scratch.sql("UPDATE things SET id = 'W1'") }
        #expect(try applied == Self.all.map(\.name) && store.check().isEmpty)
    }

    @Test func theTrashIsMigratedEvenWhereAnotherValueHasTakenTheID() async throws {
        struct Wider: Storable, DefaultsProviding {
            static let defaults = Wider(id: 0)
            var id: Int
            var climb = 10.0
        }
        let trashed = try await things.store.delete(Old(id: 2), in: "things")
        try await things.save(Old(id: 2))
        try await things.save(Wider(id: 1))
        let climb = Migration("Climb") { try $0.convertField("climb", in: "things", to: .text) { _ in .text("steep") } }
        let store = try open(Self.all + [climb])
        try await store.delete(New(id: "W2"), in: "things")
        try await store.edit { try $0.restore(trashed) }
        #expect(try await store.fetch(New.self, id: "W2", in: "things") == New(id: "W2", metres: 8000, stars: 1))
        #expect(try await store.record(trashed)?.fields["climb"] == .text("steep"))
    }

    @Test func valuesMoveIntoAndOutOfABuiltInField() async throws {
        let move = Migration("Move") { migrator in
            try migrator.renameField("name", to: "walker", in: "things")
            try migrator.renameField("stars", to: "name", in: "things")
        }
        let record = try await open([move]).rows(in: "things")[0]
        #expect(record.name == "***" && record.fields["walker"] == .text("Ada Byron") && record.fields["stars"] == nil)
    }

    @Test func aFieldIsNotFoundByItsEarlierNameOrInAnotherCase() async throws {
        struct Renamed: Storable {
            static let recordLayout = RecordLayout<Renamed>(renamed: ["miles": \.length, "name": \.walker])
            var id = 3
            var length = 7.0
            var walker = "Mary"
            var coordinate = at(1, 2)
        }
        try await things.save(Renamed())
        let tidy = Migration("Tidy") { migrator in
            try migrator.renameField("miles", to: "length", in: "things")
            try migrator.renameField("name", to: "walker", in: "things")
            for name in ["miles", "Length"] { try migrator.removeField(name, in: "things") }
            try migrator.updateRecords(in: "things") { ($0["miles"], $0["Walker"]) = (.integer(0), .text("Other")) }
        }
        let fields = try await open([tidy]).rows(in: "things")[0].fields
        let expected: [FieldValue?] = [.integer(2), .integer(0), .text("Ada Byron"), .text("Other")]
        #expect(["length", "miles", "walker", "Walker"].map { fields[$0] } == expected)
    }

    @Test func aNewStoreRunsThemWithNothingToChange() async throws {
        let scratch = try Scratch()
        let seed = Migration("Seed") { try $0.editor.addPlace(at: at(1, 2), to: "homes") }
        for _ in 1...2 {
            let store = try scratch.open { $0.migrations = Self.all + [seed] }
            try await store.save(New(id: "A"), in: "things")
        }
        let store = try Store(at: scratch.url, options: Store.Options(migrations: Self.all + [seed]))
        #expect(try await store.layerCounts() == ["homes places 1", "things places 1"])
        #expect(try await store.fetch(New.self, id: "A", in: "things") == New(id: "A"))
    }

    @Test func oneThatFailsLeavesNoTraceAndNamesTheRecord() async throws {
        let bad = Migration("Bad") { migrator in
            try migrator.convertField("miles", in: "things", to: .boolean) {
                $0.double == 4 ? .boolean(true) : .text("far")
            }
        }
        await expectError(.wrongType, "Bad", "1-2", "miles", "far") { _ = try open([Self.double, bad]) }
        #expect(try miles == ["4", "10"] && applied == ["Double"])
        let clash = Migration("Clash") { try $0.renameField("miles", to: "stars", in: "things") }
        await expectError(.invalidRequest, "stars", "in use") { _ = try open([Self.double, clash]) }
    }

    @Test func twoThatOpenAtOnceRunItOnce() async throws {
        // Both have seen that it has not run by the time that the lock is free.
        let holder = try OutsideConnection(things.scratch.url)
        try holder.run("BEGIN IMMEDIATE")
        let opening = (1...2).map { _ in
            Task { [url = things.scratch.url] in
                try await DispatchQueue.global().run {
                    try Store(at: url, options: Store.Options(migrations: [Self.double]))
                }
            }
        }
        try await Task.sleep(for: .milliseconds(300))
        try holder.run("COMMIT")
        for task in opening { _ = try await task.value }
        #expect(try miles == ["4", "10"])
    }

    @Test func aStoreThatIsUpToDateOpensWhileAnotherWrites() throws {
        _ = try open([Self.double])
        let holder = try OutsideConnection(things.scratch.url)
        try holder.run("BEGIN IMMEDIATE")
        #expect(throws: Never.self) { try things.scratch.open { ($0.migrations, $0.busyTimeout) = ([Self.double], 0) } }
        try holder.run("COMMIT")
    }

    @Test func anOlderAppIsRefusedAndAToolIsNot() async throws {
        _ = try open([Self.double])
        await expectError(.newerFormat, "Double") { _ = try open([]) }
        await expectError(.newerFormat, "Double") { try await things.save(Old(id: 3)) }
        try await things.scratch.open { $0.allowsUnknownMigrations = true }.save(Old(id: 3), in: "things")
        #expect(try miles == ["4", "10", "2"])
    }

    @Test func aListThatRewritesHistoryIsRefused() async throws {
        _ = try open([Self.double])
        await expectError(.invalidRequest, "Split the name", "end of the list") {
            _ = try open([Self.all[0], Self.double])
        }
        await expectError(.invalidRequest, "Two migrations") { _ = try open([Self.double, Self.double]) }
        #expect(try applied == ["Double"])
    }

    @Test func anImportedFieldCanBeReadButNotRemoved() async throws {
        let data = try await Imported("id,lat,lon,feet\nA,1,2,10")
        let remove = Migration("Remove") { try $0.removeField("feet", in: "data") }
        await expectError(.invalidRequest, "feet", "imported") {
            _ = try data.scratch.open { $0.migrations = [remove] }
        }
        let add = Migration("Add") { try $0.updateRecords(in: "data") { $0["height"] = $0["feet"] } }
        let store = try data.scratch.open { $0.migrations = [add] }
        try await store.refreshSources()
        #expect(try await store.rows(in: "data").map { $0.fields["height"] } == [.integer(10)])
    }
}
