import Ambit
import Foundation
import Testing

@testable import TestSupport

/// GeoJSON has no place for the time of a vertex, so each program has found its own.
@Suite struct TimedLineTests {
    private func imported(after: [String] = ["", "", ""], properties: String = "") async throws -> Imported {
        let positions = after.enumerated().map { "[7,45.00\($0)\($1)]" }.joined(separator: ",")
        let line = #"{"type":"LineString","coordinates":[\#(positions)]}"#
        return try await Imported(#"{"type":"Feature","geometry":\#(line),"properties":{\#(properties)}}"#)
    }

    private func times(of imported: Imported) throws -> [String] { try imported.scratch.sql("SELECT time FROM data") }

    @Test(arguments: [
        #""when":["2023-11-14T22:13:20Z","2023-11-14T22:14:20Z","2023-11-14T22:15:20Z"]"#,
        #""ts":[1700000000,1700000060,1700000120]"#,
        #""meta":{"stamps":[1700000000000,1700000060000,1700000120000]}"#,
    ])
    func aListOfTimesMakesATrackWhateverItsName(list: String) async throws {
        let track = try await imported(properties: #""pulse":[90,91,92],\#(list)"#)
        #expect(try times(of: track) == ["1700000000", "1700000060", "1700000120"])
        #expect(try await track.values("pulse") == [90, 91, 92].map(FieldValue.integer))
    }

    @Test func aFourthNumberMayBeTheTime() async throws {
        let track = try await imported(after: [",5,1700000000000", ",6,1700000060000", ",7,1700000120000"])
        #expect(try times(of: track) == ["1700000000", "1700000060", "1700000120"])
        #expect(try await track.values("altitude").map(\.double) == [5, 6, 7])
    }

    @Test func otherNumbersAreNoTimes() async throws {
        #expect(try await imported(after: [",5,0", ",6,111", ",7,222"]).report.shapes == 1)
        for list in [#""nodes":[1700000000,1700000001,1700000002]"#, #""times":[0,60,120]"#, #""ts":[1700000000]"#] {
            #expect(try await imported(properties: list).report.shapes == 1)
        }
    }
}
