import Ambit
import Foundation
import Testing

@testable import TestSupport

private func square(at west: Double) -> Geometry {
    Geometry(polygon: [at(0, west), at(0, west + 1), at(1, west + 1), at(1, west)])
}

@Suite struct TypedShapeTests {
    private struct Plot: Storable, Equatable {
        var id: Int
        var name = "Plot"
        var rent = 10.0
        var gate: Coordinate?
        var outline = square(at: 0)
    }

    private let things: TypedStore
    private var store: Store { things.store }

    init() throws { things = try TypedStore() }

    private func query(_ west: Double, _ east: Double) -> Query<Plot> {
        let bounds = Bounds(west: west, south: -1, east: east, north: 2)
        return Query(Plot.self, in: "things", viewport: Viewport(bounds: bounds, zoom: 7))
    }

    @Test func shapesComeBackEqualAndAreDrawnAndFiltered() async throws {
        #expect(try await store.frame(query(-1, 30)).shapes.isEmpty)
        // The line is too long for a record's ordinary read, and each of its numbers needs all its digits.
        let line = (0..<5000).map { at(Double($0) / 7001, 20 + Double($0) / 3001) }
        let holed = Geometry(
            polygon: [at(0, 10), at(0, 14), at(4, 12)], holes: [[at(1, 11.5), at(1, 12.5), at(2, 12)]])
        let plots = [
            Plot(id: 1), Plot(id: 2, rent: 30, gate: at(50, 50), outline: holed),
            Plot(id: 3, rent: 20, outline: Geometry(lines: [line], polygons: square(at: 25).polygons)),
        ]
        try await things.save(plots[0], plots[1], plots[2])
        #expect(try await things.rows(Plot.self) == plots)
        #expect(try await store.layerCounts() == ["things shapes 3"])
        #expect(try await things.rows(Plot.self, where: \.rent > 15 && \.gate == nil) == [plots[2]])
        #expect(try await store.fetch(Plot.self, id: 3, in: "things") == plots[2])

        let frame = try await store.frame(query(9, 30).sorted(by: \.rent))
        #expect(frame.rows == [plots[2], plots[1]] && frame.shapeCount == 2 && frame.markers.isEmpty)
        let tapped = try #require(frame.shapes.first { $0.geometry.lines.isEmpty })
        #expect(try await store.row(tapped.id, of: query(9, 30)) == plots[1])
        #expect(try await store.geometry(of: tapped.id) == holed && store.check().isEmpty)
    }

    @Test func aChangedShapeMovesAndCanBeUndone() async throws {
        try await things.save(Plot(id: 1))
        var draft = Draft(Plot(id: 1))
        draft.outline = square(at: 10)
        try things.scratch.sql("UPDATE things SET rent = 99")
        try await store.save(draft, in: "things")
        #expect(try await store.frame(query(9, 12)).rows == [Plot(id: 1, rent: 99, outline: square(at: 10))])
        try await store.undo()
        #expect(try await store.frame(query(9, 12)).rows.isEmpty)
        #expect(try await store.frame(query(-1, 2)).rows == [Plot(id: 1, rent: 99)])
    }

    @Test func badGeometryIsRefusedByName() async throws {
        let cases: [(Geometry, AmbitError.Kind, String)] = [
            (Geometry(), .invalidGeometry, "empty"),
            (Geometry(lines: [[at(0, 0), at(1, 1)], [at(0, 0)]]), .invalidGeometry, "line 2"),
            (Geometry(polygons: [[]]), .invalidGeometry, "ring 1 of polygon 1"),
            (Geometry(polygons: [[[at(0, 0), at(0, 1), at(1, 1), at(1, 0)]]]), .invalidGeometry, "its first point"),
            (Geometry(line: [at(0, 0), at(91, 0)]), .invalidCoordinate, "latitude of point 2 of line 1"),
            (Geometry(polygon: [at(0, .nan), at(1, 1), at(2, 0)]), .invalidCoordinate, "longitude of point 1"),
        ]
        for (geometry, kind, phrase) in cases {
            await expectError(kind, phrase, "outline") { try await things.save(Plot(id: 1, outline: geometry)) }
            await expectError(kind, phrase) { _ = try await store.edit { try $0.addShape(geometry, to: "things") } }
        }
        #expect(try await store.layers().isEmpty)
    }

