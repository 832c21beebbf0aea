import Ambit
import Foundation
import Testing

@testable import TestSupport

private enum Fit: Codable, Comparable {
    case small, regular, large
    case custom(Int)
}

/// Its order is neither that of its raw values' text nor that of their length.
private enum Grade: String, Codable, Comparable, CaseIterable {
    case low, middle, high

    static func < (one: Grade, other: Grade) -> Bool {
        allCases.firstIndex(of: one) ?? 0 < allCases.firstIndex(of: other) ?? 0
    }
}

private enum Priority: Int, Codable, Comparable {
    case first = 1
    case second, third

    static func < (one: Priority, other: Priority) -> Bool { one.rawValue > other.rawValue }
}

private struct Parcel: Codable, Equatable {
    var sent: Date
    var value: Decimal
    var codes: [UInt64: Data]
    var stop: Coordinate?
}

private struct Holder<Value: Codable & Equatable & Sendable>: Storable, Equatable {
    var id: Int
    var value: Value
    var maybe: Value?
    var coordinate: Coordinate?
}

/// Values of many types are saved, changed and queried, and must behave as an array of them does.
@Suite struct TypedPropertyTests {
    @Test func numbers() async throws {
        try await checkOrder { $0.pick([.min, .max, 0, 1 << 53, 1_500_000_000_000_000_000]) &+ Int64($0.int(-2...2)) }
        try await checkOrder { $0.pick([UInt64.max, 1 << 63, 5]) &+ UInt64($0.int(0...4)) &- 2 }
        try await checkOrder { Float($0.int(-9...9)) / 7 }
        try await checkOrder { $0.pick([0.1, 1e18, -1e300, .leastNonzeroMagnitude, 3]) * Double($0.int(1...3)) }
        try await checkOrder { dice -> Decimal in
            let base = dice.pick(["98765432.10987654321", "0.1", "-19.99", "12345678901234567", "1e25"])
            return (Decimal(string: base) ?? 0) + Decimal(dice.int(-1...1)) / dice.pick([1, 100_000_000_000])
        }
    }

    @Test func dates() async throws {
        try await checkOrder { dice -> Date in
            let base = dice.pick([0, 8.2e8 + 0.123456, -3e9 + 0.7, 6e10 + 0.3])
            return Date(timeIntervalSinceReferenceDate: base + Double(dice.int(-6...6)) * max(base.ulp, 1e-7))
        }
    }

    @Test func fromAndToTellApartDatesWithinAMicrosecond() async throws {
        let (things, model) = try await filled {
            Date(timeIntervalSinceReferenceDate: 8.2e8 + Double($0.int(0...9)) * 8.2e8.ulp)
        }
        var query = Query(Holder<Date>.self, in: "things")
        let period = model.map(\.value).sorted()[10]..<model.map(\.value).sorted()[30]
        (query.from, query.to) = (period.lowerBound, period.upperBound)
        #expect(try await things.store.frame(query).rows == model.filter { period.contains($0.value) })
    }

    @Test func typesWithTheirOwnOrder() async throws {
        try await checkOrder { $0.pick([Fit.small, .regular, .large, .custom(2), .custom(10)]) }
        try await checkOrder { $0.pick(Grade.allCases) }
        try await checkOrder { $0.pick([Priority.first, .second, .third]) }
        try await checkOrder {
            Measurement<UnitMass>(value: $0.pick([4, 30, 200, 4000]), unit: $0.pick([.kilograms, .grams]))
        }
        try await checkOrder {
            UUID(uuidString: $0.pick(["9A", "10", "A0", "2F"]) + "000000-0000-0000-0000-000000000000") ?? UUID()
        }
    }

    @Test func typesWithoutAnOrder() async throws {
        try await checkEquality { dice in
            Set(["egg", "milk", "nuts", "soy"].shuffled(using: &dice).prefix(dice.int(3...4)))
        }
        try await checkEquality { $0.pick(["", "é", "e\u{301}", "[1]", "007", "a\u{0}b", "null"]) }
        try await checkEquality { $0.chance(0.5) }
        try await checkEquality { Decimal(string: "0.3333333333333333333333333333333333333\($0.int(1...3))") ?? 0 }
        try await checkEquality { [$0.int(0...1): [$0.pick([0.5, nil])]] }
        try await checkEquality { dice in
            Parcel(
                sent: Date(timeIntervalSinceReferenceDate: 8.2e8.nextUp), value: Decimal(dice.int(1...2)) / 3,
                codes: [.max: Data([0, 255])], stop: dice.pick([nil, at(1, 2)]))
        }
    }

