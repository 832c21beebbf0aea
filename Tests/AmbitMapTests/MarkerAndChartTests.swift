import Foundation
import Testing

@testable import AmbitMap

@MainActor @Suite(.timeLimit(.minutes(5))) struct MarkerAndChartTests {
    @Test func thereAreAtMost300AnnotationsAndSelectingOneLeavesTheOthers() async {
        let source = shops(at: (0..<2500).map { (index: Int) in at(Double(index / 50) - 25, Double(index % 50) * 3) })
        var query = source.query(viewport: Viewport(bounds: .world, zoom: 8))
        query.markerBudget = 5000
        let view = LiveView(query, source: source)
        await view.settle()
        let drawing = view.results.drawing
        #expect((20...300).contains(drawing.markers.count) && drawing.markers.map(\.count).reduce(0, +) == 2500)

        let (first, second) = (drawing.markers[3].id, drawing.markers[7].id)
        func rebuilt(from old: String?, to new: String?) -> [String] {
            zip(drawing.items(selecting: old), view.results.drawing.items(selecting: new)).filter { $0 != $1 }.map(
                \.1.id)
        }
        #expect(rebuilt(from: nil, to: first) == [first] && rebuilt(from: first, to: second) == [first, second])
    }

    @Test(arguments: [(999, "999"), (1000, "1k"), (1299, "1.2k"), (12_999, "12k")])
    func aClustersCountIsShort(count: Int, text: String) {
        #expect(MarkerItem(marker: PlaceMarker(id: "c", coordinate: at(1, 1), count: count)).countText == text)
    }

    @Test func aChartSpansItsBinsAndNotFromZero() {
        func span(_ edges: [Double]) -> ClosedRange<Double> {
            ChartBar.span(of: zip(edges, edges.dropFirst()).compactMap { ChartBar(low: $0, high: $1, count: 0) })
        }
        #expect(span([1950, 2000, 2050]) == 1950...2050)
        #expect(span([]) == 0...1 && span([-1e308, 0, 1e308]) == 0...1)
    }

    @Test func aBinThatAChartCannotDrawIsLeftOut() {
        let edges = [(1.0, 2.0), (2, 2), (3, 1), (.nan, 1), (-1e308, 1e308)]
        #expect(edges.compactMap { ChartBar(low: $0, high: $1, count: 1)?.range } == [1..<2])
    }
}
