import Ambit
import AmbitSupport
import Foundation
import Testing

@testable import AmbitServer
@testable import TestSupport

@Suite struct ReadOnlyTests {
    private static let shown = ["Common_Name", "height"]
    private static let questions = [
        "/api/info", "/api/view?measure=height&facet=height&limit=100", "/api/view?search=secret",
        "/api/view?search=oak",
        "/api/view?bbox=0,0,10,10&zoom=18&dots=100&density=64", "/api/nearest?lon=5&lat=5",
        "/api/rows?sort=height:desc",
        "/api/view?from=2020-01-05", "/api/view?to=2030-01-01", "/api/records/1-5", "/api/records/2-1",
        "/api/records/3-1", "/api/records/3-1/geometry", "/api/view?layer=donors", "/api/view?layer=walk",
        "/ogc/collections", "/ogc/collections/trees/items",
        "/ogc/collections/trees/items?datetime=2020-01-05T00:00:00Z",
        "/ogc/collections/trees/queryables", "/ogc/collections/trees/schema", "/ogc/collections/trees/items/5",
        "/ogc/collections/donors", "/tiles/trees.json", "/tiles/trees/0/0/0.mvt", "/tiles/donors/0/0/0.mvt",
    ]

    /// Forty trees with fields to hide, and what else a store may hold.
    private func garden() async throws -> Imported {
        let rows = (1...40).map {
            "Oak \($0),\(Double($0) / 4),\($0 % 10),\($0 % 7).5,secret \($0),\(7000 + $0),2020-01-0\($0 % 9 + 1)"
        }
        let data = try await Imported(
            (["Common_Name,lat,lon,height,donor,cost,planted"] + rows).joined(separator: "\n"), as: "trees.csv")
        try await data.add("name,lat,lon\nsecret donor,5,5", as: "donors.csv")
        try await data.add(
            #"{"type":"Feature","properties":{"name":"secret bed"},"geometry":{"type":"LineString","coordinates":[[5,5],[6,6]]}}"#,
            as: "beds.geojson")
        try await data.add(
            #"<gpx><trk><trkseg><trkpt lat="5" lon="5"><time>2024-01-01T00:00:00Z</time></trkpt></trkseg></trk></gpx>"#,
            as: "walk.gpx")
        try data.store.editNow {
            _ = try $0.attach(
                Data("secret".utf8), named: "secret.txt", mediaType: "text/plain", to: RecordID(layer: 1, row: 5))
        }
        try data.store.saveSettings(["lastView": "layer=donors&where=secret", "units": "imperial"])
        try data.scratch.sql("UPDATE trees SET description = 'secret note', time = 1600000000 WHERE ambit_id = 5")
        return data
    }

    /// JSON with its keys in order, or any other text as it is.
    private func canonical(_ text: String) throws -> String {
        guard let object = try? JSONSerialization.jsonObject(with: Data(text.utf8)) else { return text }
        return String(decoding: try JSONSerialization.data(withJSONObject: object, options: .sortedKeys), as: UTF8.self)
    }

