import AmbitSupport
import Foundation
import Observation
import Testing

@testable import AmbitMap
@testable import AmbitUI
@testable import TestSupport

private struct Item: Codable, Identifiable {
    var id = UUID()
    var time = Date()
    var price: Double
}

@MainActor @Suite(.timeLimit(.minutes(5))) struct PricesTests {
    private func query(minimum: Double = 0, descending: Bool = false) -> Query<Item> {
        Query(Item.self, where: \.price >= minimum).sorted(by: \.price, descending: descending).measuring(\.price)
    }

    private func shop(_ prices: [Double]) -> StoreContainer {
        .inMemory { for price in prices { try $0.save(Item(price: price)) } }
    }

    @Test func tapsCostNothingAndTheControlsAndEditsReachTheList() async throws {
        let container = shop([5, 10, 20, 30, 100])
        let view = LiveView(query(minimum: 10), in: container)
        #expect(
            view.results.isLoading && view.results.frame == nil && view.results.rows.isEmpty && !view.results.isEmpty)
        await view.settle()
        #expect(view.results.rows.map(\.price) == [10, 20, 30, 100] && view.results.summary?.mean == 40)

        let (subscription, histogram) = (view.results.live, view.results.histogram)
        for _ in 0..<10 { view.query = query(minimum: 10) }
        #expect(!view.results.isLoading)

        view.query = query(minimum: 10, descending: true)
        #expect(view.results.isLoading && view.results.rows.first?.price == 10)
        await view.settle()
        #expect(view.results.rows.first?.price == 100 && view.results.histogram == histogram)

        for minimum in 11...25 { view.query = query(minimum: Double(minimum)) }
        await view.settle()
        #expect(view.results.rows.map(\.price) == [30, 100])

        #expect(await EditSession(Item(price: 70), in: nil, isNew: true).save(to: container))
        let (sheet, dearest) = (EditSession(view.results.rows[0], in: nil, isNew: false), view.results.rows.last)
        sheet.draft.value.price = 26
        #expect(await sheet.save(to: container))
        container.edit { try $0.delete(#require(dearest)) }
        await view.settle { $0.rows.map(\.price) == [26, 70] }
        #expect(view.results.live === subscription && container.store?.listenerCount == 1)

        view.query = query(minimum: 1000)
        await view.settle()
        #expect(view.results.isEmpty)
    }

    @Test func takingAViewsInputsChangesNothingThatIsObserved() async {
        let view = LiveView(query(), in: shop([1]))
        await view.settle()
        await confirmation(expectedCount: 0) { changed in
            let isOver = Locked(false)
            withObservationTracking {
                _ = (view.results.frame, view.results.isLoading, view.results.error)
            } onChange: {
                if !isOver.value { changed() }
            }
            view.query = query(minimum: 5)
            isOver.withLock { $0 = true }
        }
    }

    @Test func aListGrowsAsItIsScrolledStaysLiveAndStartsAfreshWithAnotherQuery() async throws {
        let container = shop((1...260).map(Double.init))
        let view = LiveView(query(), in: container)
        await view.settle()
        view.results.rowAppeared(view.results.rows[20])
        #expect(!view.results.isLoading)
        var lengths: [Int] = []
        while view.results.nextPage != nil, !Task.isCancelled {
            for row in view.results.rows.suffix(12) { view.results.rowAppeared(row) }
            await view.settle()
            lengths.append(view.results.rows.count)
        }
        #expect(lengths == [100, 150, 225, 260] && view.results.rows.map(\.price) == (1...260).map(Double.init))

        container.edit { try $0.save(Item(price: 200.5)) }
        await view.settle { $0.rows.count == 261 }
        #expect(view.results.rows[200].price == 200.5)
        for minimum in [2.0, 0] {
            view.query = query(minimum: minimum)
            await view.settle()
            #expect(view.results.rows.count == 50)
        }
    }

    @Test func aRowThatCannotBeReadIsOwnedUpTo() async throws {
        let scratch = try Scratch()
        let container = await scratch.launch()
        try await container.store?.save(Item(price: 1))
        try Outsider(scratch).run("UPDATE Item SET id = 'no UUID'")
        let view = LiveView(Query(Item.self), in: container)
        await view.settle()
        #expect(view.results.unreadableText?.hasPrefix("1 record cannot be shown.") == true && !view.results.isEmpty)
    }

    @Test func anotherContainerReplacesTheSubscriptionAndNoneIsAnError() async {
        let view = LiveView(query(), in: nil)
        #expect(view.results.error == .noSource && !view.results.isLoading && !view.results.isEmpty)
        for price in [1.0, 2] {
            view.environment = shop([price]).state
            await view.settle()
            #expect(view.results.rows.map(\.price) == [price] && view.results.error == nil)
        }
    }
}
