import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct CSVTests {
    private static let plain = "name,lat,lon,price\nCafé,48.5,-2.25,1234.5\n"

    @Test(arguments: [
        Data(plain.utf8), Data(("\u{FEFF}" + plain.replacing("\n", with: "\r\n")).utf8),
        Data(plain.replacing("\n", with: "\r").utf8),
        plain.data(using: .utf16) ?? Data(), plain.data(using: .utf16BigEndian) ?? Data(),
        plain.data(using: .isoLatin1) ?? Data(),
        Data("name;lat;lon;price\nCafé;48,5;-2,25;1.234,5".utf8),
        Data("name\tY\tX\tprice\nCafé\t48.5\t-2.25\t1234.5".utf8),
        Data(
            "Cafés of Brittany\n\nname | GPS Latitude (deg) | GPS Longitude (deg) | price\n\nCafé | 48.5 | −2.25 | 1,234.5\n | | |"
                .utf8),
        Data("sep=,\n\"name\",\"lng\",\"lat\",\"price\",\n\"Café\",\"2°15′W\",\"N 48 30\",\"1.2345e3\",\n".utf8),
    ])
    func everySpellingGivesTheSameRecord(data: Data) async throws {
        let rows = try await Imported(data).rows()
        #expect(rows.map(\.name) == ["Café"])
        #expect(rows.map(\.coordinate) == [Coordinate(latitude: 48.5, longitude: -2.25)])
        #expect(rows.map(\.fields) == [["price": .number(1234.5)]])
    }

    @Test func quotesHoldSeparatorsLineEndsAndQuotes() async throws {
        let data = try await Imported("lat,lon,note\n1,1,\"a, \"\"b\"\"\r\nc\"\n2,2,5\" pipe\n")
        #expect(try await data.values("note") == [.text("a, \"b\"\nc"), .text("5\" pipe")])
    }

    @Test func fieldsAreTypedByAllTheirValues() async throws {
        let data = try await Imported(
            "lat,lon,zip,size,open,code,big,seen\n1,1,10001,1.50,TRUE,1.50,1,2024-01-02\n2,2,00501,NA,false,x,12345678901234567890,"
        )
        #expect(try await data.values("zip") == [.text("10001"), .text("00501")])
        #expect(try await data.values("size") == [.number(1.5), .text("NA")])
        #expect(try await data.values("open") == [.boolean(true), .boolean(false)])
        #expect(try await data.values("code") == [.text("1.50"), .text("x")])
        #expect(try await data.values("big") == [.text("1"), .text("12345678901234567890")])
        #expect(try await data.values("seen") == [.time(date("2024-01-02T00:00:00Z")), .null])
    }

    @Test func clashingNamesLoseNoField() async throws {
        let data = try await Imported("lat,lon,Name,name,rowid,ambit_key,a`\"b,,time,Name\n1,2,A,b,7,k,q,x,noon,c")
        let expected: [String: FieldValue] = [
            "name": .text("b"), "rowid": .integer(7), "ambit_key": .text("k"), "a`\"b": .text("q"),
            "column_8": .text("x"),
            "time": .text("noon"), "Name_2": .text("c"),
        ]
        #expect(try await data.rows().map(\.fields) == [expected])
        #expect(
            try await data.rows(where: #""Name" = 'A' AND "name" = 'b' AND "a`""b" = 'q' AND rowid = 7"#).map(\.name)
                == ["A"])
    }

    @Test(arguments: [
        "2024-03-19T14:05:00Z", "2024-03-19 15:05:00+01:00", "2024-03-19T09:05-0500", "1710857100", "1710857100000",
        "19/03/2024 14:05",
        "3/19/2024 2:05:00 PM", "19.3.2024 14:05", "2024/03/19 14:05:00", "\"Mar 19, 2024, 2:05 PM\"",
        "19-Mar-24 14:05", "20240319140500",
    ])
    func timesAreFound(text: String) async throws {
        #expect(
            try await Imported("name,lat,lon,Timestamp\nA,1,1,\(text)").rows().map(\.time) == [
                date("2024-03-19T14:05:00Z")
            ])
    }

    @Test func aDateAndAClockMakeOneTimeAndOffsetsAreKept() async throws {
        let data = try await Imported("date,time,lat,lon\n2024-03-19,15:05:00+01:00,1,1")
        #expect(
            try data.scratch.sql("SELECT datetime(time, 'unixepoch'), ambit_utc_offset FROM data") == [
                "2024-03-19 14:05:00|3600"
            ])
    }

    @Test func aSpreadsheetsDayNumbersAreDatesAndSaidToBe() async throws {
        let data = try await Imported("name,lat,lon,Date\nA,1,1,45292.5")
        #expect(try await data.rows().map(\.time) == [date("2024-01-01T12:00:00Z")])
        #expect(data.report.warnings.count == 1)
    }

    @Test(arguments: [
        ("date,opening_time,time\n1,1,2024-03-09,08:00,14:05", "2024-03-09T14:05:00Z"),
        ("date,time\n1,1,2024-03-09T10:00:00Z,05:30", "2024-03-09T10:00:00Z"),
        ("timestamp\n1,1,1700000000\n1,1,1700000120000", "2023-11-14T22:13:20Z"),
        ("date\n1,1,20240309", "2024-03-09T00:00:00Z"),
        ("date\n1,1,9999-12-31T23:59:59Z", "9999-12-31T23:59:59Z"), ("response_time\n1,1,250000000\n1,1,1200", nil),
    ])
    func onlyWhatIsATimeBecomesOne(table: String, time: String?) async throws {
        #expect(try await Imported("lat,lon," + table).rows()[0].time == time.map(date))
    }

    @Test func theOrderOfDatesThatIsAskedForWins() async throws {
        let data = try await Imported("name,lat,lon,date\nA,1,1,03/04/2024\nB,1,1,13/01/2024") {
            $0.dateOrder = .monthFirst
        }
        #expect(
            try await data.rows().map(\.time) == [date("2024-03-04T00:00:00Z"), nil] && data.report.warnings.count == 1)
    }

    @Test func doubtfulNumbersAreKeptOrPointedOut() async throws {
        let data = try await Imported(
            "id;lat;lon;a;b;c\n1.10;1;1;1,200;5;\"Big\" tree\n1.1;1;1;3,400;6;x\n2;1;1;900;12 approx;y")
        #expect(try await data.values("id") == [.text("1.10"), .text("1.1"), .text("2")])
        #expect(try await data.values("c")[0] == .text(#""Big" tree"#))
        #expect(
            data.report.warnings.count == 2 && data.report.warnings[0].contains("commas")
                && data.report.warnings[1].contains("12 approx"))
    }

    @Test func anAmbiguousDateIsNeverGuessed() async throws {
        let text = "name,lat,lon,date\nA,1,1,01/02/2024"
        await expectError(.badSource, "line 2", "01/02/2024", "--dates") { _ = try await Imported(text) }
        #expect(
            try await Imported(text) { $0.dateOrder = .dayFirst }.rows().map(\.time) == [date("2024-02-01T00:00:00Z")])
        #expect(try await Imported(text + "\nB,1,1,01/13/2024").rows().first?.time == date("2024-01-02T00:00:00Z"))
    }

    @Test(arguments: [
        ("time,lat,lon,acc\n2024-01-01,1,1,5\n2024-01-02,2,2,5", Layer.Kind.track),
        ("time,lat,lon,price\n2024-01-01,1,1,5\n2024-01-02,2,2,5", .places),
        ("time,lat,lon\n2024-01-02,1,1\n2024-01-03,2,2\n2024-01-01,2,2", .places), ("lat,lon\n1,1\n2,2", .places),
        ("time,lat,lon,device\n2024-01-02,1,1,a\n2024-01-03,2,2,a\n2024-01-01,2,2,b", .track),
    ])
    func timedRowsInOrderWithAFixsFieldsAreATrack(text: String, kind: Layer.Kind) async throws {
        #expect(try await Imported(text).report.parts.map(\.kind) == [kind])
    }

    @Test func recordsWithoutAUsablePositionAreCountedAndNamed() async throws {
        let data = try await Imported(
            "name,lat,lon\nGood,1,359\nEmpty,,\nSwapped,139.7,35.6\nWords,here,there\nFar,1,400")
        #expect((data.report.places, data.report.unplaced) == (1, 4))
        #expect(
            try await data.rows().map(\.coordinate) == [Coordinate(latitude: 1, longitude: -1), nil, nil, nil, nil])
        #expect(
            data.report.warnings[1].hasSuffix(
                #"line 4: latitude 139.7 is outside -90...90 (are the axes swapped? --swap-axes says so); "Swapped" is kept as unplaced."#
            ))
        #expect(
            try data.scratch.sql("SELECT ambit_bad_position FROM data") == [
                "", "", "139.7, 35.6", "here, there", "1, 400",
            ])
        let fixes = try await Imported("time,lat,lon\n2024-01-01,1,1\n2024-01-02,,").report
        #expect((fixes.fixes, fixes.skipped, fixes.warnings.count) == (1, 1, 1))
    }

    @Test func aTableWithoutPositionsNeedsAsking() async throws {
        await expectError(.badSource, #""item", "price""#, "--as table") { _ = try await Imported("item,price\nTea,3") }
        await expectError(.badSource, "line 2", "degrees") { _ = try await Imported("x,y\n648336.7,6860793") }
        let report = try await Imported("item,price\nTea,3") { $0.tableKind = .table }.report
        #expect(report.unplaced == 1 && report.warnings.isEmpty)
        let chosen = try await Imported("a,b\n1,2") { ($0.latitudeField, $0.longitudeField) = ("b", "a") }
        #expect(try await chosen.rows().map(\.coordinate) == [Coordinate(latitude: 2, longitude: 1)])
    }

    @Test(arguments: [
        ("lat,lon,name\n1,1,\"Oak\n2,2,Elm", "line 2: a quoted value"),
        ("lat,lon,name\n1,1,Oak\n2,2", "line 3: the file ends after 2 values"),
        ("lat,lon\n1,1\n2,2,Elm\n", "line 3: found 3 values"), ("", "empty"), ("// Shops\n{}", "comment"),
        ("Dear diary\nIt rained", "expected CSV"),
        ("PK\u{3}\u{4}", "zip"), ("\u{1}\u{2}\u{0}\u{0},\u{3}", "not text"),
    ])
    func malformedFilesAreRefused(text: String, message: String) async {
        await expectError(.badSource, "data.csv", message) { _ = try await Imported(text) }
    }
}