    /// No answer may depend on what is hidden, whichever route or parameter asks.
    @Test func changingWhatIsHiddenChangesNoAnswer() async throws {
        let data = try await garden()
        let visitor = try Visitor(of: data.scratch, layers: ["trees"], fields: Self.shown)
        let probes = ["donor", "cost", "planted", "time", "name", "description", "ambit_key", "ambit_hidden"].flatMap {
            field in
            [
                "where=\(field) IS NULL", "facet=\(field)", "sort=\(field)", "measure=\(field)", "category=\(field)",
                "search=s&search-field=\(field)", "marker-field=\(field)", "cluster-field=\(field)",
                "where=\(field).a = 1",
            ]
            .map { "/api/view?\($0)" } + [
                "/tiles/trees/0/0/0.mvt?field=\(field)", "/ogc/collections/trees/items?filter=\(field) IS NULL",
            ]
        }
        #expect(probes.filter { visitor.ask($0).status != 400 } == [])
        let actions = [
            #"{"recordSelected":{"id":"1-5"}}"#, #"{"recordSelected":{"id":"2-1"}}"#,
            #"{"searchTyped":{"text":"sec"}}"#,
            #"{"sheetChosen":{"sheet":"data"}}"#, #"{"sheetChosen":{"sheet":"settings"}}"#,
            #"{"editPressed":{"id":"1-5"}}"#,
        ]
        func answers() -> [String] {
            (Self.questions + probes).map { visitor.ask($0).text }
                + actions.map { visitor.step("", $0).text.replacing(/"stamp":"[^"]*"/, with: #""stamp":0"#) }
        }
        let before = answers()
        #expect(
            before.filter { $0.contains("secret") || $0.contains("700") && $0.contains("cost") || $0.contains(".csv") }
                == [])
        #expect(before.suffix(actions.count).allSatisfy { $0.contains("imperial") })
        #expect(before[before.count - actions.count].contains("Oak 5"))

        try data.scratch.sql(
            """
            UPDATE trees SET donor = 'oak', cost = NULL, planted = '2031-01-01', name = 'oak', description = 'x', time = 5;
            DELETE FROM donors; DELETE FROM beds; DELETE FROM walk; DELETE FROM ambit_attachments;
            CREATE TABLE ambit_later (x); INSERT INTO ambit_later VALUES (1); ALTER TABLE trees ADD COLUMN extra TEXT DEFAULT 'oak'
            """)
        for (old, new) in zip(before, answers()) { #expect(try canonical(old) == canonical(new)) }
        #expect(try visitor.store.read { try $0.attachments(of: RecordID(layer: 1, row: 5)) }.isEmpty)
    }

    /// The zone has the northmost tree and the tallest, so a count, a bound or a range that had them would show it.
    @Test func aPrivateZonesRecordsAreAsIfDeleted() async throws {
        let (zoned, deleted) = try await (garden(), garden())
        func fixes(_ latitudes: [Double]) -> String {
            (["lat,lon,time"] + latitudes.map { "\($0),0,2024-01-01T0\(Int($0) % 9):00:00Z" }).joined(separator: "\n")
        }
        for data in [zoned, deleted] {
            try await data.add(fixes([10, 11, 12]), as: "ride.csv") { $0.tableKind = .track }
            try data.scratch.sql("UPDATE trees SET height = 99 WHERE ambit_id = 40")
        }
        let layers = ["trees", "beds", "ride"]
        let visitors = try [zoned, deleted].map { try Visitor(of: $0.scratch, layers: layers) }
        #expect(visitors[0].ask("/api/records/1-40").status == 200)
        try zoned.store.editNow { try $0.addPrivateZone(PrivateZone("Home", center: at(10, 0), radius: 500)) }
        try zoned.store.editNow { try $0.addPrivateZone(PrivateZone("Shed", center: at(5.5, 5.5), radius: 500)) }
        try deleted.scratch.sql(
            "DELETE FROM trees WHERE ambit_id = 40; DELETE FROM beds; DELETE FROM ride WHERE latitude = 10")
        let more = [
            "/api/records/1-40", "/ogc/collections/trees/items/40", "/ogc/collections/ride/items",
            "/tiles/ride/0/0/0.mvt",
        ]
        func compare() throws {
            for question in Self.questions + more {
                #expect(
                    try canonical(visitors[0].ask(question).text) == canonical(visitors[1].ask(question).text),
                    "\(question)")
            }
        }
        try compare()
        #expect(!visitors[0].step("record=1-40").text.contains(/Oak 40|Home/))
        try zoned.scratch.sql("UPDATE trees SET latitude = 10, longitude = 0 WHERE ambit_id = 5")
        try deleted.scratch.sql("DELETE FROM trees WHERE ambit_id = 5")
        try compare()

        try await zoned.add("lat,lon\n1,1", as: "walk_visits.csv")
        await expectError(.invalidRequest, "private zones") {
            _ = try Visitor(of: zoned.scratch, layers: ["walk_visits"])
        }
    }

