import Ambit
import Foundation
import Testing

@testable import TestSupport

/// An empty store, for tests in which several versions of a type share the layer "things".
struct TypedStore {
    let scratch: Scratch
    let store: Store

    init() throws {
        scratch = try Scratch()
        store = try scratch.open()
    }

    func save<Row: Storable>(_ values: Row...) async throws where Row.ID: Codable {
        try await store.edit { for value in values { try $0.save(value, in: "things") } }
    }

    /// Throws the first reason for which a record cannot be read.
    func rows<Row: Storable>(_ type: Row.Type, where filter: Filter<Row>? = nil) async throws -> [Row] {
        let frame = try await store.frame(Query(type, in: "things", where: filter))
        if let fault = frame.unreadableRows.first { throw fault }
        return frame.rows
    }

    func places<Row: Storable>(_ type: Row.Type) async throws -> [Coordinate] {
        let query = Query(type, in: "things", viewport: Viewport(bounds: .world, zoom: 10))
        return try await store.frame(query).markers.map(\.coordinate)
    }

    /// Makes the layer as format 1 left it, with no record of which property is the position.
    func forgetPosition() throws {
        try scratch.sql("DELETE FROM ambit_roles WHERE role LIKE '%_property'; CREATE TABLE t (a); DROP TABLE t")
    }
}

@Suite struct TypedPositionTests {
    private struct Point: Codable, Equatable {
        var latitude, longitude: Double
        var label = "gate"
    }

    private let things: TypedStore

    init() throws { things = try TypedStore() }

    @Test func aSecondPlaceKeepsItsOwnValue() async throws {
        struct Harbour: Storable, Equatable {
            var id = 1
            var (latitude, longitude) = (1.0, 2.0)
            var lighthouse = at(3, 4)
        }
        try await things.save(Harbour())
        #expect(try await things.rows(Harbour.self, where: \.lighthouse == at(3, 4)) == [Harbour()])
        #expect(try await things.places(Harbour.self) == [at(1, 2)])
    }

