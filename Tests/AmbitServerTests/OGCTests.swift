import Ambit
import Foundation
import Testing

@testable import AmbitServer
@testable import TestSupport

@Suite struct OGCTests {
    private static let shops = #"""
        name,lat,lon,price,open,time
        Café,48.85,2.35,10,true,2024-01-01T10:00:00Z
        O'Neil,48.86,2.36,20.5,false,2024-02-01T00:00:00Z
        East,0,179.5,30,true,2024-03-01T00:00:00Z
        West,0,-179.5,,true,
        100%,,,5,false,2024-04-01T00:00:00Z
        """#
    private static let items = "/ogc/collections/shops/items"

    private func ids(_ page: [String: Any]) -> [Int] {
        (page["features"] as? [[String: Any]] ?? []).compactMap { $0["id"] as? Int }
    }

    private func link(_ relation: String, of object: [String: Any]) -> String? {
        (object["links"] as? [[String: String]])?.first { $0["rel"] == relation }?["href"]
    }

    @Test func parametersSelectAsTheStandardSays() async throws {
        let visitor = try await Visitor(of: Imported(Self.shops, as: "shops.csv").scratch)
        let cases: [(String, [Int])] = [
            ("bbox=2.35,48.85,2.35,48.85", [1, 5]), ("bbox=179,-1,-179,1", [3, 4, 5]),
            ("bbox=2,48,0,3,49,9", [1, 2, 5]),
            ("bbox=-180,-90,180,90", [1, 2, 3, 4, 5]), ("datetime=2024-01-01T11:00:00%2B01:00", [1, 4]),
            ("datetime=../2024-02-01T00:00:00Z", [1, 2, 4]), ("datetime=2024-03-01T00:00:00Z/", [3, 4, 5]),
            ("datetime=2024-01-01", [1, 4]), ("datetime=2024-03-01T/..", [3, 4, 5]),
            ("limit=99999999999999999999&f=json", [1, 2, 3, 4, 5]),
            ("filter=price BETWEEN 10 AND 25&filter-lang=cql2-text", [1, 2]), ("filter=NOT (price > 10)", [1, 5]),
            ("filter=open = TRUE&bbox=0,40,10,50", [1]), ("filter=name = 'O\\'Neil' OR name IN ('West')", [2, 4]),
            ("filter=name = 'O''Neil'", [2]), ("filter=name LIKE '%25\\%25'", [5]), ("filter=geometry IS NULL", [5]),
            ("filter=ACCENTI(CASEI(name)) = ACCENTI(CASEI('CAFE'))", [1]),
            ("filter=time > TIMESTAMP('2024-02-01T00:00:00Z')", [3, 5]),
            ("filter=S_INTERSECTS(geometry, POINT(2.36 48.86))", [2]),
            ("filter=NOT S_INTERSECTS(geometry, BBOX(179,-1,0,-179,1,9))", [1, 2]),
        ]
        for (query, expected) in cases {
            let page = try visitor.object("\(Self.items)?\(query)")
            #expect(ids(page) == expected && page["numberMatched"] as? Int == expected.count, "\(query) \(page)")
        }
    }

    @Test func aWrongCallGetsTheStandardsErrorWithItsCause() async throws {
        let visitor = try await Visitor(of: Imported(Self.shops, as: "shops.csv").scratch)
        let wrong = [
            "limit=0", "limit=ten", "bbox=1,2,3", "bbox=0,50,1,40", "bbox=0,0,1,91", "datetime=March", "datetime=",
            "f=html",
            "datetime=2024-02-01T00:00:00Z/2024-01-01T00:00:00Z", "filter-lang=cql2-json", "filter-crs=EPSG:3857",
            "after=x", "offset=1",
        ]
        let cases =
            wrong.map { ("\(Self.items)?\($0)", 400, String($0.prefix { $0 != "=" })) } + [
                ("\(Self.items)?filter=prize > 1", 400, "price"), ("\(Self.items)?filter=price >", 400, "character 8"),
                ("\(Self.items)?filter=name = 'a\\", 400, "closing"), ("/ogc/conformance?x=1", 400, "x"),
                ("/ogc/collections/shop", 404, "shops"), ("\(Self.items)/9", 404, "no feature"),
                ("/ogc/colections", 404, "collections"),
            ]
        for (target, status, cause) in cases {
            let error = try visitor.object(target)
            #expect(visitor.ask(target).status == status, "\(target)")
            #expect(error["code"] as? String == (status == 400 ? "InvalidParameterValue" : "NotFound"))
            #expect((error["description"] as? String)?.contains(cause) == true, "\(error)")
        }
        #expect(visitor.ask(Self.items, method: "POST").text.contains("WrongMethod"))
    }

    @Test func pagesGiveEachRecordOnceWhileAnotherProgramEdits() async throws {
        var dice = Dice(seed: 3)
        let rows = (1...300).map { _ in "\(dice.double(-80...80)),\(dice.double(-180...180)),1" }
        let data = try await Imported((["lat,lon,v"] + rows).joined(separator: "\n"), as: "shops.csv")
        let visitor = try Visitor(of: data.scratch)
        var (seen, next) = ([Int](), Optional("\(Self.items)?limit=37&filter=v %3E 0"))
        while let address = next {
            let page = try visitor.object(address)
            (seen, next) = (seen + ids(page), link("next", of: page))
            try data.scratch.sql(
                "UPDATE shops SET latitude = -latitude, v = v + 1 WHERE ambit_id % 3 = 0; DELETE FROM shops WHERE ambit_id = \(seen.count - 3)"
            )
        }
        #expect(seen == Array(1...300))
    }

    @Test func linksLeadToALayerOfAnyName() async throws {
        let data = try await Imported(Self.shops) { $0.layer = "a/b é?" }
        let visitor = try Visitor(of: data.scratch)
        let collections = try visitor.object(#require(link("data", of: visitor.object("/ogc/?token=x y"))))
        let collection = try #require((collections["collections"] as? [[String: Any]])?.first)
        #expect(
            link("items", of: collection)
                == "http://map.example.org/ogc/collections/a%2Fb%20%C3%A9%3F/items?token=x%20y")
        for link in try #require(collection["links"] as? [[String: String]]) {
            #expect(visitor.ask(link["href"] ?? "").headers["Content-Type"] == link["type"])
            #expect(visitor.ask(link["href"] ?? "").status == 200)
        }
        let feature = visitor.ask("/ogc/collections/a%2Fb%20%C3%A9%3F/items/1").text
        #expect(
            feature.contains(#""geometry":{"type":"Point","coordinates":[2.35,48.85]}"#)
                && feature.contains(#""price":10.0"#))
        #expect(!visitor.ask("/tiles/a%2Fb%20%C3%A9%3F/0/0/0.mvt").body.isEmpty)
    }
}
