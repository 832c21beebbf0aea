import AmbitSupport
import Foundation
import Testing

@testable import AmbitIndex
@testable import TestSupport

/// The bit-sliced kernels, against loops over the values.
@Suite struct PlanesTests {
    private static let sizes = [1, 63, 64, 65, 130, 511, 1000, 1500, 16_384]

    @Test(arguments: sizes) func numbersGiveExactRangesAndSums(size: Int) throws {
        var dice = Dice(seed: size)
        let kinds: [(inout Dice) -> Double] = [
            { Double($0.int(-5...900_000)) }, { Double($0.int(-9999...9999)) / 100 }, { $0.double(-1...1) }, { _ in 7 },
            { $0.pick([0, -0.0, 1e300, -1e300, Double.leastNonzeroMagnitude, 0x1p60, 0.1 + 0.2]) }, { _ in .nan },
        ]
        for kind in kinds {
            let gaps = dice.pick([0, 0.3])
            let values = (0..<size).map { _ in dice.chance(gaps) ? .nan : kind(&dice) }
            let planes = try NumberPlanes(values).encoded.withUnsafeBytes { bytes in
                var reader = ByteReader(bytes)
                return try NumberPlanes(from: &reader)
            }
            #expect(values.indices.allSatisfy { planes[$0] == values[$0] || planes[$0].isNaN && values[$0].isNaN })
            for share in [0.01, 0.5, 1] {
                let rows = RowMask(rowCount: size) { _ in dice.chance(share) }
                let near = [kind(&dice), dice.pick(values)].map {
                    $0.isNaN ? 0 : dice.pick([$0, $0.nextUp, $0.nextDown])
                }.sorted()
                for range in [
                    near[0]...near[1], near[0]...Double.infinity, -Double.infinity...near[1], near[1]...near[1],
                ] {
                    var narrowed = rows
                    planes.narrow(&narrowed, to: range)
                    #expect(narrowed.words == RowMask(rowCount: size) { rows[$0] && range.contains(values[$0]) }.words)
                }
                let chosen = values.indices.filter { rows[$0] && !values[$0].isNaN }.map { values[$0] }.sorted()
                for greatest in [false, true] where chosen.count >= 5 {
                    var leading = rows
                    planes.keepLeading(5, of: &leading, greatest: greatest)
                    let range = greatest ? chosen[chosen.count - 5]...Double.infinity : -Double.infinity...chosen[4]
                    #expect(leading.words == RowMask(rowCount: size) { rows[$0] && range.contains(values[$0]) }.words)
                }
                guard FieldSummary(of: .numbers(values)).isDecimal else { continue }
                var summary = NumberSummary()
                planes.add(rows, count: rows.count, to: &summary)
                #expect(
                    summary.count == chosen.count
                        && summary.sum.value == chosen.reduce(0) { $0 + ($1 * 100).rounded() } / 100)
                #expect(summary.minimum == chosen.min() ?? .infinity && summary.maximum == chosen.max() ?? -.infinity)
            }
        }
    }

    @Test(arguments: sizes) func codesAreCountedUnderAnyMask(size: Int) throws {
        var dice = Dice(seed: size)
        for (limit, share) in [(1, 1.0), (7, 0.5), (40, 0.9), (40, 0.01), (700, 1)] {
            let codes = (0..<size).map { _ in UInt64(dice.int(0...limit)) }
            let rows = RowMask(rowCount: size) { _ in dice.chance(share) }
            var (counts, expected) = ([Int](repeating: 0, count: limit + 1), [Int](repeating: 0, count: limit + 1))
            for row in 0..<size where rows[row] { expected[Int(codes[row])] += 1 }
            try BitPlanes(codes).count(rows, total: rows.count, into: &counts)
            #expect(counts == expected && rows.count == expected.reduce(0, +))
            if limit < BinCodes.limit {
                var (list, whole) = (RowList(), [Int](repeating: 0, count: limit + 1))
                for (isInverted, count) in [(false, rows.count), (true, size - rows.count)] {
                    list.fill(with: rows, count: count, isInverted: isInverted)
                    try BinCodes(codes.map { UInt16($0) }).add(1, for: list, to: &whole)
                    #expect(whole == (isInverted ? (0...limit).map { code in codes.count { $0 == code } } : expected))
                }
            }
            let run = dice.int(0...size / 2)..<dice.int(size / 2 + 1...size)
            #expect(rows.count(in: run) == run.count { rows[$0] })
        }
        var tooFew = [0]
        #expect(throws: DamagedIndex.self) { try BitPlanes([0, 3]).count(RowMask(all: 2), total: 2, into: &tooFew) }
    }
}
