import Ambit
import Foundation
import Testing

@testable import AmbitFormats
@testable import TestSupport

/// Tables as people and loggers save them.
@Suite struct TableReadingTests {
    @Test(arguments: [
        "name,E/W,N/S,lat,lon\na,W,S,33.5,70.25", "name,lat,lon,lat hemisphere,lon hemisphere\na,33.5,70.25,South,West",
        "name,h1,lat,h2,lon\na,S,33.5,W,70.25", "name,lat,lon,cost\n,-,-,$\na,33.5-,70.25-,1\nSum,-99,-210,1",
        "name,lat,lon,hemisphere\na,33.5,70.25,SW", "name,lat,ns,lon,ew\na,3330.000,S,07015.000,W",
        "name,LatDeg,LatMin,LonDeg,LonMin\na,-33,30,-70,15.0",
        "name,Lat (deg),Lat (min),Lat (sec),Lon (deg),Lon (min),Lon (sec)\na,-33,29,60,-70,15,0",
        "name,lat,min,ns,lon,min,ew\na,33,30,S,70,15,W", "name,lat,lon\na,33d30m00sS,70d15m0sW",
        "name,lat,lon\na,S33-30-00,70W15", "name,lat,lon\na,-33d30m0s,70 deg 15 min West",
        "name,sitelat,sitelong\na,-33.5,-70.25", "name,X_Longitude,Y_Latitude\na,-70.25,-33.5",
        "name,lat_sd,lon_sd,fix_lat,fix_lon\na,1.5,2.5,-33.5,-70.25", "name,position\na,-33.5:-70.25",
        "name,a_lat,a_lon,b_lat,b_lon\na,9.5,9.5,-33.5,-70.25\nb,9.5,9.5,-33.6,-70.3",
        "name,geom\na,SRID=3857;POINT(-7820194.23 -3961860.22)",
        "geom|name\nSRID=4326;POINT(-70.25 -33.5)|a\nSRID=4326;POINT(1 2)|b",
        "name\tshape\na\t{\"type\":\"FeatureCollection\",\"features\":[{\"geometry\":{\"type\":\"Point\",\"coordinates\":[-70.25,-33.5]}}]}",
        "# lat, lon in degrees\nname,lat,lon\n# moved\na,-33.5,-70.25\n# b,1,1",
        "#  lat   lon name\n -33.5  -70.25 a \n",
        "name   lat    lon     note\na      -33.5  -70.25  by the gate", "sep=^\nname^lat^lon\na^-33.5^-70.25",
        "name,lat,lon\n,degrees_north,degrees_east\na,-33.5,-70.25\nname,lat,lon\nTotal,,\n\0\0\0\0",
    ])
    func everyLayoutGivesThePosition(table: String) async throws {
        let imported = try await Imported(table)
        let row = try #require(await imported.rows().first)
        #expect(row.name == "a" && isNear(row.coordinate, at(-33.5, -70.25)) && imported.report.unplaced == 0)
    }

    @Test func aDoubtfulPositionStopsTheImportButNotItsPreview() async throws {
        let table = "from_lat,from_lon,to_lat,to_lon\n10.5,20.5,30.5,40.5\n11.5,21.5,31.5,41.5"
        await expectError(.badSource, #"--latitude "from_lat""#, #"--longitude "to_lon""#) {
            _ = try await Imported(table)
        }
        let origin = try Origin(Scratch().file("trips.csv", table))
        let preview = try ImportPreview(of: origin, options: ImportOptions(), job: ImportJob()).tables[0]
        #expect(preview.choices[0].isDoubtful && preview.rows[1] == ["11.5", "21.5", "31.5", "41.5"])
        let imported = try await Imported(table) { $0.choose(preview.choices[0].candidates[1], as: .position) }
        #expect(try await imported.rows()[0].coordinate == at(30.5, 40.5))
        #expect(imported.report.parts[0].choices[0].columns == ["to_lat", "to_lon"])
    }

