import Ambit
import Foundation
import Testing

private struct Item: Codable, Identifiable {
    var id = UUID()
    var time = Date()
    var price: Double
}

@MainActor @Test(.timeLimit(.minutes(5))) func prices() async throws {
    try await withStoreURL { url in
        let store = try Store(at: url)
        try await store.edit { for price in [5.0, 10, 20, 30, 100] { try $0.save(Item(price: price)) } }

        func query(minimum: Double, descending: Bool = false) -> Query<Item> {
            Query(Item.self, where: \.price >= minimum).sorted(by: \.price, descending: descending).measuring(\.price)
        }
        let list = LiveQuery(query(minimum: 10), in: store)
        let computations = Counter()
        let chart = list.derive(from: \.histogram) { bins in
            computations.add()
            #expect(!Thread.isMainThread)
            return bins.filter { $0.count > 0 }.map(\.low)
        }
        await until { chart.value != nil }
        #expect(list.rows.map(\.price) == [10, 20, 30, 100])
        #expect(list.summary?.mean == 40 && chart.value == [10, 20, 30, 100] && computations.value == 1)

        // A tap counter redraws the screen, which builds an equal query each time.
        let chartRedraws = redraws { _ = (list.histogram, list.summary, chart.value) }
        for _ in 0..<10 { list.query = query(minimum: 10) }
        #expect(!list.isLoading)

        list.query = query(minimum: 10, descending: true)
        await until { list.rows.first?.price == 100 }
        #expect(chartRedraws.value == 0)

        // One edit, one computation. Any from the steps above would have come before it.
        var cheapest = try #require(list.rows.last)
        cheapest.price = 50
        try await store.save(cheapest)
        await until { chart.value == [20, 30, 50, 100] }
        #expect(computations.value == 2 && chartRedraws.value == 1)

        try await store.delete(cheapest)
        try await store.save(Item(price: 70))
        list.query = query(minimum: 25)
        await until { list.rows.map(\.price) == [30, 70, 100] }
        #expect(list.count == 3 && list.markers.isEmpty)
    }
}
