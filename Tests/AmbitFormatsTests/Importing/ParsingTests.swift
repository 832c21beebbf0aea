import AmbitGeometry
import Foundation
import Testing

@testable import AmbitFormats
@testable import AmbitStore
@testable import TestSupport

@Suite struct ParsingTests {
    /// Little-endian WKB: a type, any counts, and then numbers.
    private static func wkb(_ type: Int, _ counts: [Int], _ numbers: [Double]) -> [UInt8] {
        [1] + ([type] + counts).flatMap { littleEndian($0, 4) }
            + numbers.flatMap { littleEndian(Int(truncatingIfNeeded: $0.bitPattern), 8) }
    }

    private static func cell(_ bytes: [UInt8]) -> ArraySlice<UInt8> {
        Array(bytes.map { String(format: "%02x", $0) }.joined().utf8)[...]
    }

    @Test func aCellTakesTheWKBThatAStoreRefuses() throws {
        let line = Self.wkb(2, [2], [1, 2, 3, 4])
        let expected = Geometry(lines: [[.init(latitude: 2, longitude: 1), .init(latitude: 4, longitude: 3)]])
        #expect(Geometry(wellKnownBinary: line) == expected)
        var bigEndian: [UInt8] = [0, 0, 0, 0, 2, 0, 0, 0, 2]
        for start in stride(from: 9, to: line.count, by: 8) { bigEndian += line[start..<start + 8].reversed() }
        #expect(Geometry(wellKnownBinary: bigEndian) == expected)

        let withHeights = Self.wkb(0xA000_0002, [3857, 2], [1, 2, 9, 3, 4, 9])
        #expect(GeometryCell.geometry(Self.cell(withHeights))?.shape == expected)
        #expect(GeometryCell.srid(of: Self.cell(withHeights)) == 3857)
        let refused = [
            withHeights, Self.wkb(1, [], [1, 2]), Self.wkb(2, [1], [1, 2]), Self.wkb(2, [2], [1, 2, 3, 91]),
            Self.wkb(3, [1, 4], [0, 0, 1, 0, 1, 1, 0, 1]), Self.wkb(7, [2], []) + line + Self.wkb(4, [0], []),
        ]
        for bytes in refused {
            #expect(Geometry(wellKnownBinary: bytes) == nil && GeometryCell.geometry(Self.cell(bytes)) != nil)
        }
        for length in 1..<line.count { #expect(WellKnownBinary(Array(line.prefix(length))) == nil) }
    }

    @Test(arguments: [
        ("<?xml version='1.0' encoding='UTF-16'?><!-- <a> --><k:kml b='x & y'><", "kml"),
        ("<!--\(String(repeating: "é", count: 3000))--><gpx/>", "gpx"), ("<!DOCTYPE xml><gpx>", "gpx"),
        ("<!DOCTYPE HealthData [<!ATTLIST a <!ELEMENT b EMPTY>]><HealthData>", "HealthData"), ("<", nil),
    ])
    func theRootOfXMLIsFoundFromItsStart(text: String, root: String?) {
        #expect(XMLStream.rootName(in: Array(text.utf8)[...]) == root)
    }

    @Test func aFormMayBeMalformed() {
        let fields = "a=1&&b=x+y%26&c&d=é #=%zz".formFields
        #expect(fields.map(\.name) == ["a", "b", "c", "d"] && fields.map(\.value) == ["1", "x y&", "", "é #=%zz"])
        #expect("".formFields.isEmpty)
    }

    @Test func aNumberMayBeFullWidth() {
        #expect(NumberFormat.decimalPoint.number(Array("－１，２３４．５".utf8)[...]) == -1234.5)
    }

    @Test func aSampleOfJSONIsBoundedInBytes() throws {
        let row = "{\"text\": \"\(String(repeating: "x", count: 5000))\", \"lat\": 1}"
        let text = "{\"rows\": [\(Array(repeating: row, count: 300).joined(separator: ","))], \"last\": true}"
        for (limit, counts) in [(20_000, 10...20), (TableSample.byteLimit, 200...200)] {
            var (json, budget) = (JSONScanner(text.utf8), limit)
            let sample = try JSONNode(sampling: &json, budget: &budget)
            #expect(counts.contains(sample["rows"].elements.count) && sample["last"].isTrue)
            #expect(sample["rows"].elements.allSatisfy { $0["text"].text?.count == 1000 && $0["lat"].integer == 1 })
        }
    }

    @Test func whatTheSampleLeavesOutIsStillImported() async throws {
        let long = String(repeating: "word ", count: 1000) + "end"
        let rows = (0..<250).map { "{\"note\": \"\($0 == 0 ? long : "a")\", \"lat\": 1.\($0), \"lon\": 2}" }
        let imported = try await Imported("{\"data\": {\"rows\": [\(rows.joined(separator: ","))]}}", as: "a.json")
        #expect(imported.report.places == 250)
        #expect(try await imported.store.exported(as: .csv).contains(long))
    }

    @Test func aSampleOfRecordsIsBoundedInBytes() {
        var (sample, record) = (RecordSample(), SourceRecord())
        record.bytes = Array(repeating: UInt8(ascii: "x"), count: 400)
        record.cells = (0..<100).map { .init(field: $0, kind: .untyped, range: 0..<400) }
        for number in 1...1000 { sample.offer(record, number: number) }
        #expect((100...TableSample.byteLimit / 40_000).contains(sample.entries.count))
    }

    @Test func aWorkbookListsItsSheets() throws {
        let text = """
            <?xml version="1.0" encoding="UTF-8"?><gnm:Workbook xmlns:gnm="http://www.gnumeric.org/v10.dtd">
            <gnm:SheetNameIndex><gnm:SheetName gnm:Cols="256">R&amp;D &lt;1&gt;</gnm:SheetName>
            <gnm:SheetName> été</gnm:SheetName></gnm:SheetNameIndex><gnm:Sheets>
            """
        let scratch = try Scratch()
        #expect(try Spreadsheet.sheetNames(inGnumericXML: scratch.file("book", text)) == ["R&D <1>", " été"])
        withExtendedLifetime(scratch) {}
    }
}
