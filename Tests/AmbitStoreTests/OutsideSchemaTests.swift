import Ambit
import Foundation
import Testing

@testable import TestSupport

/// What other programs do to a store that no trigger reports.
@Suite struct OutsideSchemaTests {
    private let rows = "lat,lon,name,v\n" + (1...40).map { "\($0),\($0),n\($0),\($0)" }.joined(separator: "\n")

    @Test func aVacuumLeavesTheSavedIndexInUse() async throws {
        let data = try await Imported(rows)
        try await data.add(rows, as: "second.csv")
        let pages = "SELECT rootpage FROM sqlite_schema WHERE name IN ('data', 'second')"
        let (before, blocks) = try (data.scratch.sql(pages), data.scratch.sql("SELECT id FROM ambit_blocks"))
        try data.scratch.sql("VACUUM")
        try #require(try data.scratch.sql(pages) != before)
        #expect(try data.store.check().map(\.message) == [])
        try await data.add(rows, as: "third.csv")
        try? data.store.compact()  // It throws if background compaction has the lock.
        #expect(try Set(data.scratch.sql("SELECT id FROM ambit_blocks")).isSuperset(of: blocks))
    }

    @Test func checkPassesAfterAVacuumOfATableWithoutAnIntegerKey() async throws {
        let data = try await Imported(rows)
        try data.scratch.sql("DROP TABLE data; CREATE TABLE data (latitude, longitude); INSERT INTO data VALUES (2, 2)")
        try data.store.repair()
        try data.scratch.sql("VACUUM")
        #expect(try data.store.check().map(\.message) == [])
    }

    @Test(arguments: [false, true])
    func aTableThatComesBackWithItsTriggersAndAsManyRowsIsReadAgain(isThenEdited: Bool) async throws {
        let data = try await Imported(rows)
        #expect(try await data.rows(where: "v > 100").isEmpty)
        func definitions(_ test: String) throws -> String {
            try data.scratch.sql("SELECT sql || ';' FROM sqlite_schema WHERE tbl_name = 'data' AND \(test)").joined()
        }
        let (table, rest) = try (definitions("type = 'table'"), definitions("type != 'table'"))
        try data.scratch.sql(
            """
            BEGIN; CREATE TEMP TABLE copy AS SELECT * FROM data; UPDATE copy SET v = v + 100;
            DROP TABLE data; \(table) INSERT INTO data SELECT * FROM copy; \(rest) COMMIT
            """)
        if isThenEdited { try await data.store.edit { try $0.addField("note", type: .text, to: "data") } }
        for store in [data.store, try data.scratch.open()] {
            #expect(try await store.frame(Query(where: Filter(parsing: "v > 100"))).count == 40)
        }
    }

    @Test func aRowThatReplaceEvictsThroughAnIndexOfExpressionsIsGone() async throws {
        let data = try await Imported(rows)
        try data.scratch.sql("CREATE UNIQUE INDEX names ON data (lower(name))")
        try data.store.repair()
        #expect(try await data.store.frame(Query()).count == 40)
        try data.scratch.sql("REPLACE INTO data (name, v) VALUES ('N7', 100)")
        for store in [data.store, try data.scratch.open()] {
            #expect(try await store.frame(Query()).count == 40)
        }
    }

    @Test func checkFindsTextInAColumnOfNumbers() async throws {
        let data = try await Imported(rows + "\n1,2,unmeasured,NA")
        #expect(try data.store.check().isEmpty)
        try data.scratch.sql(
            "UPDATE data SET v = iif(v = 3, 'n/a', x'00') WHERE v IN (3, 5); UPDATE data SET v = '7.5' WHERE v = 7")
        #expect(
            try data.store.check().map(\.message) == [
                #"2 rows (rowid 3, 5) with text or a blob in "v"; expected numbers."#
            ])
    }
}