    @Test func rowsAreNeverJoinedOrTakenForAHeader() async throws {
        await expectError(.badSource, "line 2", "quote") {
            _ = try await Imported("lat,lon,n\n1,1,\"a\n2,2,b\n3,3,4\"\n")
        }
        await expectError(.badSource, "no header") { _ = try await Imported("a,1.5,2.5\nb,3.5,4.5") }
        let named = try await Imported("a,1.5,2.5\nb,3.5,4.5") { $0.choose(["column_2", "column_3"], as: .position) }
        #expect(named.report.places == 2)
        #expect(try await Imported("a,POINT (1 2)\nb,POINT (3 4)").report.places == 2)
        #expect(try await Imported("name,lat,lon\n#1 Bakery,1,1\n\"# 2\",2,2").report.places == 2)
    }

    @Test func zeroIsNoPositionOnlyFarFromTheRest() async throws {
        #expect(
            try await Imported("lat,lon\n0,0\n51.5,-0.1").scratch.sql("SELECT ambit_bad_position FROM data") == [
                "0, 0", "",
            ])
        #expect(try await Imported("lat,lon\n0,0\n0.5,1").report.places == 2)
    }

    @Test(arguments: [
        ("time\n2022-03-01 20:00", nil, "2022-03-01 20:00:00|0"),
        ("time\n2022-03-01T20:00Z", "Asia/Tokyo", "2022-03-01 20:00:00|"),
        ("time\n2022-03-01 20:00", "Australia/Sydney", "2022-03-01 09:00:00|39600"),
        ("time\n2022-07-01 20:00", "Australia/Sydney", "2022-07-01 10:00:00|36000"),
        ("time,tz\n2022-07-01 20:00,America/Lima", nil, "2022-07-02 01:00:00|-18000"),
        ("time,utc_offset\n2022-07-01 20:00,5.5", nil, "2022-07-01 14:30:00|19800"),
        ("time,zone\n2022-07-01 20:00,3", nil, "2022-07-01 20:00:00|0"),
        ("Time (UTC+2)\n2022-07-01 20:00", nil, "2022-07-01 18:00:00|7200"),
        ("time\n٢٠٢٢-٠٧-٠١T٢٠:٠٠:٠٠Z", nil, "2022-07-01 20:00:00|"),
        ("time\n2022-07-01T20.15.30.000+02.00", nil, "2022-07-01 18:15:30|7200"),
        ("time,Zeitzone\n2022-07-01 20:00,MESZ", nil, "2022-07-01 18:00:00|7200"),
        ("time\n2022-07-01T20.15.30Z", nil, "2022-07-01 20:15:30|"),
        ("time\n20220701T201530Z", nil, "2022-07-01 20:15:30|"), ("date\n17.11.58", nil, "1958-11-17 00:00:00|0"),
    ])
    func aTimeKeepsItsClock(columns: String, zone: String?, expected: String) async throws {
        let imported = try await Imported("lat,lon," + columns.replacing("\n", with: "\n1,1,")) { $0.zone = zone }
        #expect(
            try imported.scratch.sql("SELECT datetime(time, 'unixepoch'), ambit_utc_offset FROM data") == [expected])
    }

    @Test(arguments: [
        ("lat,lon,time,timezone\n1,1,2022-07-01 20:00,IRST", #"zones in "timezone""#),
        ("lat,lon\n1,8.125\n1,8.1" + String(repeating: "\0", count: 40), "cut short"),
        (#"<gpx><trk><trkseg><trkpt lat="1" lon="1"><time>noon</time></trkpt></trkseg></trk></gpx>"#, "untimed"),
    ])
    func whatCannotBeReadRightlyIsNamed(text: String, phrase: String) async throws {
        #expect(try await Imported(text).report.warnings.contains { $0.contains(phrase) })
    }

    @Test(arguments: ["time", "planted"], ["12", "2019", "-9999", "0.5", "1e999"])
    func aNumberAmongDatesLeavesItsRecordUntimed(field: String, number: String) async throws {
        let rows = ["lat,lon,\(field)", "1,1,\(number)"] + (1...20).map { "2,\($0),2024-02-01" }
        let imported = try await Imported(rows.joined(separator: "\n")) {
            ($0.tableKind, $0.timeFields) = (.places, [field])
        }
        let period = try #require(try await imported.store.layers().first?.period)
        #expect(period.lowerBound == Date(timeIntervalSince1970: 1_706_745_600))
        #expect(try imported.scratch.sql("SELECT \(field) FROM data WHERE latitude = 1") == ["'" + number])
        #expect(try imported.store.check().isEmpty)
    }

    @Test func theHeightsOfTimedPointsAreTheirAltitudes() async throws {
        let points = (0..<3).map {
            #"{"type":"Feature","properties":{"time":"2022-07-01T20:0\#($0)Z"},"geometry":{"type":"Point","coordinates":[8,47.00\#($0),400]}}"#
        }
        let imported = try await Imported(points.joined(separator: "\n"), as: "data.geojson")
        #expect(try imported.scratch.sql("SELECT sum(altitude) FROM data") == ["1200.0"])
    }

    @Test func aLogGoesThroughTheRepeatedHourInOrderAlsoWhenRefreshed() async throws {
        let rows = ["02:40", "02:20", "02:50", "03:10"].enumerated().map { "2023-10-29 \($1),60.0\($0),10" }
        let imported = try await Imported("time,lat,lon\n" + rows.joined(separator: "\n")) { $0.zone = "Europe/Oslo" }
        #expect(try await imported.store.refreshSources().unchanged == 4)
        #expect(
            try imported.scratch.sql("SELECT time(time, 'unixepoch') FROM data") == [
                "00:40:00", "01:20:00", "01:50:00", "02:10:00",
            ])
        await expectError(.invalidRequest, "Europe/Olso") {
            _ = try await Imported("lat,lon\n1,1") { $0.zone = "Europe/Olso" }
        }
    }

    @Test(arguments: [
        "Tag,Uhrzeit\n16.01.2024,17.05", "seen,at\n2024-01-16,5:05 p.m.",
        "obs_date,duration,obs_time\n2024-01-16,00:10,1705",
    ])
    func aDateAndAClockAreJoinedUnderAnyNames(columns: String) async throws {
        let imported = try await Imported("name,lat,lon," + columns.replacing("\n", with: "\na,1,1,"))
        #expect(try await imported.rows()[0].time == date("2024-01-16T17:05:00Z"))
    }

    /// Twelve rows a minute apart, in which `movers` take turns.
    private static func log(_ header: String, movers: Int = 1, _ extra: (Int) -> String) -> String {
        "time,lat,lon,\(header)\n"
            + (0..<12).map { "\(1_700_000_000 + $0 * 60),\(50 + Double($0) / 1000),\(8 + $0 % movers),\(extra($0))\n" }
            .joined()
    }

    @Test func loggersTablesAreTracksAndSurveysArePlaces() async throws {
        let logger = Self.log("hdop,speed,profile,odometer") { "1,2,Default,\($0 * 100)" }
        #expect(try await Imported(logger).report.fixes == 12)
        #expect(try await Imported(Self.log("hdop,accuracy,tree") { "1,2,Oak \($0)" }).report.places == 12)
        let batches = Self.log("altitude") { _ in "5" }.split(separator: "\n")
        #expect(
            try await Imported(([batches[0]] + batches[7...] + batches[1..<7]).joined(separator: "\n")).report.fixes
                == 12)
        let points = (0..<3).map {
            #"{"type":"Feature","properties":{"time":"2024-01-01T10:0\#($0):00Z"},"geometry":{"type":"Point","coordinates":[1,1.00\#($0)]}}"#
        }
        #expect(try await Imported(points.joined(separator: "\n")).report.fixes == 3)
    }

    @Test(arguments: ["animal", "Kennung"])
    func eachMoverHasItsOwnLine(name: String) async throws {
        let imported = try await Imported(Self.log(name, movers: 2) { "m\($0 % 2)" })
        #expect(try imported.scratch.sql("SELECT DISTINCT device, longitude FROM data") == ["m0|8.0", "m1|9.0"])
        #expect(imported.report.parts[0].choices.last?.columns == [name])
    }

    @Test func amountsAreNumbersAndCodesAndDigitsAreKept() async throws {
        let data = try await Imported(
            "lat,lon,price,mass,mixed,code,n,long\n1,1,\"$1,250.50\",3 kg,3 kg,12E3,12345678901234567.0,123456789012345678901.0\n"
                + "2,2,-$2,4.5kg,4 lb,77,\"12,345,678,901,234,569\",1")
        #expect(try await data.values("price") == [.number(1250.5), .integer(-2)])
        #expect(try await data.values("mass") == [.integer(3), .number(4.5)])
        #expect(try await data.values("mixed") == [.text("3 kg"), .text("4 lb")])
        #expect(try await data.values("code") == [.text("12E3"), .text("77")])
        #expect(
            try data.scratch.sql("SELECT n, long FROM data") == [
                "12345678901234567|123456789012345678901.0", "12345678901234569|1",
            ])
    }

    @Test func rowNumbersAreFoundAndPositionsAreNoMeasure() async throws {
        #expect(try await Imported("No.,lat,lon\n1,1,1\n2,2,2").report.parts[0].keyFields == ["No."])
        #expect(try await Imported("No.,lat,lon\n1,1,1\n7,2,2").report.parts[0].keyFields.isEmpty)
        let rows = (1...8).map { "10,\($0),20,\($0 + 1),\($0 * 1000)" }.joined(separator: "\n")
        #expect(try await Imported("LatD,LatM,LonD,LonM,xcoord\n" + rows).store.layers()[0].roles[.measure] == nil)
    }

    @Test func aFieldIsMadeNumbersAgainAndStaysSo() async throws {
        let data = try await Imported("lat;lon;height\n1;1;2,5\n2;2;tall\n3;3;12")
        #expect(try await data.store.convertToNumbers(field: "height", in: "data") == 1)
        #expect(try await data.store.refreshSources().unchanged == 3)
        #expect(try await data.values("height") == [.number(2.5), .text("tall"), .integer(12)])
        #expect(try await data.rows(where: "height > 3").count == 1)
    }

    @Test func anEncodingIsFoundFarIntoAFileAndCanBeNamed() async throws {
        let name = "Большой театр находится в центре города на Театральной площади"
        // Windows-1251 has the Russian letters in Unicode's order.
        let bytes = name.unicodeScalars.map { UInt8($0.value < 128 ? $0.value : $0.value - 0x410 + 0xC0) }
        let data = Data("lat,lon,name\n1,1,\(String(repeating: "x", count: 300_000))\n2,2,".utf8) + bytes
        let imported = try await Imported(data)
        #expect(try await imported.rows()[1].name == name && imported.report.warnings[0].contains("--encoding"))
        let tokyo = Data("lat,lon,name\n1,1,".utf8) + [0x93, 0x8C, 0x8B, 0x9E]
        #expect(try await Imported(tokyo) { $0.encoding = "shift_jis" }.rows()[0].name == "東京")
        await expectError(.invalidRequest, "klingon") { _ = try await Imported(tokyo) { $0.encoding = "klingon" } }
        await expectError(.badSource, "Genève", "--encoding") {
            _ = try await Imported(Data("lat,lon,name\n1,1,Zürich\n2,2,Genève\n3,3,".utf8) + [0xE9, 0x78])
        }
    }

    @Test func lettersThatOnlyWindowsHasAreNoControlCharacters() async throws {
        let name: [UInt8] = [
            0x50, 0xF8, 0xED, 0x6C, 0x69, 0x9A, 32, 0x9E, 0x6C, 0x75, 0x9D, 0x6F, 0x75, 0xE8, 0x6B, 0xFD, 32, 0x6B,
            0xF9, 0xF2,
        ]
        var data = Data("name,lat,lon".utf8)
        for row in 1...4 { data.append(contentsOf: [[10], name, Array(",\(row),1".utf8)].joined()) }
        #expect(try await Imported(data).rows()[0].name == "Příliš žluťoučký kůň")
    }

    @Test func aCharacterMaySpanTwoChunks() async throws {
        let name = String(repeating: "é😀", count: 60_000)
        for data in [Data("lat,lon,name\n1,1,\(name)".utf8), "lat,lon,name\n1,1,\(name)".data(using: .utf16) ?? Data()]
        {
            #expect(try await Imported(data).rows()[0].name == name)
        }
    }
}
