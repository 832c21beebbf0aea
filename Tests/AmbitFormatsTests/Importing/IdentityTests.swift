import Ambit
import Foundation
import Testing

@testable import TestSupport

/// Which record is which, when sources count alike or renumber their rows.
@Suite struct IdentityTests {
    private static let header = "id,name,lat,lon\n"
    private static let mills = header + "1,Mill,10,20\n2,Ford,11,21"

    @Test(arguments: [
        ("b/data.csv", "id,name,lat,lon\n1,Quay,12,22"), ("other.csv", "id,name,lat,lon\n1,Mill,12,22"),
        ("other.csv", "id,name,lat,lon\n1,Quay,10,20"), ("other.csv", "id,lat,lon\n1,12,22"),
    ])
    func twoSourcesThatCountFromOneKeepTheirRecords(name: String, text: String) async throws {
        let data = try await Imported(Self.mills)
        let report = try await data.add(text, as: name) { $0.layer = "data" }
        #expect((report.places, report.updated) == (1, 0))
        let refreshed = try await data.store.refreshSources()
        #expect((refreshed.places, refreshed.updated, refreshed.removed, refreshed.unchanged) == (0, 0, 0, 3))
        #expect(try data.scratch.sql("SELECT name, latitude FROM data LIMIT 2") == ["Mill|10.0", "Ford|11.0"])
    }

    @Test func aDeletionDoesNotKeepAnotherSourcesRecordAway() async throws {
        let data = try await Imported(Self.mills)
        try data.scratch.sql("DELETE FROM data WHERE name = 'Mill'")
        try await data.add(Self.header + "1,Quay,12,22", as: "b/data.csv")
        try await data.add(Self.mills, as: "copy/data.csv")
        try await data.store.refreshSources()
        #expect(try await data.rows().map(\.name) == ["Ford", "Quay"])
    }

    @Test(arguments: [("id", "6f9619ff-8b86-d011-b42d-00c04fc964ff", false), ("code", "1", true)])
    func aChosenKeyOrAUUIDCountsAcrossSources(field: String, id: String, isChosen: Bool) async throws {
        let data = try await Imported("\(field),name,lat,lon\n\(id),Mill,1,2") {
            $0.keyFields = isChosen ? [field] : []
        }
        try await data.add("\(field),name,lat,lon\n\(id),Inn,3,4", as: "b/data.csv")
        #expect(try await data.rows().map(\.name) == ["Inn"])
    }

    @Test func aKeyThatIsChosenAfterRenumberingGoesByTheNewIDs() async throws {
        let data = try await Imported(Self.mills)
        try await data.add(Self.header + "1,Quay,12,22\n2,Mill,10,20\n3,Ford,11,21")
        try await data.add(Self.header + "1,A,1,1\n2,B,2,2\n3,C,3,3") { $0.keyFields = ["id"] }
        #expect(try await data.rows().map(\.name) == ["B", "C", "A"])
    }

    @Test func aRowThatTakesAnothersNumberIsNotThatRecord() async throws {
        let data = try await Imported(Self.mills)
        try data.scratch.sql("UPDATE data SET description = 'shut' WHERE name = 'Mill'")
        _ = try data.scratch.file("data.csv", Self.header + "1,Quay,12,22\n2,Ford,11,21")
        try await data.store.refreshSources()
        #expect(try data.scratch.sql("SELECT name, description FROM data") == ["Mill|shut", "Ford|", "Quay|"])
    }

    @Test(arguments: ["", "No"]) func aColumnThatOnlyCountsMovesNothingEither(name: String) async throws {
        let data = try await Imported("\(name),name,lat,lon\n1,Mill,10,20\n2,Ford,11,21")
        try data.scratch.sql("UPDATE data SET description = 'shut'; DELETE FROM data WHERE name = 'Ford'")
        try await data.add("\(name),name,lat,lon\n1,Quay,12,22\n2,Mill,10,20\n3,Ford,11,21")
        #expect(try data.scratch.sql("SELECT name, description FROM data") == ["Mill|shut", "Quay|"])
    }

    @Test func numberedLogsThatOverlapShareTheirFixes() async throws {
        func log(_ minutes: [Int]) -> String {
            ",time,lat,lon\n" + minutes.enumerated().map { "\($0),2022-03-01T08:0\($1):00Z,60,25\n" }.joined()
        }
        let data = try await Imported(log([1, 2, 3])) { $0.tableKind = .track }
        let report = try await data.add(log([2, 3, 4]), as: "later.csv") { ($0.layer, $0.tableKind) = ("data", .track) }
        #expect((report.fixes, report.unchanged) == (1, 2))
    }