    /// A walk north through the zone, with an hour's rest in its middle. The first fix after it may be a poor one.
    @Test(arguments: [3, 4, 5, 2048], [false, true])
    func aTrackEndsBeforeAZoneAndStartsAgainAfterIt(blockCapacity: Int, isFlagged: Bool) async throws {
        let scratch = try Scratch()
        let store = try scratch.open(blockCapacity: blockCapacity)
        let walk = (-60...60).map { (step: Int) in
            let seconds = 15 * step + (step > 0 ? 3600 : 0)
            return Fix(
                at(48 + Double(step) / 5000, 2), time: date("2024-05-01T12:00:00Z") + Double(seconds),
                accuracy: isFlagged && step == 5 ? 900 : 5)
        }
        try await store.append(walk, to: "walk")
        try await store.edit { try $0.addPrivateZone(PrivateZone("Home", center: at(48, 2), radius: 100)) }
        let visitor = try Visitor(of: scratch, layers: ["walk"]).store
        let view = Viewport(center: at(48, 2), zoom: 14, width: 800, height: 800)
        func ends(_ lines: [[Coordinate]]) -> [[Int]] {
            lines.map { [$0[0], $0[$0.count - 1]].map { Int((($0.latitude - 48) * 5000).rounded()) } }
        }
        let expected = [[-60, -5], [isFlagged ? 6 : 5, 60]]
        #expect(ends(try await visitor.frame(Query(viewport: view)).lines.map(\.coordinates)) == expected)
        #expect(ends(try await visitor.routes(in: view).map(\.coordinates)) == expected)
        // The hour is not taken for a stay at the zone's edge.
        #expect(try await visitor.timeline().days.flatMap(\.stays).isEmpty)
        #expect(try await store.timeline().days.flatMap(\.stays).count == 1)
    }

