import AmbitUI
import Foundation
import Testing

@testable import AmbitMap
@testable import TestSupport

/// Replays the Listings example. ListingSearch.swift is the example's own file, by a symbolic link.
@MainActor @Suite(.timeLimit(.minutes(5))) struct ListingsTests {
    @Test func everyControlNarrowsTheWholeScreen() async throws {
        var dice = Dice(seed: 1)
        var homes = Listing.samples.prefix(400).map { sample in
            Listing(
                id: sample.id, name: sample.name, price: dice.int(100...900) * 1000, kind: sample.kind,
                coordinate: at(dice.double(51.3...51.7), dice.double(-0.5...0.2)))
        }
        homes[0].price = 90_000_000
        let store = try Store.inMemory()
        try await store.edit { [homes] in for home in homes { try $0.save(home) } }
        var search = ListingSearch()
        let screen = LiveView(search.query, source: store)
        let results = screen.results
        func show(_ change: (inout ListingSearch) -> Void) async {
            change(&search)
            screen.query = search.query
            await screen.settle()
        }
        await screen.moveCamera(to: CameraRect(Bounds(west: -0.6, south: 51.2, east: 0.3, north: 51.8)))
        #expect(results.count == 400)
        let bins = results.facets[\.price].bins
        #expect(bins.last?.openEnd == .high && bins.last?.count == 1 && bins.allSatisfy { $0.count < 60 })

        // A brush narrows all but its own chart.
        await show { $0.prices = Brush(bins, selection: nil).selection(from: 100, to: 200, width: 300) }
        let prices = try #require(search.prices)
        let inPrice = homes.filter { prices.contains(Double($0.price)) }
        #expect(results.count == inPrice.count && (50..<300).contains(inPrice.count))
        #expect(results.facets[\.price].bins == bins)
        #expect(
            Brush(bins, selection: prices).bars.filter(\.isSelected).count == bins.count { prices.contains($0.low) })

        await show { $0.kinds = [.loft] }
        let chips = Chip.all(of: results.facets[\.kind], selection: search.kinds, limit: 20)
        #expect(chips.map(\.value) == [.flat, .house, .loft] && chips.map(\.isSelected) == [false, false, true])
        #expect(chips.map(\.count) == Listing.Kind.allCases.map { kind in inPrice.count { $0.kind == kind } })
        #expect(results.facets[\.price].bins.reduce(0) { $0 + $1.count } == homes.count { $0.kind == .loft })

        // The whole word comes before the longer one, and then the cheapest first.
        await show { $0.text = "OAK" }
        let lofts = inPrice.filter { $0.kind == .loft }.sorted { ($0.price, $0.id) < ($1.price, $1.id) }
        let oaks = lofts.filter { $0.name.contains("Oak Road") } + lofts.filter { $0.name.contains("Oakleaf") }
        #expect(results.rows.map(\.id) == oaks.map(\.id) && oaks.count > 10)

        var lasso = Lasso()
        for (x, y) in [(0.0, 0.0), (1, 1), (100, 0), (100, 100), (0, 100)] {
            _ = lasso.move(to: SIMD2(x, y), over: at(51.3 + y / 250, -0.5 + x / 250))
        }
        await show { $0.area = lasso.finish() }
        let inside = oaks.filter { $0.coordinate.longitude < -0.1 }
        #expect(search.area.count == 4 && results.rows.map(\.id) == inside.map(\.id) && inside.count < oaks.count)
        let pins = results.markers.compactMap { $0.summary(of: \Listing.price) }
        #expect(pins.map(\.count) == results.markers.map(\.count))
        #expect(pins.compactMap(\.minimum).min() == inside.map { Double($0.price) }.min())

        // An edit reaches the count, the chips and the list in one frame.
        var sold = inside[0]
        sold.kind = .house
        try await store.save(sold)
        await screen.settle { $0.count == inside.count - 1 }
        #expect(results.rows.map(\.id) == inside.dropFirst().map(\.id))
        let kinds = results.facets[\.kind].values(as: Listing.Kind.self)
        let loftCount = kinds.first { $0.value == .loft }?.count
        #expect(loftCount == inside.count - 1)

        await show { $0.text = "nowhere" }
        #expect(Chip.all(of: results.facets[\.kind], selection: search.kinds, limit: 20).map(\.count) == [0])
    }

    @Test func aBrushSelectsWholeBarsAndLeavesItsEndsOpen() {
        let bins = (0..<4).map { HistogramBin(low: Double($0 * 10), high: Double($0 * 10 + 10), count: $0 * 50) }
        let brush = Brush(bins, selection: 10..<30)
        #expect(brush.bars.map(\.isSelected) == [false, true, true, false] && brush.bars.last?.height == 1)
        #expect(brush.selection(from: 290, to: 110, width: 400) == 10..<30)
        #expect(brush.selection(from: -50, to: 150, width: 400) == -.infinity..<20)
        #expect(
            brush.selection(from: 10, to: 900, width: 400) == nil
                && brush.selection(from: 150, to: 151, width: 400) == nil)
        #expect(brush.selection(movingFirstBy: 1) == 20..<30 && brush.selection(movingFirstBy: 2) == 10..<30)
        #expect(brush.selectionText == "from 10, under 30")
        #expect(Brush([], selection: nil).selection(from: 0, to: 100, width: 400) == nil)
    }
}
