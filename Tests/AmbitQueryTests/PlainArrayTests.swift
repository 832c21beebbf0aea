import AmbitQuery
import Foundation
import Testing

@testable import TestSupport

/// Arrays of values that are neither `Codable` nor, in any useful way, `Equatable`.
@Suite(.timeLimit(.minutes(5))) struct PlainArrayTests {
    private enum Kind: Comparable { case tree, shrub, herb }
    private enum Bed: String {
        case north = "N"
        case south = "S"
    }

    /// All are spelt alike.
    private struct Owner: Hashable, CustomStringConvertible {
        let number: Int
        var description: String { "someone" }
    }

    private struct Plant: Identifiable, Equatable {
        let id: Int
        var latitude = 1.0
        var height = 1.0
        var kind = Kind.tree
        var bed: Bed?
        var owner = Owner(number: 0)
        var seasons: Set<Bed> = []
        var note = ""

        static func == (one: Plant, other: Plant) -> Bool { one.id == other.id }
    }

    private func source(_ plants: [Plant]) -> ArraySource<Plant> {
        ArraySource(plants, latitude: \.latitude, longitude: \.latitude)
    }

    @Test func anyPropertyFiltersSortsAndCounts() async throws {
        let plants = source([
            Plant(id: 1, kind: .herb, bed: .north, owner: Owner(number: 1), seasons: [.north, .south]),
            Plant(id: 2, kind: .shrub, bed: .south, seasons: [.south]), Plant(id: 3, latitude: 40),
            Plant(id: 4, kind: .herb),
        ])
        let cases: [(Filter<Plant>, [Int])] = [
            (\.kind == .herb, [1, 4]), (\.kind < .herb, [2, 3]), (Filter(\.kind, in: [.tree, .shrub]), [2, 3]),
            (\.bed == .south, [2]), (\.bed != nil, [1, 2]), (\.owner == Owner(number: 1), [1]),
            (\.owner == Owner(number: 7), []),
            (Filter(\.seasons, containsAnyOf: [.south]), [1, 2]), (\.seasons == [.south, .north], [1]),
        ]
        for (number, (filter, ids)) in cases.enumerated() {
            let found = try await plants.frame(plants.query(where: filter)).rows.map(\.id)
            #expect(found == ids, "case \(number)")
        }

        var query = plants.query(viewport: Viewport(bounds: .world, zoom: 3)).sorted(by: \.kind)
        (query.facets, query.dotLimit) = ([Facet(\.kind), Facet(\.seasons), Facet(\.owner)], 9)
        let frame = try await plants.frame(query)
        #expect(frame.rows.map(\.id) == [3, 2, 1, 4])
        #expect(frame.facets[\.kind].values(as: Kind.self).first.map { $0 == (.herb, 2) } == true)
        #expect(frame.facets[\.seasons].values(as: Bed.self).map(\.value) == [.south, .north])
        #expect(frame.facets[\.owner].values(as: Owner.self).map(\.value.number) == [0, 1])
        #expect(frame.markers.compactMap { $0.value(of: \Plant.self)?.latitude } == [40])
        #expect(frame.dots.compactMap { $0.value(of: \Plant.id) }.sorted() == [1, 2, 3, 4])
        let cluster = try #require(frame.markers.first { $0.count == 3 })
        #expect(try await plants.cluster(cluster.id, of: query).page.rows.map(\.id) == [2, 1, 4])
    }

    @Test func aChangeThatNoQueryUsesStillReachesTheRows() async throws {
        let plants = source([Plant(id: 1)])
        var frames = plants.frames(plants.query()).makeAsyncIterator()
        _ = await frames.next()
        plants.values[0].note = "pruned"
        #expect(try await frames.next()?.get().rows.map(\.note) == ["pruned"])
    }

    @Test(arguments: 1...3) func randomAssignmentsAgreeWithTheArray(seed: Int) async throws {
        var dice = Dice(seed: seed)
        var array = (0..<6000).map { Plant(id: $0, latitude: Double($0 % 80), height: Double($0 % 7)) }
        let plants = source(array)
        for round in 0..<12 {
            let index = Int.random(in: array.indices, using: &dice)
            switch round % 6 {
            case 0: array[index].height = 100 + Double(round)
            case 1: array.remove(at: index)
            case 2: array.insert(Plant(id: -round, height: 50, kind: .herb), at: index)
            case 3: array.shuffle(using: &dice)
            case 4: array[index].latitude = -5
            default: for index in array.indices where index % 4 == 0 { array[index].kind = round > 6 ? .tree : .shrub }
            }
            plants.values = array
            // The kind is first asked for after it has changed.
            let view = Viewport(bounds: Bounds(west: 0, south: 0, east: 90, north: 85), zoom: 3)
            let frame = try await plants.frame(
                plants.query(viewport: view, where: round < 7 ? nil : \.kind != .shrub).measuring(\.height))
            let expected = array.filter { $0.latitude >= 0 && (round < 7 || $0.kind != .shrub) }
            #expect(
                frame.count == expected.count && frame.summary?.sum == expected.map(\.height).reduce(0, +),
                "round \(round)")
        }
    }
}
