import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct TimestampTests {
    @Test func timesAgreeWithSQLite() throws {
        var dice = Dice(seed: 1)
        let seconds =
            [0, -1, 951_782_400, -62_135_596_800, 253_402_300_798]
            + (0..<300).map { _ in dice.int(-9_000_000_000...9_000_000_000) }
        let texts = try Scratch().sql(
            seconds.map { "SELECT strftime('%Y-%m-%dT%H:%M:%SZ', \($0), 'unixepoch');" }.joined())
        #expect(seconds.map { Timestamp(seconds: Double($0)).iso } == texts)
        #expect(texts.map { Timestamp(iso: $0)?.seconds } == seconds.map(Double.init))
    }

    @Test(arguments: ["2024-03-09T14:05:09.250-05:00", "1901-12-13T20:45:52.207343Z", "2024-01-01T00:00:00+05:30"])
    func fractionsAndOffsetsSurvive(text: String) { #expect(Timestamp(iso: text)?.iso == text) }

    @Test(arguments: [
        "2023-02-29", "2024-13-01", "2024-01-01T25:00", "2024-01-01T10", "2024-01-01 10:00 tomorrow", "20240101", "",
    ])
    func impossibleTimesAreRefused(text: String) { #expect(Timestamp(iso: text) == nil) }
}