    @Test(arguments: ExportFormat.allCases) func anExportKeepsEveryDigitAndBlankText(format: ExportFormat) async throws
    {
        struct Sample: Storable, Equatable {
            var id = ""
            var coordinate = at(1, 2)
            var (name, note): (String, String?) = ("", " ")
            var code = "a\u{0}b\u{1}"
            var bytes: Data? = Data()
            var total = Decimal(string: "98765432.10987654321")
            var hash = UInt64.max - 1
            var time = Date(timeIntervalSinceReferenceDate: 8.2e8.nextUp)
            var seen = Date(timeIntervalSinceReferenceDate: 7e8.nextUp)
        }
        let (things, other) = try (TypedStore(), TypedStore())
        let samples = [Sample(), Sample(id: "b", name: "B", note: nil, code: "c", bytes: nil, total: 2, hash: 3)]
        try await things.save(samples[0], samples[1])
        let file = try await things.scratch.file("export", things.store.exported(as: format))
        for target in [things, other] {
            try await target.store.importSources([file], options: ImportOptions(layer: "things"))
            #expect(try await target.rows(Sample.self) == samples)
        }
    }

    @Test func equalIDsAreOneRecordAndOthersNeverOverwriteIt() async throws {
        struct Keyed<ID: Codable & Hashable & Sendable>: Storable { var id: ID }
        func count<ID: Codable & Hashable & Sendable>(saving ids: [ID]) async throws -> Int {
            let things = try TypedStore()
            for id in ids { try await things.save(Keyed(id: id)) }
            return try await things.rows(Keyed<ID>.self).count
        }
        #expect(try await count(saving: ["é", "e\u{301}"]) == 1)
        #expect(try await count(saving: (0..<20).map { _ in Set(["a", "b", "c", "d"].shuffled()) }) == 1)
        let close = [1, Decimal(string: "1.00000000000000000001") ?? 0]
        for ids in [close, close.reversed()] {
            await expectError(.wrongType, "too close") { _ = try await count(saving: ids) }
        }
    }

    @Test func aDraftLeavesAnEqualValueAlone() async throws {
        let things = try TypedStore()
        let tags = (0..<9).map(String.init)
        var draft = Draft(Holder(id: 1, value: [Set(tags)]))
        try await things.save(Holder(id: 1, value: [Set(["theirs"])]))
        draft.value.value = [Set(tags.reversed() + (10..<99).map(String.init)).intersection(tags)]
        try await things.store.save(draft, in: "things")
        #expect(try await things.rows(Holder<[Set<String>]>.self).map(\.value) == [[["theirs"]]])
    }

    @Test func filtersAgreeWithWhatOtherWritersValuesReadAs() async throws {
        let (floats, ids, id) = try (TypedStore(), TypedStore(), UUID())
        try await floats.save(Holder(id: 1, value: 0.1))
        #expect(try await floats.rows(Holder<Float>.self, where: \.value == 0.1 && !(\.value < 0.1)).count == 1)
        try await ids.save(Holder(id: 1, value: id.uuidString.lowercased()))
        #expect(try await ids.rows(Holder<UUID>.self, where: \.value == id).count == 1)
    }

    @Test func aValueThatCannotComeBackIsRefused() async throws {
        let things = try TypedStore()
        await expectError(.wrongType, #""value""#, "nan") { try await things.save(Holder(id: 1, value: [Double.nan])) }
        await expectError(.wrongType, #""maybe""#) {
            try await things.save(Holder<Int?>(id: 1, value: 1, maybe: .some(nil)))
        }
    }

    @Test func dataIsComparedOnlyWithNil() async throws {
        let (things, model) = try await filled { Data(repeating: 7, count: $0.int(0...2)) }
        #expect(try await things.rows(Holder<Data>.self, where: \.maybe == nil) == model.filter { $0.maybe == nil })
        #expect(
            try await things.rows(Holder<Data>.self, where: \.coordinate != nil)
                == model.filter { $0.coordinate != nil })
        await expectError(.wrongType, #""value""#) {
            _ = try await things.rows(Holder<Data>.self, where: \.value == Data())
        }
    }

