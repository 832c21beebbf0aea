import Ambit
import Foundation
import Testing

@testable import TestSupport

private enum Form: String, Codable {
    case tree, shrub, herb
}

private struct Plant: Codable, Identifiable, Equatable {
    struct Care: Codable, Equatable {
        var water = 1
        var notes: [String] = []
    }

    var id: String
    var name = ""
    var spot: Coordinate?
    var height: Double?
    var count = 1
    var serial: Int64 = 0
    var isNative = false
    var form = Form.tree
    var planted = Date(timeIntervalSince1970: 1_600_000_000.25)
    var link: URL?
    var photo: Data?
    var care = Care()
    var tags: [String] = []

    var doubled: Int { count * 2 }

    private enum CodingKeys: String, CodingKey {
        case id, name, spot, height, serial, form, planted, link, photo, care, tags
        case count = "how_many"
        case isNative = "native"
    }
}

@Suite struct TypedRecordTests {
    private let scratch: Scratch
    private let store: Store

    init() throws {
        scratch = try Scratch()
        store = try scratch.open()
    }

    @Test func everyKindOfPropertyComesBack() async throws {
        var plant = Plant(
            id: "00501", name: "123", spot: Coordinate(latitude: 1.5, longitude: -2), height: 0.1, count: -3,
            serial: .max, isNative: true,
            form: .herb, link: URL(string: "https://example.org/a b"), photo: Data([0, 255]),
            care: .init(water: 2, notes: ["[x"]), tags: ["a"])
        try await store.save(plant)
        #expect(try await store.fetch(Plant.self, id: "00501") == plant)
        #expect(
            try scratch.sql("SELECT latitude, how_many, native, form, planted, tags FROM Plant") == [
                #"1.5|-3|1|herb|2020-09-13T12:26:40.250Z|["a"]"#
            ])
        (plant.spot, plant.height, plant.link, plant.photo) = (nil, nil, nil, nil)
        try await store.save(plant)
        #expect(try await store.frame(Query(Plant.self)).rows == [plant])
        #expect(try await store.fetch(Plant.self, id: "501") == nil)
    }

    @Test func keyPathsFilterSortAndMeasure() async throws {
        try await store.edit {
            try $0.save(Plant(id: "a", height: 30, count: 2, isNative: true))
            try $0.save(Plant(id: "b", height: 2, count: 9, form: .shrub, planted: date("2024-01-01T00:00:00Z")))
            try $0.save(Plant(id: "c", name: "Fern", count: 5, form: .herb))
        }
        func ids(_ filter: Filter<Plant>) async throws -> String {
            try await store.frame(Query(Plant.self, where: filter)).rows.map(\.id).joined()
        }
        #expect(try await ids(\.count > 2 && \.form != .herb) == "b")
        #expect(try await ids(\.isNative == true || \.name == "Fern") == "ac")
        #expect(
            try await [ids(\.height < 10), ids(\.height == nil), ids(\.height != 2), ids(!(\.height != nil))] == [
                "b", "c", "ac", "c",
            ])
        #expect(try await ids(Filter(\.form, in: [.herb, .shrub])) == "bc")
        #expect(try await ids(\.planted >= date("2024-01-01T00:00:00Z")) == "b")

        var query = Query(Plant.self).sorted(by: \.count, descending: true).measuring(\.height)
        (query.category, query.to) = (FieldName(\.form), date("2023-01-01T00:00:00Z"))
        let frame = try await store.frame(query)
        #expect(frame.rows.map(\.id) == ["c", "a"] && frame.summary?.sum == 30)
        #expect(frame.categories.map(\.value.string) == ["herb", "tree"])
        await expectError(.unknownField, "stored property") { _ = try await ids(\.doubled > 1) }
        await expectError(.wrongType, "height") { _ = try await ids(\.height > .nan) }
    }

    @Test func aNewPropertyNeedsNoMigration() async throws {
        struct Old: Codable, Identifiable {
            var id: Int
        }
        struct New: DefaultsProviding, Identifiable, Equatable {
            static let defaults = New(id: 0, stars: 0, note: nil, form: .tree, tags: [])
            var id: Int
            var stars: Int
            var note: String?
            var form: Form
            var tags: [String]
        }
        struct Rated: DefaultsProviding, Identifiable {
            static let defaults = Rated(id: 0, rating: 3)
            var id: Int
            var rating: Int
        }
        try await store.save(Old(id: 1), in: "things")
        let upgraded = New(id: 1, stars: 0, note: nil, form: .tree, tags: [])
        #expect(
            try await store.frame(Query(New.self, in: "things").sorted(by: \.stars).measuring(\.stars)).rows == [
                upgraded
            ])
        try await store.save(New(id: 2, stars: 5, note: "n", form: .herb, tags: ["t"]), in: "things")
        #expect(try await store.frame(Query(New.self, in: "things", where: \.stars < 1)).rows == [upgraded])
        #expect(try await store.fetch(Rated.self, id: 1, in: "things")?.rating == 3)
        // An older version of the app leaves the new properties alone.
        try await store.save(Old(id: 2), in: "things")
        #expect(try await store.fetch(New.self, id: 2, in: "things")?.stars == 5)
        #expect(try store.check().isEmpty)
    }

    @Test func plainCoordinatesAComputedIDAndClashingNamesWork() async throws {
        struct Stop: Codable, Identifiable, Equatable {
            var code: String
            var latitude: Double
            var longitude: Double
            var time: Int
            var id: String { code }
        }
        var stop = Stop(code: "X", latitude: 1, longitude: 2, time: 90)
        try await store.save(stop)
        stop.time = 91
        try await store.save(stop)
        let frame = try await store.frame(Query(Stop.self, where: \.time == 91 && \.latitude > 0))
        #expect(frame.rows == [stop] && frame.markers.map(\.coordinate) == [Coordinate(latitude: 1, longitude: 2)])
    }

    @Test func outsideRowsAreReadOrReported() async throws {
        struct Pin: Codable, Identifiable {
            var id = UUID()
            var at = Coordinate(latitude: 1, longitude: 1)
            var stars = 1
        }
        try await store.save(Pin())
        try scratch.sql(
            "INSERT INTO Pin (latitude, longitude, stars) VALUES (2, 2, 2), (3, 3, 'many'), (NULL, NULL, 4)")
        let frame = try await store.frame(Query(Pin.self))
        #expect(frame.count == 4 && frame.rows.map(\.stars) == [1, 2])
        #expect(frame.unreadableRows.map(\.subject) == ["1-3", "1-4"])
        #expect(frame.unreadableRows[0].description.contains(#""stars" is "many"; expected Int"#))
        var adopted = frame.rows[1]
        adopted.stars = 5
        try await store.save(adopted)
        #expect(try scratch.sql("SELECT stars FROM Pin") == ["1", "5", "many", "4"])
    }

    @Test func importedDataReadsAsATypeAndKeepsItsEdits() async throws {
        struct Tree: Codable, Identifiable {
            var id: Int
            var name: String
            var height: Double
            var coordinate: Coordinate
        }
        let data = try await Imported("id,Name,Height,lat,lon\n7,Oak,12,1,2")
        var draft = try Draft(#require(await data.store.fetch(Tree.self, id: 7, in: "data")))
        draft.name = "Old oak"
        try await data.store.save(draft, in: "data")
        try await data.add("id,Name,Height,lat,lon\n7,Oak,13,1,2")
        #expect(
            try await data.store.frame(Query(Tree.self, in: "data", where: \.height > 12)).rows.map(\.name) == [
                "Old oak"
            ])
    }

    @Test func aDraftCanBeSavedAgain() async throws {
        try await store.save(Plant(id: "a", name: "A"))
        var draft = Draft(Plant(id: "a", name: "A"))
        for name in ["B", "A"] {
            draft.name = name
            draft = try await store.save(draft)
            #expect(try await store.fetch(Plant.self, id: "a")?.name == name && !draft.hasChanges)
        }
    }

    @Test func otherWritersCanUpsertByTheDevelopersID() async throws {
        try await store.save(Plant(id: "a"))
        try scratch.sql(
            "REPLACE INTO Plant (id, how_many) VALUES ('a', 5); INSERT INTO Plant (id) VALUES ('a') ON CONFLICT (id) DO UPDATE SET height = 2"
        )
        let rows = try await store.frame(Query(layers: ["Plant"])).rows
        #expect(rows.map { [$0.fields["how_many"], $0.fields["height"]] } == [[.integer(5), .integer(2)]])
    }

    @Test func aCopiedTableStillTakesBooleansAndDates() async throws {
        try await store.save(Plant(id: "a"))
        try scratch.sql("CREATE TABLE copy AS SELECT * FROM Plant; DROP TABLE Plant; ALTER TABLE copy RENAME TO Plant")
        let plant = Plant(id: "b", isNative: true)
        try await store.save(plant)
        #expect(try await store.frame(Query(Plant.self, where: \.isNative == true)).rows == [plant])
    }

    @Test func nilStaysNilAndPlainEnumsTakeTheirDefault() async throws {
        enum Mood: Codable { case calm, wild }
        struct Visit: DefaultsProviding, Identifiable, Equatable {
            static let defaults = Visit(id: UUID(), rating: 3)
            var id: UUID
            var rating: Int?
            var created = Date(timeIntervalSince1970: 5)
            var time: Date?
        }
        struct Later: DefaultsProviding, Identifiable {
            static let defaults = Later(id: UUID(), mood: .calm)
            var id: UUID
            var mood: Mood
        }
        let visits = [Visit(id: UUID()), Visit(id: UUID(), rating: 5)]
        for visit in visits { try await store.save(visit) }
        #expect(try await store.frame(Query(Visit.self)).rows == visits)
        #expect(try await store.frame(Query(Later.self, in: "Visit")).rows.map(\.mood) == [.calm, .calm])
        var search = Query(Visit.self)
        search.search = String(visits[0].id.uuidString.prefix(1))
        #expect(try await store.frame(search).count == 0)
    }

    @Test func anIDThatIsNeverDecodedIsRefused() async throws {
        struct Forgetful: Codable, Identifiable {
            let id = UUID()
            var name: String

            private enum CodingKeys: CodingKey { case name }
        }
        await expectError(.wrongType, "var, not let") { try await store.save(Forgetful(name: "A")) }
    }

    @Test func badValuesAreRefusedByName() async throws {
        await expectError(.invalidCoordinate, "latitude is 91") {
            try await store.save(Plant(id: "a", spot: Coordinate(latitude: 91, longitude: 0)))
        }
        await expectError(.wrongType, #""height""#) { try await store.save(Plant(id: "a", height: .infinity)) }
        await expectError(.notFound, #""gone""#) { try await store.delete(Plant(id: "gone")) }
        await expectError(.notFound, #""gone""#) { try await store.save(Draft(Plant(id: "gone"))) }
        #expect(try await store.layers() == [])
    }
}
