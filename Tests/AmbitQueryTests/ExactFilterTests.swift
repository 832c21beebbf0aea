import Ambit
import AmbitServer
import Foundation
import Testing

@testable import TestSupport

@Suite struct ExactFilterTests {
    private let comparisons: [(symbol: String, holds: @Sendable (Int64, Int64) -> Bool)] = [
        ("=", { $0 == $1 }), ("<>", { $0 != $1 }), ("<", { $0 < $1 }), ("<=", { $0 <= $1 }), (">", { $0 > $1 }),
        (">=", { $0 >= $1 }),
    ]

    private func ids(where filter: String, in store: Store) async throws -> [Int] {
        var query = Query(where: try Filter(parsing: filter))
        query.limit = 1000
        return try await store.page(query).rows.map { Int($0.id.row) }
    }

    @Test(arguments: 1...2) func largeIntegersCompareSortAndCountExactly(seed: Int) async throws {
        var dice = Dice(seed: seed)
        func number() -> Int64 {
            let middle: Int64 = dice.pick([0, 1 << 53, -(1 << 53), 1_500_000_000_000_000_000, .max - 4, .min + 4])
            return middle + Int64(dice.int(-4...4))
        }
        let pairs = (0..<150).map { _ in (n: number(), m: number()) }
        let data = try await Imported(Data("lat,lon,n,m\n1,1,1,1".utf8), blockCapacity: [8, 64][seed % 2])
        let values = pairs.enumerated().map { "(\($0 + 2), \($0 * 7 % 80), \($0 * 13 % 170), \($1.n), \($1.m))" }
        try data.scratch.sql(
            "DELETE FROM data; INSERT INTO data (ambit_id, latitude, longitude, n, m) VALUES \(values.joined(separator: ","))"
        )
        if seed == 1 { try data.store.repair() }
        func expect(_ filter: String, _ holds: ((n: Int64, m: Int64)) -> Bool) async throws {
            let expected = pairs.indices.filter { holds(pairs[$0]) }.map { $0 + 2 }
            #expect(try await ids(where: filter, in: data.store) == expected, "\(filter)")
        }
        for (symbol, holds) in comparisons {
            try await expect("n \(symbol) m") { holds($0.n, $0.m) }
            for spelling in ["#", "#", "#.0", "'#'"] {
                let value = number()
                try await expect("n \(symbol) \(spelling.replacing("#", with: "\(value)"))") { holds($0.n, value) }
            }
            let listed = (0..<6).map { _ in number() }
            let list = listed.map { "\($0)" }.joined(separator: ",")
            try await expect("n IN (\(list))") { listed.contains($0.n) }
            try await expect("n NOT IN (\(list))") { !listed.contains($0.n) }
        }
        try await expect("n < 9223372036854775808") { _ in true }

        var query = Query()
        (query.limit, query.category) = (7, "n")
        for descending in [false, true] {
            query.sort = Sort("n", descending: descending)
            let expected = pairs.map(\.n).sorted { descending ? $0 > $1 : $0 < $1 }
            #expect(try await data.store.allPages(of: query).map { $0.fields["n"] } == expected.map { .integer($0) })
        }
        let counts = try await data.store.frame(query).categories.map { ($0.value, $0.count) }
        #expect(
            Dictionary(uniqueKeysWithValues: counts)
                == Dictionary(pairs.map { (FieldValue.integer($0.n), 1) }, uniquingKeysWith: +))
    }

    @Test(arguments: [false, true]) func aDateIsThatWholeDayOnTheRecordsOwnClock(isTrack: Bool) async throws {
        let times = (7...11).flatMap { day in
            ["00:00:00Z", "12:00:00Z", "23:59:59.5Z", "00:30:00+13:00", "23:30:00-11:00"].map {
                (day: Int64(day), text: "2024-03-\(day < 10 ? "0" : "")\(day)T\($0)")
            }
        }
        let rows = times.enumerated().map { "\($0),1,\($1.text),\($1.text)" }
        let data = try await Imported(
            Data((["lat,lon,time,seen"] + rows).joined(separator: "\n").utf8), blockCapacity: 4
        ) { $0.tableKind = isTrack ? .track : .table }
        func expect(_ filter: String, _ holds: (Int64) -> Bool) async throws {
            let found = try await data.rows(where: filter).compactMap(\.coordinate).map { Int($0.latitude) }
            #expect(found.sorted() == times.indices.filter { holds(times[$0].day) }, "\(filter)")
        }
        for field in ["time", "seen"] {
            for (symbol, holds) in comparisons {
                try await expect("\(field) \(symbol) DATE('2024-03-09')") { holds($0, 9) }
                try await expect("'2024-03-09' \(symbol) \(field)") { holds(9, $0) }
            }
            try await expect("\(field) BETWEEN DATE('2024-03-08') AND '2024-03-10'") { (8...10).contains($0) }
            try await expect("\(field) IN (DATE('2024-03-08'), '2024-03-10')") { $0 == 8 || $0 == 10 }
            try await expect("\(field) NOT IN (DATE('2024-03-08'), '2024-03-11')") { $0 != 8 && $0 != 11 }
        }
        #expect(try await data.rows(where: "time = TIMESTAMP('2024-03-09')").count == 1)
        #expect(try await data.rows(where: "time NOT IN ('2024-03-07', '2024-03-09T12:00Z')").count == 19)
    }

    @Test func aDateIsTheLocalDayOfATrackWhoseTimesHaveNoOffset() async throws {
        // The 1st and then the 2nd in Sydney, the 1st again in Los Angeles, and the 3rd there.
        let walks: [(hour: String, place: Coordinate, day: Int64)] = [
            ("01T09", at(-33.87, 151.2), 1), ("01T14", at(-33.87, 151.2), 2), ("02T05", at(34.05, -118.24), 1),
            ("04T05", at(34.05, -118.24), 3),
        ]
        let store = try Store.inMemory()
        let fixes = walks.flatMap { walk in
            (0..<4).map {
                Fix(walk.place.moved(east: 0, north: Double($0) * 200), time: date("2022-03-\(walk.hour):0\($0):00Z"))
            }
        }
        try await store.append(fixes, to: "t")
        func expect(_ filter: String, _ holds: (Int64) -> Bool) throws {
            let query = try ViewParameters([(name: "where", value: filter)]).query(in: store)
            let expected = fixes.indices.filter { holds(walks[$0 / 4].day) }.map { fixes[$0].time }
            #expect(try store.readFrame(query).rows.map(\.time) == expected, "\(filter)")
        }
        for (symbol, holds) in comparisons {
            try expect("time \(symbol) DATE('2022-03-02')") { holds($0, 2) }
            try expect("NOT time \(symbol) '2022-03-01'") { !holds($0, 1) }
        }
        try expect("time NOT IN ('2022-03-01', DATE('2022-03-03'))") { $0 == 2 }
    }
}