    @Test func aLayerKeepsToItsShapeWhenTheTypeChanges() async throws {
        struct Renamed: Storable, Equatable, DefaultsProviding {
            static let defaults = Renamed(id: 0, border: Geometry())
            static let recordLayout = RecordLayout<Renamed>(renamed: ["outline": \.border])
            var id: Int
            var path: Geometry?
            var floors = 2
            var border: Geometry
        }
        struct Unlisted: Storable {
            var id: Int
            var border: Geometry?
        }
        try await things.save(Plot(id: 1))
        await expectError(.wrongType, "outline") { try await things.save(Unlisted(id: 2, border: square(at: 2))) }
        let old = Renamed(id: 1, border: square(at: 0))
        #expect(try await things.rows(Renamed.self, where: \.floors == 2) == [old])
        let new = Renamed(id: 2, path: Geometry(line: [at(5, 5), at(6, 6)]), border: square(at: 2))
        try await things.save(new)
        #expect(try await things.rows(Renamed.self) == [old, new])
        #expect(try await things.rows(Renamed.self, where: \.path == new.path) == [new])
        await expectError(.wrongType, "border", "viewport") {
            _ = try await things.rows(Renamed.self, where: \.border == new.border)
        }
    }

    @Test func whichGeometryIsTheShapeIsNeverGuessed() async throws {
        struct Two: Storable {
            var id = 1
            var out = square(at: 0)
            var back = square(at: 5)
        }
        struct Stated: Storable {
            static let recordLayout = RecordLayout<Stated>(shape: \.back)
            var id = 1
            var out = square(at: 0)
            var back = square(at: 5)

            enum CodingKeys: String, CodingKey {
                case id, out
                case back = "return"
            }
        }
        struct Hut: Storable, Equatable {
            var id = 1
            var coordinate = at(3, 4)
            var garden: Geometry? = square(at: 0)
        }
        struct Undrawn: Storable {
            var id = 1
            var outline: Geometry?
        }
        await expectError(.wrongType, "RecordLayout(shape:)") { try await store.save(Two()) }
        await expectError(.invalidGeometry, "outline", "nil") { try await store.save(Undrawn()) }
        #expect(try await store.geometry(of: store.save(Stated())) == square(at: 5))
        try await store.save(Hut())
        #expect(try await store.fetch(Hut.self, id: 1) == Hut())
        #expect(try await store.layerCounts() == ["Stated shapes 1", "Hut places 1"])
        await expectError(.invalidRequest, "expected shapes") { try await store.save(Stated(), in: "Hut") }
    }

    @Test func importedShapesAreReadAsATypeAndAnEditOutlastsARefresh() async throws {
        struct Bed: Storable, Equatable {
            var id: String
            var outline: Geometry
        }
        let data = try await Imported("id,wkt\nA,\"POLYGON ((0 0, 1 0, 1 1, 0 1, 0 0))\"")
        let beds = Query(Bed.self, in: "data")
        #expect(try await data.store.frame(beds).rows == [Bed(id: "A", outline: square(at: 0))])
        let record = try #require(await data.rows().first)
        await expectError(.wrongType, "outline", "Query the type") { _ = try record.decoded(as: Bed.self) }
        try await data.store.edit { try $0.setGeometry(of: record.id, to: square(at: 7)) }
        try await data.store.refreshSources()
        #expect(try await data.store.frame(beds).rows == [Bed(id: "A", outline: square(at: 7))])
    }

    @Test func aLiveQuerySeesAChangeOfTheGeometryAlone() async throws {
        // Both lines have the same middle.
        let lines = [1.0, 2].map { Geometry(line: [at(0, -$0), at(0, 0), at(0, $0)]) }
        try await things.save(Plot(id: 1, outline: lines[0]))
        var frames = store.frames(Query(Plot.self, in: "things")).makeAsyncIterator()
        #expect(try await frames.next()?.get().rows.map(\.outline) == [lines[0]])
        try await things.save(Plot(id: 1, outline: lines[1]))
        #expect(try await frames.next()?.get().rows.map(\.outline) == [lines[1]])
    }
}
