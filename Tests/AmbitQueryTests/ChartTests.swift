import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct ChartTests {
    private func bins(of values: [Double], _ binning: Binning = .automatic) async throws -> [HistogramBin] {
        struct Value: Codable, Identifiable, Equatable {
            let id: Int
            let number: Double
        }
        let source = ArraySource(values.enumerated().map(Value.init), position: { _ in nil })
        var query = source.query().measuring(\.number)
        (query.facets, query.binning) = ([Facet(\.number, binning: binning)], binning)
        let frame = try await source.frame(query)
        #expect(
            frame.histogram == frame.facets[\.number].bins && frame.histogram.map(\.count).reduce(0, +) == values.count)
        return frame.histogram
    }

    @Test func oneMansionGetsABinOfItsOwn() async throws {
        let homes = (0..<3078).map { 100_000 + Double($0) * 200 }
        let (plain, withMansion) = try await (bins(of: homes), bins(of: homes + [250_000_000]))
        #expect(plain.allSatisfy { $0.openEnd == nil && $0.count <= 100 } && withMansion.dropLast() == plain[...])
        #expect(withMansion.last?.openEnd == .high && withMansion.last?.count == 1)
        #expect(try await bins(of: homes + [-1e12]).first?.openEnd == .low)
    }

    @Test func manyZerosDoNotHideTheOtherValues() async throws {
        let found = try await bins(of: Array(repeating: 0, count: 5000) + (1...100).map(Double.init) + [1e9])
        #expect(found[0].high == 5 && found.last?.openEnd == .high && found.last?.count == 1)
    }

    @Test(arguments: [
        [5], [-1e308, 1e308], [Double.greatestFiniteMagnitude, 1], [Double.leastNonzeroMagnitude, 0], [-3, -2],
    ])
    func anyNumbersHaveBins(values: [Double]) async throws {
        for binning in [Binning.automatic, .logarithmic, .edges([0, 1])] {
            #expect(try await bins(of: values, binning).allSatisfy { $0.low.isFinite && $0.high.isFinite })
        }
    }

    @Test func aQueryMayGiveEdgesOrAskForALogarithmicScale() async throws {
        let own = try await bins(of: [-5, 0, 9, 10, 50, 51], .edges([0, 10, 50]))
        #expect(own.map(\.count) == [1, 2, 1, 2] && own.map(\.openEnd) == [.low, nil, nil, .high])
        let scale = try await bins(of: [0, 1, 30, 2e6], .logarithmic)
        #expect(scale.prefix(5).map(\.high) == [1, 2, 5, 10, 20] && scale[0].openEnd == .low && scale.last?.low == 2e6)
        await expectError(.invalidRequest, "ascending") { _ = try await bins(of: [1], .edges([3, 2])) }
        await expectError(.invalidRequest, "calendar") { _ = try await bins(of: [1], .calendar(.day)) }
    }

    @Test func timesAreBinnedByTheCalendarOfAZone() async throws {
        let times = ["2024-03-30T22:30:00Z", "2024-03-30T23:30:00Z", "2024-03-31T21:30:00Z", "2024-03-31T22:30:00Z"]
        let data = try await Imported((["lat,lon,time"] + times.map { "1,1,\($0)" }).joined(separator: "\n")) {
            $0.tableKind = .places
        }
        var query = Query()
        query.calendar = Calendar(identifier: .gregorian)
        query.calendar?.timeZone = try #require(TimeZone(identifier: "Europe/Paris"))
        query.facets = [Facet("time", binning: .calendar(.day))]
        let days = try await data.store.frame(query).facets["time"].bins
        #expect(days.map(\.count) == [1, 2, 1] && days.map { ($0.high - $0.low) / 3600 } == [24, 23, 24])
        query.facets = [Facet("time", binning: .calendar(.quarter))]
        let quarters = try await data.store.frame(query).facets["time"].bins
        #expect(
            quarters.map(\.count) == [3, 1] && quarters[0].high == date("2024-03-31T22:00:00Z").timeIntervalSince1970)
        query.facets = [Facet("time")]
        #expect(try await data.store.frame(query).facets["time"].bins.count == 25)
    }

    /// More values than are sampled for the bins, or collected at once for a quantile.
    @Test func aLargeLayerKeepsItsBinsUntilTheyNoLongerSuitIt() async throws {
        struct Value: Codable, Identifiable, Equatable {
            let id: Int
            var number: Int
        }
        let source = ArraySource((0..<70_001).map { Value(id: $0, number: $0 * 7919 % 70_001) }, position: { _ in nil })
        var query = source.query().measuring(\.number)
        (query.quantiles, query.binning) = ([0.5, 0.123_45], .edges([-2, -1]))
        let quantiles = try await source.frame(query).summary?.quantiles
        #expect(quantiles?[0.5] == 35_000 && abs((quantiles?[0.123_45] ?? 0) - 8641.5) < 1e-6)

        (query.quantiles, query.binning) = ([], .automatic)
        let before = try await source.frame(query).histogram
        source.values[0].number = 80_000
        let after = try await source.frame(query).histogram
        #expect(after.dropLast().map(\.low) == before.map(\.low) && after.last?.openEnd == .high)
        source.values = source.values.map { $0.id < 3000 ? Value(id: $0.id, number: 100_000) : $0 }
        #expect(try await source.frame(query).histogram.allSatisfy { $0.openEnd == nil })
    }
}
