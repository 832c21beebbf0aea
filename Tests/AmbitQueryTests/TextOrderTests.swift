import Ambit
import AmbitIndex
import Foundation
import Testing

@testable import TestSupport

@Suite struct TextOrderTests {
    private func names(_ names: [String]) async throws -> Imported {
        let rows = names.enumerated().map { "\($0 * 7 % 80),\($0 * 13 % 170),\"\($1)\"" }
        return try await Imported((["lat,lon,name"] + rows).joined(separator: "\n")) { $0.tableKind = .table }
    }

    @Test func rowsAndTiedCategoriesAreInTheOrderThatPeopleExpect() async throws {
        let sorted = ["apple", "Bed 2", "Bed 10", "eagle", "éclair", "Elm", "Øre", "Zebra", "Жук"]
        var query = Query()
        (query.sort, query.category) = (Sort("name"), "name")
        let frame = try await names(sorted.reversed()).store.frame(query)
        #expect(frame.rows.map(\.name) == sorted)
        #expect(frame.categories.map(\.value.string) == sorted)
    }

    @Test(arguments: 1...2) func pagesAndJumpsAgreeWithFoundation(seed: Int) async throws {
        var dice = Dice(seed: seed)
        let starts = [
            "apple", "Apple", "Äpfel", "Bed", "bed", "école", "Ecole", "Zebra", "_", "-", "Ωμέγα", "жук", "日本",
        ]
        let all = (0..<400).map { _ in
            dice.pick(starts) + dice.pick(["", " ", "-", "s "])
                + dice.pick(["", "2", "10", "1.5", "\(dice.int(1...999))"])
                + "x"
        }
        let scratch = try Scratch()
        let store = try scratch.open(blockCapacity: [16, 100][seed % 2])
        try await scratch.load([], as: "data", into: store)
        let values = all.map { "(\(dice.int(-80...80)), \(dice.int(-170...170)), '\($0)')" } + ["(1, 1, NULL)"]
        try scratch.sql("INSERT INTO data (latitude, longitude, name) VALUES \(values.joined(separator: ","))")
        for descending in [false, true] {
            let order: ComparisonResult = descending ? .orderedDescending : .orderedAscending
            let expected: [String?] = all.sorted { $0.localizedStandardCompare($1) == order } + [nil]
            var query = Query()
            (query.sort, query.limit) = (Sort("name", descending: descending), 23)
            #expect(try await store.allPages(of: query).map(\.name) == expected)
            let jumped = try store.read {
                try Plan(in: $0).page(query, after: Plan(in: $0).cursor(before: 200, in: query, ofAbout: 401)).get()
                    .rows
            }
            #expect(jumped.map(\.name) == Array(expected[200..<223]))
        }
    }

    /// Foundation's own method contradicts itself on some of these on Linux, and crashes on the long ones.
    @Test func theOrderIsConsistentOnAwkwardText() {
        var dice = Dice(seed: 1)
        let pieces = ["a", "A", "ａ", "é", "e\u{301}", "ß", "ss", "0", "1", "１", " ", "か", "が", "\u{200B}", "\0"]
        let long = String(repeating: "long", count: 40)
        let texts = (0..<150).map { _ in (0..<dice.int(0...4)).map { _ in dice.pick(pieces + [long]) }.joined() }
            .sorted(by: TextOrder.precedes)
        let faults = texts.indices.flatMap { later in
            texts[..<later].filter { earlier in
                let expected: [ComparisonResult] =
                    earlier == texts[later] ? [.orderedSame, .orderedSame] : [.orderedAscending, .orderedDescending]
                return [TextOrder.compare(earlier, texts[later]), TextOrder.compare(texts[later], earlier)] != expected
            }
        }
        #expect(faults == [])
    }

    @Test func aFiltersLessThanIsSwifts() async throws {
        #expect(try await names(["apple", "Zebra", "Bed 10"]).rows(where: "name < 'Bed 2'").map(\.name) == ["Bed 10"])
        #expect(try await names(["apple", "Zebra"]).rows(where: "name < 'a'").map(\.name) == ["Zebra"])
    }

    @Test(arguments: ["caf\u{E9}", "cafe\u{301}"]) func composedAndDecomposedAccentsAreAlike(word: String) async throws
    {
        let data = try await names(["cafe", "tea", "milk"])
        try data.scratch.sql(
            "UPDATE data SET name = iif(name = 'tea', 'caf\u{E9}', 'cafe\u{301}') WHERE name != 'cafe'")
        for filter in [
            "= '\(word)'", "IN ('\(word)')", "LIKE '\(word)'", "LIKE '%\(word.suffix(1))'",
            "ILIKE '\(word.uppercased())'",
            "NOT LIKE 'cafe%'", "LIKE 'caf_' AND name <> 'cafe'",
        ] {
            #expect(try await data.rows(where: "name \(filter)").map(\.id.description) == ["1-2", "1-3"], "\(filter)")
        }
        var query = Query()
        (query.category, query.search) = ("name", word)
        #expect(try await data.store.frame(query).categories.map(\.count) == [2, 1])
    }

    @Test func aBlobIsAValueThatEqualsNoText() async throws {
        let data = try await names(["oak", "elm", "ash"])
        try data.scratch.sql("UPDATE data SET name = iif(name = 'elm', CAST('oak' AS BLOB), NULL) WHERE name != 'oak'")
        #expect(try await data.rows(where: "name IS NULL").map(\.id.description) == ["1-3"])
        #expect(try await data.rows(where: "name = 'oak'").map(\.id.description) == ["1-1"])
        var query = Query()
        query.search = "oak"
        #expect(try await data.store.frame(query).count == 1)
    }
}

extension Store {
    /// Pages through a list, passing each cursor through its text as a web client would.
    func allPages(of query: Query<Ambit.Record>) async throws -> [Ambit.Record] {
        var (rows, cursor) = ([Ambit.Record](), PageCursor?.none)
        repeat {
            let next = try await page(query, after: cursor)
            rows += next.rows
            cursor = next.nextPage.flatMap { PageCursor($0.description) }
        } while cursor != nil && rows.count < 100_000
        return rows
    }
}
