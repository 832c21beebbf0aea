import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct QueryTests {
    private let garden = """
        name,lat,lon,Life_Form,height,planted,zip,native
        Oak,1,1,Tree,30,2001-04-01,00501,true
        100% Fern,2,2,Herb,0.3,2020-06-15,10001,false
        Rose,3,3,Shrub,NA,,10001,
        """

    @Test(arguments: [
        ("height >= 20 and \"Life_Form\" in ('Tree', 'Shrub')", ["Oak"]),
        ("life_form != 'Tree'", ["100% Fern", "Rose"]),
        ("NOT height > 1", ["100% Fern"]), ("height IS NULL", ["Rose"]), ("height NOT BETWEEN 1 AND 50", ["100% Fern"]),
        (#"name LIKE '100\% _ern'"#, ["100% Fern"]), ("name LIKE 'oak'", []), ("name ILIKE 'oak'", ["Oak"]),
        ("planted > DATE('2010-01-01')", ["100% Fern"]), ("planted <= '2001-04-01'", ["Oak"]),
        ("zip = '00501'", ["Oak"]),
        ("zip = 10001 AND 1=1", ["100% Fern", "Rose"]), ("native = TRUE OR lat > 2.5", ["Oak", "Rose"]),
        ("height = 3e-1", ["100% Fern"]),
    ])
    func filters(text: String, names: [String]) async throws {
        #expect(try await Imported(garden).rows(where: text).map(\.name) == names)
    }

    @Test func mistakesAreNamed() async throws {
        let data = try await Imported(garden)
        await expectError(.unknownField, #""hieght""#, #"Did you mean "height"?"#) {
            _ = try await data.rows(where: "hieght > 1")
        }
        await expectError(.wrongType, #""height""#, #""tall""#) { _ = try await data.rows(where: "height > 'tall'") }
        await expectError(.invalidRequest, "character 9", "its end") { _ = try await data.rows(where: "height >") }
        await expectError(.invalidRequest, "closing '") { _ = try await data.rows(where: "name = 'Oak") }
        await expectError(.invalidRequest, "nesting") {
            _ = try await data.rows(where: String(repeating: "(", count: 5000))
        }
        await expectError(.unknownLayer, #"Did you mean "data"?"#) {
            _ = try await data.store.frame(Query(layers: ["dta"]))
        }
        await expectError(.invalidRequest, "south") { _ = try await data.frame(0, 10, 1, 5, zoom: 3) }
        await expectError(.invalidRequest, "zoom") { _ = try await data.frame(0, 0, 1, 5, zoom: .nan) }
        var query = Query()
        query.measure = "Life_Form"
        await expectError(.wrongType, "holds text", #""height""#) { _ = try await data.store.frame(query) }
    }

    @Test func aFieldThatOneLayerLacksIsNullThere() async throws {
        let data = try await Imported(garden)
        try await data.add("name,lat,lon\nBench,4,4", as: "furniture.csv")
        #expect(try await data.rows(where: "height IS NULL").map(\.name) == ["Rose", "Bench"])
        #expect(try await data.rows(where: "NOT height > 100").map(\.name) == ["Oak", "100% Fern"])
    }

    @Test func binsHaveRoundEdgesAndHoldStill() async throws {
        let data = try await Imported("lat,lon,v\n1,1,0.1\n2,2,0.3\n3,3,2.7")
        var query = Query()
        query.measure = "v"
        let all = try await data.store.frame(query).histogram
        #expect(all.map(\.low) == (1...27).map { Double($0) / 10 })
        #expect(all.filter { $0.count > 0 }.map(\.low) == [0.1, 0.3, 2.7])
        query.viewport = Viewport(fitting: Bounds(west: 0, south: 0, east: 2, north: 2))
        #expect(try await data.store.frame(query).histogram.map(\.low) == all.map(\.low))
        query.fitsBinsToView = true
        #expect(try await data.store.frame(query).histogram.last?.high == 0.31)
    }

    @Test(arguments: [
        [0.0], [5, 5], [-1.7e308, 1.7e308], [.leastNonzeroMagnitude, .leastNormalMagnitude], [1e15, 1e15 + 0.125],
        [.greatestFiniteMagnitude],
    ])
    func extremeValuesAreBinned(values: [Double]) async throws {
        let data = try await Imported("lat,lon,v\n" + values.map { "1,1,\($0)" }.joined(separator: "\n"))
        var query = Query()
        query.measure = "v"
        let bins = try await data.store.frame(query).histogram
        #expect(bins.reduce(0) { $0 + $1.count } == values.count)
        #expect(bins.count <= 40)
    }

    @Test func anUntypedFilterTakesValuesAsTheyAre() async throws {
        let data = try await Imported("lat,lon,name\n1,1,x' OR 'a' = 'a\n2,2,y\n3,3,")
        let query = Query(where: Filter("name", in: [.text("x' OR 'a' = 'a"), .null]))
        #expect(try await data.store.frame(query).rows.map(\.coordinate) == [at(1, 1), at(3, 3)])
    }
}