    @Test func aSortThatSwiftCannotMakeIsRefused() async throws {
        let (things, _) = try await filled { [$0.int(0...20)] }
        await expectError(.wrongType, #""value""#, "Comparable") {
            _ = try await things.store.frame(Query(Holder<[Int]>.self, in: "things").sorted(by: \.value))
        }
    }

    /// Saves 40 values, and then changes some of them, by whole values and by drafts.
    private func filled<Value>(_ make: (inout Dice) -> Value) async throws -> (TypedStore, [Holder<Value>]) {
        var dice = Dice(seed: 14)
        func holder(_ id: Int) -> Holder<Value> {
            Holder(
                id: id, value: make(&dice), maybe: dice.chance(0.7) ? make(&dice) : nil,
                coordinate: dice.chance(0.8) ? dice.coordinate() : nil)
        }
        let (things, first, changed) = (try TypedStore(), (0..<40).map(holder), (0..<10).map(holder))
        try await things.store.edit { editor in
            for value in first + changed.prefix(5) { try editor.save(value, in: "things") }
            for value in changed.suffix(5) {
                var draft = Draft(first[value.id])
                draft.value = value
                try editor.save(draft, in: "things")
            }
        }
        let model = changed + first.dropFirst(10)
        #expect(try await things.rows(Holder<Value>.self) == model)
        return (things, model)
    }

    @discardableResult
    private func checkEquality<Value>(_ make: (inout Dice) -> Value) async throws -> (TypedStore, [Holder<Value>]) {
        let (things, model) = try await filled(make)
        var dice = Dice(seed: 41)
        for _ in 0..<4 {
            let (one, other) = (make(&dice), make(&dice))
            try await expect(\.value == one, in: things, model) { $0.value == one }
            try await expect(\.maybe != one, in: things, model) { $0.maybe != one }
            try await expect(Filter(\.maybe, in: [one, other, nil]), in: things, model) {
                [one, other, nil].contains($0.maybe)
            }
            try await expect(!Filter(\.value, in: [one, other]), in: things, model) {
                ![one, other].contains($0.value)
            }
        }
        return (things, model)
    }

    private func checkOrder<Value: Codable & Comparable & Sendable>(_ make: (inout Dice) -> Value) async throws {
        let (things, model) = try await checkEquality(make)
        var dice = Dice(seed: 42)
        for _ in 0..<4 {
            let (low, high) = (make(&dice), make(&dice))
            try await expect(\.value >= low && \.value < high, in: things, model) { $0.value >= low && $0.value < high }
            try await expect(\.maybe > low, in: things, model) { $0.maybe.map { $0 > low } ?? false }
            try await expect(!(\.maybe <= high), in: things, model) { !($0.maybe.map { $0 <= high } ?? false) }
        }
        let sources: [any LayerSource] = [things.store, ArraySource(model, position: \.coordinate)]
        for (source, descends) in sources.flatMap({ [($0, false), ($0, true)] }) {
            var query = Query(Holder<Value>.self, in: "things").sorted(by: \.maybe, descending: descends)
            (query.limit, query.layers) = (7, source is Store ? query.layers : nil)
            var page = try await source.page(query)
            var ids = page.rows.map(\.id)
            while let cursor = page.nextPage.flatMap({ PageCursor($0.description) }) {
                page = try await source.page(query, after: cursor)
                ids += page.rows.map(\.id)
            }
            let present = model.compactMap { row in row.maybe.map { (id: row.id, value: $0) } }
            let sorted = present.sorted { descends ? $0.value > $1.value : $0.value < $1.value }
            #expect(ids == sorted.map(\.id) + model.filter { $0.maybe == nil }.map(\.id), "\(Value.self)")
        }
    }

    private func expect<Value>(
        _ filter: Filter<Holder<Value>>, in things: TypedStore, _ model: [Holder<Value>],
        sourceLocation: SourceLocation = #_sourceLocation, passes: (Holder<Value>) -> Bool
    ) async throws {
        let found = try await things.rows(Holder<Value>.self, where: filter)
        #expect(found.map(\.id) == model.filter(passes).map(\.id), "\(Value.self)", sourceLocation: sourceLocation)
        let array = ArraySource(model, position: \.coordinate)
        #expect(
            try await array.page(array.query(where: filter)).rows == found, "\(Value.self)",
            sourceLocation: sourceLocation)
    }
}
