import Ambit
import Foundation

@testable import AmbitExplorer
@testable import AmbitFormats
@testable import AmbitServer
@testable import AmbitStore

extension FuzzTarget {
    /// Well-known text and binary. What is read must survive being written.
    static let geometry = FuzzTarget(name: "geometry") {
        let texts = lines(
            """
            POINT Z (1 2 3)
            SRID=4326;LINESTRING(170 1, -170 2.5e0)
            MULTIPOLYGON(((0 0,4 0,4 4,0 0),(1 1,2 1,2 2,1 1)),EMPTY)
            GEOMETRYCOLLECTION(MULTIPOINT((1 2),(3 4)),MULTILINESTRING M ((0 0 1,1 1 2)),POLYGON((0 0,1 0,1 1,0 0)))
            0101000020E6100000000000000000F03F0000000000000040
            {"type":"LineString","coordinates":[[1,2],[3,4]]}
            """)
        let binaries = texts.compactMap { WellKnownText.geometry($0[...]).map { Array($0.shape.wellKnownBinary) } }
        return texts + binaries + binaries.map { Array($0.map { String(format: "%02X", $0) }.joined().utf8) }
    } parse: { input in
        _ = GeometryCell.looksLikeOne(input[...])
        let cell = GeometryCell.geometry(input[...])
        for case let shape? in [cell?.shape, Geometry(wellKnownBinary: input)] {
            _ = WellKnownText.geometry(Array(WellKnownText.text(of: shape).utf8)[...])
            _ = Geometry(wellKnownBinary: Array(shape.wellKnownBinary))
        }
    }

    /// The small parsers of one cell, parameter or address. Each gets every input.
    static let values = FuzzTarget(name: "values") {
        lines(
            """
            2024-03-09T14:05:00.250+05:30
            09/03/2024 2:05 PM
            Sat, 9 Mar 2024 14:05:00 GMT
            20240309140500
            2024-03-09
            -1.234,5e3
            $(1,234.50)
            40°30'15.5"N 77°15'W
            geo:40.5,-77.25;u=3
            https://www.example.org/maps/@40.5,-77.25,12z/data=!3d40.5!4d-77.25?q=40.5,-77.25
            https://u:p@example.org/a/rest/services/P/FeatureServer/0/query?where=a%3D1&token=t&geometry={"x":1}
            https://example.org/viewer.html?url=https://example.org/rest/services/P/MapServer/2
            https://{s}.example.org/{z}/{x}/{y}.png
            urn:ogc:def:crs:EPSG::3857
            #at=40.5,-77,12&layer=a&min=1&max=2&from=2024-03-09&where=a%3D1&record=1-2&spot=1,2&desc=b
            box=170,-5,-170,5&zone=Asia/Tokyo
            3-42
            """)
    } parse: { input in
        let (bytes, text) = (input[...], String(utf8: input[...]))
        for time in [Timestamp(iso: bytes), Timestamp(packed: bytes)]
            + DateOrder.allCases.map({ Timestamp(parsing: bytes, order: $0) })
        {
            _ = time?.iso
        }
        for spelling in NumberFormat.allCases {
            try require(spelling.lenientNumber(bytes)?.isFinite != false, "a number is finite")
        }
        _ = (Axis.latitude.degrees(bytes), Axis.longitude.degrees(bytes), truthValue(bytes), NameWords(text))
        _ = (SourceRecord.Position(pair: bytes), SourceRecord.Position(mapLink: text))
        _ = (CalendarDay(text)?.description, RecordID(text)?.description, PageCursor(text)?.description)
        _ = (
            WebLink.pieces(of: text), WebLink.host(of: text), try? BaseMap(setting: text),
            AccessControl.isLoopback(text)
        )
        _ = (try? CoordinateSystem(named: text, tools: ImportTools()), WebAddress.withoutSecrets(text))
        let state = ExplorerState(link: text, size: ExplorerState().size, timeZone: "UTC")
        _ = (state.link, state.exactLink)
        let address = try WebAddress(WebAddress.url(pasted: text))
        _ = (address.shown, address.stem, ArcGISAddress(address).map { ($0.shown, $0.serviceName) })
    }
}