    @Test func anAmbiguousPositionIsRefusedUntilItIsStatedAndThenTheRecordsMove() async throws {
        struct Plain: Storable, Equatable {
            var id = 1
            var (departure, arrival) = (at(1, 2), at(3, 4))
        }
        struct Leaving: Storable, Equatable {
            static let recordLayout = RecordLayout<Leaving>(position: \.departure)
            var id = 1
            var (arrival, departure) = (at(3, 4), at(1, 2))
        }
        struct Landing: Storable, Equatable {
            static let recordLayout = RecordLayout<Landing>(position: \.arrival)
            var id = 1
            var (arrival, departure) = (at(3, 4), at(1, 2))
        }
        try await things.save(Plain(), Plain(id: 2, departure: at(5, 6), arrival: at(7, 8)))
        await expectError(.invalidRequest, #""departure" or "arrival""#) { _ = try await things.places(Plain.self) }
        #expect(try await things.places(Leaving.self).count == 2)
        let deleted = try await things.store.delete(Plain(id: 2, departure: at(5, 6), arrival: at(7, 8)), in: "things")
        #expect(try await things.rows(Landing.self) == [Landing()])
        #expect(try await things.places(Landing.self) == [at(3, 4)])
        try await things.store.edit { try $0.restore(deleted) }
        #expect(try await things.rows(Plain.self) == [Plain(), Plain(id: 2, departure: at(5, 6), arrival: at(7, 8))])
        #expect(try things.store.check().isEmpty)
    }

    @Test(arguments: [false, true]) func newPlacesNeverTakeThePositionOrAZero(isFormat1: Bool) async throws {
        struct Contact: Codable, Equatable { var home = at(7, 8) }
        struct Old: Storable {
            var id = 1
            var tent = at(1, 2)
        }
        struct Camp: Storable, Equatable {
            static let recordLayout = RecordLayout<Camp>(position: \.tent)
            var id = 1
            var water: Coordinate?
            var tent = at(1, 2)
        }
        struct Unstated: Storable {
            var id: Int
            var water: Coordinate?
            var tent: Coordinate
        }
        struct Owned: Storable {
            var id: Int
            var tent: Coordinate
            var owner: Contact
        }
        try await things.save(Old())
        if isFormat1 {
            try things.forgetPosition()
            await expectError(.wrongType, #""water" or "tent""#) { _ = try await things.rows(Unstated.self) }
        } else {
            #expect(try await things.rows(Unstated.self).map { [$0.water, $0.tent] } == [[nil, at(1, 2)]])
        }
        await expectError(.wrongType, #""owner""#, "DefaultsProviding") { _ = try await things.rows(Owned.self) }
        #expect(try await things.rows(Camp.self, where: \.water == nil) == [Camp()])
        try await things.save(Camp(id: 2, water: at(5, 6), tent: at(3, 4)))
        #expect(try await things.rows(Camp.self) == [Camp(), Camp(id: 2, water: at(5, 6), tent: at(3, 4))])
    }

    @Test func aRenamedPositionMustSaySo() async throws {
        struct Old: Storable {
            var id = 1
            var start = at(1, 2)
        }
        struct Other: Storable {
            var id = 2
            var end: Coordinate? = at(3, 4)
        }
        struct Renamed: Storable, Equatable {
            static let recordLayout = RecordLayout<Renamed>(renamed: ["start": \.origin])
            var id = 1
            var origin = at(1, 2)
        }
        try await things.save(Old())
        await expectError(.wrongType, #""start""#) { try await things.save(Other()) }
        #expect(try await things.rows(Renamed.self, where: \.origin == at(1, 2)) == [Renamed()])
        try await things.save(Renamed(id: 2, origin: at(3, 4)))
        #expect(try await things.rows(Renamed.self).map(\.origin) == [at(1, 2), at(3, 4)])
    }

    @Test func aNestedPositionHasMarkersAndFollowsAMove() async throws {
        struct Campus: Codable, Equatable { var gate: Point? }
        struct School: Storable, Equatable {
            var id: Int
            var campus: Campus?
        }
        let schools = [School(id: 1), School(id: 2, campus: Campus(gate: Point(latitude: 1, longitude: 2)))]
        try await things.save(schools[0], schools[1], School(id: 3, campus: Campus()))
        #expect(try await things.rows(School.self) == schools + [School(id: 3, campus: Campus())])
        #expect(try await things.places(School.self) == [at(1, 2)])
        try things.scratch.sql("UPDATE things SET latitude = 9 WHERE id = 2")
        #expect(try await things.rows(School.self)[1].campus?.gate == Point(latitude: 9, longitude: 2))
        #expect(try await things.rows(School.self, where: \.campus == nil) == [schools[0]])
    }

    @Test func twoNumbersAreAPositionByTheirNamesOrByTheLayout() async throws {
        struct Old: Storable {
            var id = 1
            var (x, y) = (2.0, 1.0)
        }
        struct Mast: Storable, Equatable {
            static let recordLayout = RecordLayout<Mast>(latitude: \.north, longitude: \.east)
            var id = 1
            var (north, east) = (1.0, 2.0)

            enum CodingKeys: String, CodingKey {
                case id
                case north = "y"
                case east = "x"
            }
        }
        struct Short: Storable, Equatable {
            var id = 1
            var (lat, lng): (Float, Float) = (1.5, 2.5)
        }
        try await things.save(Old())
        await expectError(.invalidRequest, "no position") { _ = try await things.places(Old.self) }
        #expect(try await things.places(Mast.self) == [at(1, 2)])
        try things.scratch.sql("UPDATE things SET latitude = 9")
        #expect(try await things.rows(Mast.self, where: \.north > 8) == [Mast(north: 9, east: 2)])

        let other = try TypedStore()
        try await other.save(Short())
        #expect(try await other.rows(Short.self, where: \.lat > 1) == [Short()])
        #expect(try await other.places(Short.self) == [at(1.5, 2.5)])
    }

    @Test func theTimeIsTheStatedOneAndNoOtherDateShowsThrough() async throws {
        struct Old: Storable {
            var id = 1
            var (booked, flown) = (date("2020-01-01T00:00:00Z"), date("2024-01-01T00:00:00Z"))
        }
        struct Stated: Storable {
            static let recordLayout = RecordLayout<Stated>(time: \.flown)
            var id: Int
            var booked, flown: Date
        }
        struct Timed: Storable {
            var id: Int
            var booked: Date
            var time: Date?
        }
        try await things.save(Old())
        #expect(try await things.rows(Timed.self).map(\.time) == [nil])
        #expect(try await things.rows(Timed.self, where: \.time == nil).count == 1)
        var query = Query(Stated.self, in: "things")
        query.from = date("2023-01-01T00:00:00Z")
        #expect(try await things.store.frame(query).rows.map(\.booked) == [Old().booked])
    }
}