    @Test func aDeletedShapeStaysAwayWhenRenumbered() async throws {
        func lines(_ ends: [Int]) -> String {
            "id,wkt\n" + ends.enumerated().map { "\($0 + 1),\"LINESTRING (0 0, 1 \($1))\"" }.joined(separator: "\n")
        }
        let data = try await Imported(lines([5, 6]))
        try data.scratch.sql("DELETE FROM data WHERE id = 1")
        let report = try await data.add(lines([7, 5, 6]))
        #expect((report.shapes, report.skipped) == (1, 1))
        #expect(try await data.store.exported(as: .csv).contains("1 5") == false)
    }

    @Test func aDeletionOfWhichOnlyTheNumberIsKnownIsNotGuessedAt() async throws {
        let data = try await Imported(Self.mills)
        try data.scratch.sql("DELETE FROM data WHERE name = 'Mill'; DELETE FROM ambit_deletion_digests")
        let renumbered = Self.header + "1,Quay,12,22\n2,Mill,10,20\n3,Ford,11,21"
        await expectError(.badSource, "renumbered") { try await data.add(renumbered) }
        // One import of the file as it was shows which record that is.
        try await data.add(Self.mills)
        try await data.add(renumbered)
        #expect(try await data.rows().map(\.name) == ["Ford", "Quay"])
    }

    @Test(arguments: 0..<6) func editsAndDeletionsStayWithTheirRecordsHoweverRowsAreRenumbered(seed: Int) async throws {
        struct Row {
            let serial: Int
            var size = 0
            var latitude: Double
        }
        var dice = Dice(seed: seed)
        // Names are each their own, or all the same, or missing.
        let name: (Int) -> String = [{ "Café n° \($0)" }, { _ in "Tree" }, { _ in "" }][seed % 3]
        func text(_ rows: [Row]) -> String {
            "id,name,lat,lon,size,serial\n"
                + rows.enumerated().map {
                    "\($0 + 1),\(name($1.serial)),\($1.latitude),-3.25,\($1.size),\($1.serial)\n"
                }.joined()
        }
        var rows = (0..<12).map { Row(serial: $0, latitude: dice.double(-80...80)) }
        let data = try await Imported(text(rows))
        var (edited, deleted) = (Set<Int>(), Set<Int>())
        for round in 0..<6 {
            let live = rows.map(\.serial).filter { !deleted.contains($0) }.shuffled(using: &dice)
            try data.scratch.sql(
                "UPDATE data SET description = serial, name = 'Mine' WHERE serial = \(live[0]); DELETE FROM data WHERE serial = \(live[1])"
            )
            edited.insert(live[0])
            deleted.insert(live[1])
            rows.remove(at: dice.int(0...rows.count - 1))
            for serial in [100 + 2 * round, 101 + 2 * round] {
                rows.insert(Row(serial: serial, latitude: dice.double(-80...80)), at: dice.int(0...rows.count))
            }
            for index in rows.indices where dice.chance(0.3) { rows[index].size += 1 }
            if seed % 3 == 0 { rows[dice.int(0...rows.count - 1)].latitude = dice.double(-80...80) }
            if dice.chance(0.3) { rows.shuffle(using: &dice) }
            _ = try data.scratch.file("data.csv", text(rows))
            try await data.store.refreshSources()
            let expected = edited.union(rows.map(\.serial)).subtracting(deleted).sorted()
            #expect(
                try data.scratch.sql("SELECT serial, description FROM data ORDER BY serial")
                    == expected.map { "\($0)|\(edited.contains($0) ? "\($0)" : "")" })
        }
        #expect(try data.store.check().isEmpty)
    }

    struct Hut<ID: Codable & Hashable & Sendable>: Codable, Identifiable, Equatable, Sendable {
        var id: ID
        var name: String
        var coordinate: Coordinate
    }

    @Test(arguments: [ExportFormat.geoJSON, .csv]) func anAppsExportMatchesItsOwnLayerByID(format: ExportFormat)
        async throws
    {
        func check<ID: Codable & Hashable & Sendable>(_ ids: [ID]) async throws {
            let scratch = try Scratch()
            let store = try scratch.open()
            let huts = ids.enumerated().map { Hut(id: $1, name: "Hut \($0)", coordinate: at(Double($0), 2)) }
            try await store.edit { editor in for hut in huts { try editor.save(hut, in: "Hut") } }
            let file = try await scratch.file("export", store.exported(as: format))
            try scratch.sql("UPDATE Hut SET name = 'Changed', latitude = 9 WHERE ambit_id = 1")
            let report = try await store.importSources([file], options: ImportOptions(layer: "Hut"))
            #expect((report.places, report.updated, report.unchanged) == (0, 1, 1), "\(ids)")
            for hut in huts { #expect(try await store.fetch(Hut<ID>.self, id: hut.id, in: "Hut") == hut) }
        }
        try await check([2, 1])
        try await check([Int64.max, Int64.max - 1])
        try await check([UUID(), UUID()])
        try await check(["007", "7"])
        try await check(["12", "13"])
        try await check([1.5, 2.25])
        try await check([date("2024-03-09T12:00:00Z"), date("2024-03-10T12:00:00Z")])
        try await check([Data([0, 255]), Data([1, 254])])
    }
}