    @Test func aVisitorSeesTheSavedStyleAndMayChangeTheirOwn() async throws {
        let data = try await garden()
        try data.store.saveSettings([
            "layer 1 style": #"{"marks":"automatic","colourBy":"height","labelBy":"donor"}"#,
            "view named secret": "layer=trees",
        ])
        let visitor = try Visitor(of: data.scratch, layers: ["trees"], fields: Self.shown)
        let screen = visitor.step("", #"{"sheetChosen":{"sheet":"views"}}"#).text
        #expect(screen.contains(#""title":"Height""#) && !screen.contains(/secret|donor/))
        let restyled = visitor.step("", #"{"styleChanged":{"part":"sizeBy","value":"height"}}"#).text
        #expect(restyled.contains("sizeBy.trees=height") && !restyled.contains(/read-only|donor/))
    }

    @Test func locationHistoryIsLeftOutUnlessNamed() async throws {
        let data = try await garden()
        try await data.add("lat,lon\n1,1", as: "walk_visits.csv")
        #expect(try Visitor(of: data.scratch).store.readLayers().map(\.name) == ["trees", "donors", "beds"])
        let named = try Visitor(of: data.scratch, layers: ["WALK", "donors"], fields: ["donors:name"])
        #expect(try named.store.readLayers().map { $0.fields.map(\.name).dropFirst(2) } == [["name"], ["time"]])
        #expect(try named.object("/api/view?layer=walk")["fixes"] as? Int == 1)
    }

    @Test func aShownTimeFiltersWithoutTheHiddenOne() async throws {
        let data = try await garden()
        let visitor = try Visitor(of: data.scratch, layers: ["trees"], fields: ["planted"])
        // The hidden time of tree 5 is in September.
        #expect(try visitor.object("/api/view?from=2020-02-01")["count"] as? Int == 0)
        #expect(try visitor.object("/api/view?from=2020-01-09")["count"] as? Int == 4)
    }

    @Test func aNameThatShowsNothingIsRefused() async throws {
        let data = try await garden()
        await expectError(.unknownLayer, "trees") { _ = try Visitor(of: data.scratch, layers: ["tres"]) }
        await expectError(.unknownField, "height") { _ = try Visitor(of: data.scratch, fields: ["hieght"]) }
        await expectError(.invalidRequest, "Common_Name") {
            _ = try Visitor(of: data.scratch, layers: ["trees"], fields: ["name"])
        }
        await expectError(.invalidRequest, "--embed") { _ = try VisitorPolicy(sites: ["https://a.org; script-src *"]) }
        await expectError(.invalidRequest, "--time-limit") { _ = try VisitorPolicy(timeLimit: "nan") }
    }

    @Test func nothingWritesAndTheOwnersEditsShow() async throws {
        let data = try await garden()
        let visitor = try Visitor(of: data.scratch)
        let outside = try OutsideConnection(data.scratch.url)
        let version = try outside.run("PRAGMA data_version")
        let kept = visitor.router.allRoutes
        #expect(kept.filter { !$0.hasPrefix("GET ") } == ["POST /ui/step"])
        for route in Router(store: data.store, baseMap: nil).allRoutes where !kept.contains(route) {
            let words = route.split(separator: " ").map(String.init)
            #expect(
                [404, 405].contains(visitor.ask(words[1].replacing("{id}", with: "1-5"), method: words[0]).status),
                "\(route)")
        }
        for action in [
            #"{"deletePressed":{"id":"1-5"}}"#, #"{"unitsChosen":{"units":"metric"}}"#,
            #"{"roleChosen":{"role":"name"}}"#,
            #"{"fieldMadeNumeric":{"field":"donor"}}"#,
        ] {
            let screen = visitor.step("layer=trees", action).text
            #expect(screen.contains("read-only") && !screen.contains(data.scratch.folder.path), "\(action)")
        }
        await expectError(.storage, "read-only") {
            try await visitor.store.backUp(to: data.scratch.folder.appending(path: "copy"))
        }
        #expect(try outside.run("PRAGMA data_version") == version)

        try data.scratch.sql("DELETE FROM trees WHERE ambit_id > 10")
        #expect(try visitor.object("/api/view?layer=trees")["count"] as? Int == 10)
    }

    @Test func onlyNamedSitesMayFrameOrReadIt() async throws {
        let data = try await garden()
        let visitor = try Visitor(of: data.scratch, sites: ["https://Garden.example:443/"])
        #expect(
            visitor.ask("/").headers["Content-Security-Policy"]?.hasSuffix("frame-ancestors https://garden.example")
                == true)
        #expect(try Visitor(of: data.scratch).ask("/").headers["Content-Security-Policy"]?.hasSuffix("'none'") == true)
        for (origin, isNamed) in [
            ("https://garden.example", true), ("https://garden.example.org", false), ("null", false),
        ] {
            let reply = visitor.ask("/tiles/trees.json", headers: ["origin": origin, "sec-fetch-site": "cross-site"])
            #expect(reply.status == (isNamed ? 200 : 403))
            #expect(reply.headers["Access-Control-Allow-Origin"] == (isNamed ? origin : nil))
        }
        let proxied = visitor.ask(
            "/tiles/trees.json", headers: ["x-forwarded-proto": "https", "x-forwarded-for": "192.0.2.1"])
        #expect(proxied.text.contains("https://map.example.org/tiles/trees/{z}/{x}/{y}.mvt"))
    }

    /// Each query starts the next, so that all are running when the last finds that they have become slow.
    @Test func onlyAFewSlowQueriesRunAtOnce() throws {
        let policy = try VisitorPolicy(timeLimit: "8")
        var (running, stopped) = ([Cancellation?](), [Bool]())
        func ask() -> Response {
            policy.respond(to: Request("GET", "/api/view")) { request in
                running.append(request.cancellation)
                guard running.count == 10 else { return ask() }
                Thread.sleep(forTimeInterval: 2.05)
                stopped = running.map { $0?.isCancelled == true }
                throw CancellationError()
            }
        }
        #expect(ask().text.contains("8 slow queries"))
        #expect(stopped == Array(repeating: false, count: 8) + [true, true])
    }

    @Test func aCostlyQueryIsStopped() async throws {
        let data = try await Imported(
            (["lat,lon,a,b"] + (0..<3000).map { "1,1,\($0),\($0 * 7 % 3001)" }).joined(separator: "\n"))
        let costly = "/api/view?where=" + (0..<500).map { "a = \($0) AND b = \($0 + 1)" }.joined(separator: " OR ")
        let reply = try Visitor(of: data.scratch, timeLimit: "0.001").ask(costly)
        #expect(reply.status == 503 && reply.text.contains("limit of 0.001 s"))
        #expect(try Visitor(of: data.scratch).ask("/api/view?dots=10001").text.contains("limit is 10,000"))
    }
}
