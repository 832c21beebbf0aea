import Ambit
import AmbitFormats
import Foundation
import Testing

@testable import TestSupport

/// The quick paths, against the slow ones that they stand in for.
@Suite struct KernelTests {
    @Test func numbersAreWrittenAsTheyAreSpelled() {
        var dice = Dice(seed: 1)
        let scales = [1, 10, 1e3, 1e7, 1e9]
        let random = (0..<5000).map { _ in
            (dice.double(-1...1) * dice.pick([1e3, 1e9, 1e15])).rounded() / dice.pick(scales)
        }
        for number in random + [0, 0.001, 0.0009999, 1e-7, 0.1 + 0.2, 99_999_998.9999999, 1e8, -180, 1e300] {
            #expect(String(decoding: number.json, as: UTF8.self) == number.asText)
        }
        let line = [at(0, -0.5), at(-33.8688197, 151.2092955), at(1 / 3, 180)]
        #expect(
            String(decoding: line.json, as: UTF8.self)
                == "[[-0.5,0],[151.2092955,-33.8688197],[180,0.3333333333333333]]")
    }

    @Test func aPlaceAHairFromTheEdgeIsOnItsTrueSide() async throws {
        let offsets = [-1e-6, -1e-9, -1e-13, 0, 1e-13, 1e-9, 1e-6]
        let places =
            offsets.flatMap { [at(10 + $0, 21), at(12 + $0, 21), at(11, 20 + $0), at(11, 22 + $0)] } + [
                at(88, 21), at(86, 21),
            ]
        let data = try await Imported(
            (["lat,lon"] + places.map { "\($0.latitude),\($0.longitude)" }).joined(separator: "\n"))
        #expect(try await data.frame(20, 10, 22, 12, zoom: 7).count == 16)
        #expect(try await data.frame(20, 87, 22, 90, zoom: 7).count == 1)
    }

    @Test func aFilterOfAnyLengthIsReadOrRefused() throws {
        func filter(terms: Int) throws -> Filter<Ambit.Record> {
            try Filter(parsing: Array(repeating: "a = 1", count: terms).joined(separator: " OR "))
        }
        _ = try filter(terms: 12_000)
        #expect(throws: AmbitError.self) { try filter(terms: 120_000) }
    }

    @Test func idsThatRiseAndThenRepeatAreAllKeptOnce() async throws {
        let ids = Array(1...5000) + [17, 5000, -3, 9000, 17, -3, 7000, 7000]
        let text = (["id,lat,lon"] + ids.enumerated().map { "\($1),\(Double($0) / 100),1" }).joined(separator: "\n")
        let data = try await Imported(text) { $0.keyFields = ["id"] }
        #expect(
            data.report.places == ids.count && data.report.warnings.contains { $0.contains("repeats in 5 records") })
        #expect(try await data.add(text) { $0.keyFields = ["id"] }.unchanged == ids.count)
    }
}
