import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite(.timeLimit(.minutes(5))) struct ArraySourceTests {
    private struct Cafe: Codable, Identifiable, Equatable {
        var id: Int
        var title = "Café"
        var price = 1.0
        var place: Coordinate? = at(1, 2)

        var doubled: Double { price * 2 }
    }

    private func source(_ cafes: Cafe...) -> ArraySource<Cafe> { ArraySource(cafes, position: \.place, name: \.title) }

    @Test func rowsAndMarkersLeadBackToTheValues() async throws {
        let cafes = source(
            Cafe(id: 7, title: "Été", price: 3), Cafe(id: 8, place: at(40, 50)), Cafe(id: 9, price: 5, place: nil))
        var query = cafes.query(where: \.doubled > 4).sorted(by: \.price, descending: true).measuring(\.price)
        let frame = try await cafes.frame(query)
        #expect(frame.rows.map(\.id) == [9, 7] && frame.summary?.sum == 8 && frame.markers.map(\.name) == ["Été"])
        #expect(try await cafes.row(#require(frame.markers[0].recordID), of: query)?.id == 7)
        query.search = "ete"
        #expect(try await cafes.frame(query).rows.map(\.id) == [7])
        #expect(try await cafes.nearest(to: at(41, 50), matching: Query(Cafe.self)).map(\.row.id) == [8, 7])
    }

    @Test func aLiveViewFollowsTheArrayAndAMarkerKeepsItsID() async throws {
        let cafes = source(Cafe(id: 1), Cafe(id: 2, place: at(40, 50)))
        var frames = cafes.frames(cafes.query()).makeAsyncIterator()
        let first = try #require(await frames.next()).get()
        // Nothing that the index holds has changed, but the row has.
        cafes.values[1].price = 9
        #expect(try await frames.next()?.get().rows.map(\.price) == [1, 9])
        cafes.values.removeFirst()
        let last = try #require(await frames.next()).get().markers
        #expect(last.map(\.id) == first.markers.filter { $0.coordinate == at(40, 50) }.map(\.id))
        #expect(last.map { $0.value(of: \Cafe.price) } == [9] && last.map(\.coordinate) == [at(40, 50)])
    }

    @Test func badValuesAreNamedAndTheSourceRecovers() async throws {
        let cafes = source(Cafe(id: 1), Cafe(id: 1))
        await expectError(.invalidRequest, "id 1") { _ = try await cafes.frame(cafes.query()) }
        cafes.values = [Cafe(id: 1), Cafe(id: 4, place: at(91, 0))]
        await expectError(.invalidCoordinate, "id 4", "91") { _ = try await cafes.frame(cafes.query()) }
        cafes.values = [Cafe(id: 1), Cafe(id: 5, price: .infinity)]
        await expectError(.wrongType, "id 5", "price") { _ = try await cafes.frame(cafes.query().measuring(\.price)) }
        await expectError(.unknownField, "prize") {
            _ = try await cafes.frame(cafes.query(where: Filter(parsing: "prize > 1")))
        }
        #expect(try await cafes.frame(cafes.query()).count == 2)
    }

    @Test func aQueryThatCouldOnlyFindNothingIsRefused() async throws {
        let cafes = source(Cafe(id: 1))
        var dated = cafes.query()
        dated.from = .distantPast
        await expectError(.invalidRequest, "no time") { _ = try await cafes.frame(dated) }
        let timed = ArraySource(cafes.values, position: \.place, time: { _ in Date(timeIntervalSince1970: 0) })
        #expect(try await timed.frame(dated).count == 1)
        var elsewhere = cafes.query()
        elsewhere.layers = ["Bar"]
        await expectError(.unknownLayer, "Bar") { _ = try await cafes.frame(elsewhere) }
        await expectError(.invalidRequest, "Query(Cafe.self)") { _ = try await Store.inMemory().frame(cafes.query()) }
        await expectError(.invalidRequest, "date in quotes") { _ = try Filter<Cafe>(parsing: "time > 2020-01-01") }
    }

    @Test func changesInPlaceFromManyThreadsAreAllKept() async throws {
        let cafes = source()
        DispatchQueue.concurrentPerform(iterations: 2000) { cafes.values.append(Cafe(id: $0)) }
        #expect(try await cafes.frame(cafes.query()).count == 2000)
    }
}
