import Ambit
import AmbitExplorer
import Foundation

@testable import AmbitServer

extension FuzzTarget {
    private static let unchanging = Result { try Store.sample() }
    private static let server = SampleServer()

    /// A filter is parsed, compiled and run, and the same text is searched for.
    static let filter = FuzzTarget(name: "filter") {
        lines(
            """
            price >= 2 AND "kind" IN ('k1', 'it''s') OR NOT (open = TRUE)
            name LIKE 'Caf_ %' AND name NOT ILIKE '%\\%1' AND price IS NOT NULL
            price NOT BETWEEN -1.5e3 AND 4 OR 3 < price OR price <> price
            time > TIMESTAMP('2023-11-14T22:13:20Z') AND seen < DATE('2024-01-01') OR time = '2023-11-14'
            name ILIKE 'café 3'
            """)
    } parse: { input in
        let (store, text) = (try unchanging.get(), String(decoding: input, as: UTF8.self))
        var query = Query(layers: ["shops"])
        (query.search, query.limit) = (text, 1)
        _ = try store.readFrame(query)
        (query.search, query.filter) = ("", try Filter(parsing: text))
        _ = try store.readFrame(query)
    }

    /// What phones post. Each app's route gets every input, and must acknowledge it.
    static let posts = FuzzTarget(name: "posts") {
        lines(
            """
            u=me&d=phone [{"_type":"location","lat":40.5,"lon":-77.25,"tst":1700000000,"vel":18,"acc":8,"alt":9,"tid":"a"}]
            layer=t {"locations":[{"type":"Feature","geometry":{"type":"Point","coordinates":[-77.25,40.5]},\
            "properties":{"timestamp":"2023-11-14T22:13:20Z","speed":5,"device_id":"o","horizontal_accuracy":4}}]}
            id=7&lat=40.5&lon=-77.25&timestamp=1700000000000&speed=10&hdop=2&altitude=-3&valid=false
            token=x id=my+ph%C3%B6ne&location=40.5%2C-77.25&timestamp=2023-11-14+22:13:20
            id=9 {"device_id":"9","location":{"timestamp":"2023-11-14T22:13:20.000Z","coords":{"latitude":40.5,"longitude":1}}}
            id=g {"lat":"40.5","lon":-77.25,"time":"2023-11-14T22:13:20.000Z","spd":"NaN","acc":0}
            """)
    } parse: { input in
        for app in ["owntracks", "overland", "traccar", "osmand", "gpslogger"] {
            let status = try server.send(Array("POST /api/track/\(app)?".utf8) + input)
            try require(status == 200, "\(app) gets 200, not \(status)")
        }
    }

    /// The API's parameters and bodies, and the page's steps. An input is a method, a target and a body.
    static let requests = FuzzTarget(name: "requests") {
        lines(
            """
            GET /api/view?bbox=-80,35,-70,45&zoom=5&measure=price&bins=view&sort=name:desc&limit=3&dots=9&category=kind
            GET /api/view?bbox=170,-90,-70,90&layer=walk&from=2023-11-14&to=2023-11-15T01:00Z&flagged=5&search=caf
            GET /api/rows?sort=price&limit=2&where=price>1&after=\(try firstPage().nextPage?.description ?? "")
            GET /api/nearest?lon=-77&lat=40&limit=3
            GET /api/clusters/c3.18.24?bbox=-80,35,-70,45&zoom=3
            GET /api/timeline?from=2023-11-14&to=2023-11-16T00:00:00Z&layer=walk
            GET /api/records/1-2
            GET /ogc/collections/shops/items?bbox=-80,35,0,-70,45,9&datetime=2023-11-14T22:13:20Z/..&limit=2&after=1
            GET /ogc/collections/walk/items?filter-lang=cql2-text&filter=S_INTERSECTS(geometry,BBOX(-80,35,-70,45))
            GET /tiles/shops/3/2/3.mvt?where=price>1&field=kind
            GET /tiles/walk/8/73/96.mvt
            GET /ui/export?format=kml&view=box=-80,35,-70,45
            POST /api/records {"layer":"shops","lon":2.35,"lat":48.86,"time":"2024-01-01","fields":{"price":2,"open":true}}
            PATCH /api/records/1-3 {"name":null,"lon":1,"lat":2,"fields":{"seen":1700000000,"kind":"x"}}
            POST /api/fixes {"layer":"walk","fixes":[{"lon":1,"lat":2,"time":1700000000,"accuracy":3,"speed":1,"device":"d"}]}
            POST /api/edits [{"op":"delete","id":"1-4"},{"op":"restore","id":"1-4"},\
            {"op":"add_field","layer":"shops","name":"n","type":"time"}]
            POST /api/undo
            """) + (try steps())
    } parse: { input in
        let status = try server.send(input)
        try require(status < 500, "a request gets no \(status)")
    }

    private static func firstPage() throws -> Page<Record> {
        var query = Query(layers: ["shops"])
        (query.sort, query.limit) = (Sort("price"), 2)
        return try unchanging.get().readPage(query, after: nil)
    }

    private static func steps() throws -> [[UInt8]] {
        let (size, here) = (ExplorerState().size, Coordinate(latitude: 40, longitude: -77))
        let links = [
            "at=40,-77,9&layer=shops&measure=price&min=1&max=9&record=1-2&sort=price&category=k1",
            "at=40,-77,9&layer=walk&from=2023-11-14&to=2023-11-15",
        ]
        let record = try firstPage().rows[0].id
        let actions: [ExplorerAction] = [
            .opened(link: links[0], size: size, timeZone: "Asia/Tokyo"), .showAllPressed, .listScrolled(row: 20),
            .cameraMoved(to: Viewport(center: here, zoom: 12, width: 300, height: 200), size: size),
            .clusterPressed(id: "c3.18.24", at: here), .mapPressed(at: here), .pinDropped(at: here),
            .rangeChanged(low: 1, high: 5), .daysChanged(first: "2023-11-14", last: "2023-11-15"),
            .searchTyped(text: "caf"), .recordVisited(id: record), .recordDragged(id: record, to: here),
            .segmentPressed(start: 1_700_000_000, end: 1_700_003_000),
            .segmentNarrowed(from: 1_700_000_000, through: 1_700_001_000), .editPressed(id: record),
            .savePressed(values: ["name": "A", "price": "2,5", "seen": "2024-03-09 14:05"]),
        ]
        let explorer = Explorer(store: try unchanging.get())
        let states = try zip(links, [actions[14], actions[12]]).map {
            try explorer.step(ExplorerState(link: $0, size: size, timeZone: "UTC"), $1).state
        }
        return try states.flatMap { state in
            try actions.map {
                Array(#"POST /ui/step {"state":\#(try Route.encode(state)),"action":\#(try Route.encode($0))}"#.utf8)
            }
        }
    }
}
