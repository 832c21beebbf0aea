import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct ExportTests {
    static let places = #"""
        name,description,time,zip,size,open,"odd ""<&>"" name",seen,lat,lon
        "<b>Café</b> & ""bar""","two
        lines",2024-03-09T14:05:00.25-05:00,00501,-2.5,true,=1+1,1969-12-31T00:00:00Z,0.00000001,180
        '',,,A1,1e21,false,'x,,-90,-179.123456789012

        """#
    static let shapes = """
        name,size,WKT
        Lane,1,"LINESTRING (0 0, 1.5 1)"
        Park,2,"MULTIPOLYGON (((0 0, 9 0, 9 9, 0 0), (5 1, 6 2, 6 1, 5 1)), ((20 20, 21 20, 21 21, 20 20)))"
        """
    static let track = """
        <gpx><trk><name>Walk</name>
        <trkseg><trkpt lat="1" lon="179.5"><ele>5</ele><time>2024-03-09T10:00:00+01:00</time><hr>90</hr></trkpt>
          <trkpt lat="2" lon="-179.5"><time>2024-03-09T10:01:00+01:00</time></trkpt></trkseg>
        <trkseg><trkpt lat="5" lon="5"/><trkpt lat="4" lon="4"/><trkpt lat="6" lon="4"/></trkseg><trkseg><trkpt lat="7" lon="7"/></trkseg>
        </trk></gpx>
        """

    private func reimport(_ original: Imported, as format: ExportFormat) async throws -> Imported {
        try await Imported(original.store.exported(as: format), as: "data.txt")
    }

    /// A record as plain text, whatever the order of its fields.
    private func contents(of store: Store) async throws -> [String] {
        var lines: [String] = []
        for layer in try await store.layers() {
            lines += try await store.rows(in: layer.name).map { row in
                let fields = row.fields.filter { $1 != .null }.map {
                    "\($0 == "ele" ? "altitude" : $0 == "desc" ? "description" : $0)=\($1)"
                }
                return
                    "\(layer.kind) \(row.coordinate as Any) \(row.name as Any) \(row.time?.timeIntervalSince1970 as Any) \(fields.sorted())"
            }
        }
        return lines.sorted()
    }

    @Test(arguments: ExportFormat.allCases) func placesComeBackTheSame(format: ExportFormat) async throws {
        let original = try await Imported(Self.places)
        let copy = try await reimport(original, as: format)
        // GPX has only one spelling of the antimeridian.
        if format == .gpx { try original.scratch.sql("UPDATE data SET longitude = -180 WHERE longitude = 180") }
        #expect(try await contents(of: copy.store) == contents(of: original.store))
        #expect(try copy.scratch.sql("SELECT ambit_utc_offset FROM data") == ["-18000", ""])
    }

    @Test(arguments: ExportFormat.allCases) func tracksComeBackAsTheSameLines(format: ExportFormat) async throws {
        let original = try await Imported(Self.track)
        let copy = try await reimport(original, as: format)
        #expect(try await contents(of: copy.store) == contents(of: original.store))
        var lines: [Set<[Coordinate]>] = []
        for imported in [original, copy] {
            lines.append(Set(try await imported.frame(-180, -80, 180, 80, zoom: 8).lines.map(\.coordinates)))
        }
        #expect(lines[0] == lines[1] && lines[0].count == 4)
    }

    @Test(arguments: [ExportFormat.geoJSON, .csv, .kml]) func allKindsTogetherComeBackTheSame(format: ExportFormat)
        async throws
    {
        let original = try await Imported(Self.places + "Nowhere,,,,,,,,,\n")
        try await original.add(Self.shapes, as: "shapes.csv")
        try await original.add(Self.track, as: "walk.gpx")
        let copy = try await reimport(original, as: format)
        #expect(try await contents(of: copy.store) == contents(of: original.store))
        #expect(
            try await copy.store.exported(["data_shapes"], as: .geoJSON)
                == original.store.exported(["shapes"], as: .geoJSON))
    }

    @Test(arguments: ExportFormat.allCases) func aLongLineStaysOneLine(format: ExportFormat) async throws {
        let store = try Scratch().open(blockCapacity: 2048)
        try await store.append((0..<10_002).map { Fix(at(Double($0) / 1000, 1)) }, to: "trail")
        let copy = try await Imported(store.exported(as: format), as: "data.txt")
        #expect(try copy.scratch.sql("SELECT count(*), count(DISTINCT ambit_recording) FROM data") == ["10002|1"])
    }

    @Test func aSelectionNeverJoinsFixesAcrossOnesThatItLeavesOut() async throws {
        let scratch = try Scratch()
        let store = try scratch.open(blockCapacity: 4)
        try await store.append([1, 2, 3, 4, 5, 50, 6, 7].map { Fix(at($0, 1)) }, to: "trail")
        let (file, box) = (scratch.folder.appending(path: "out.csv"), Bounds(west: 0, south: 2, east: 2, north: 10))
        #expect(try await store.export(Query(viewport: Viewport(fitting: box)), as: .csv, to: file).records == 6)
        #expect(
            try String(contentsOf: file, encoding: .utf8).split(separator: "\r\n").dropFirst() == [
                "2,1,1", "3,1,1", "4,1,1", "5,1,1", "6,1,2", "7,1,2",
            ])
    }

    @Test func formulasStayTextAndComeBackAsTheyWere() async throws {
        let texts = ["=1+1", "+1", "-1", "@x", "\t=1", " =1", "'=1", "＝1", "a;=1", "it's"]
        let store = try await Imported("lat,lon,=note\n1,2,x").store
        let id = try await store.rows(in: "data")[0].id
        for text in texts {
            try await store.edit { try $0.update(id, fields: ["=note": .text(text)]) }
            let table = try await store.exported(as: .csv)
            #expect(table.hasPrefix("latitude,longitude,'=note\r\n1,2,"))
            #expect(["'", "\"'", "\"a;", "it"].contains(where: table.dropFirst(30).hasPrefix), "\(table)")
            #expect(try await Imported(table).values("=note") == [.text(text)])
        }
    }

    @Test(arguments: ExportFormat.allCases) func aFieldThatHasLostItsRoleIsStillExported(format: ExportFormat)
        async throws
    {
        let store = try await Imported(
            "name,common,desc,note,time,planted,lat,lon\nFirst,Second,Third,Fourth,2001-01-01,2002-02-02,1,1"
        ).store
        for (role, field) in [(FieldRole.name, "common"), (.description, "note"), (.time, "planted")] {
            try await store.setRole(role, to: field, in: "data")
        }
        let text = try await store.exported(as: format)
        #expect(["First", "Second", "Third", "Fourth", "2001-01-01", "2002-02-02"].filter { !text.contains($0) } == [])
        #expect(try await Imported(text).values("desc") == [.text("Third")])
    }

    @Test func gpxSaysWhatItCannotHold() async throws {
        let original = try await Imported(Self.places + "Nowhere,,,,,,,,,\n")
        try await original.add(Self.shapes, as: "shapes.csv")
        let report = try await original.store.export(
            Query(), as: .gpx, to: original.scratch.folder.appending(path: "out.gpx"))
        #expect(
            report.records == 4 && report.warnings.map { $0.prefix(17) } == ["Left out 1 record", "Wrote 1 shape as "])
    }

    @Test func aFailedExportLeavesTheOldFileAndNothingElse() async throws {
        let imported = try await Imported(Self.places)
        let (store, file) = (imported.store, try imported.scratch.file("out/old.csv", "old"))
        await expectError(.unknownField) {
            try await store.export(Query(where: Filter(parsing: "nope = 1")), as: .csv, to: file)
        }
        #expect(throws: CancellationError.self) { try store.exportNow(Query(), as: .csv, to: file) { true } }
        await expectError(.invalidRequest, "is a store") { try await store.export(Query(), as: .csv, to: store.url) }
        await expectError(.storage, "missing/a.csv") {
            try await store.export(Query(), as: .csv, to: file.appending(path: "../missing/a.csv").standardized)
        }
        #expect(
            try FileManager.default.contentsOfDirectory(atPath: file.deletingLastPathComponent().path) == ["old.csv"])
        #expect(try String(contentsOf: file, encoding: .utf8) == "old")
    }

    @Test(arguments: [(1.5e-7, "0.00000015"), (-1.25e20, "-125000000000000000000")])
    func gpxNumbersHaveNoExponent(altitude: Double, written: String) async throws {
        let (store, file) = (try Store.inMemory(), try Scratch().folder.appending(path: "a.gpx"))
        try await store.append([Fix(at(1, 2), altitude: altitude)], to: "walk")
        try await store.export(Query(), as: .gpx, to: file)
        #expect(try String(contentsOf: file, encoding: .utf8).contains("<ele>\(written)</ele>"))
    }
}
