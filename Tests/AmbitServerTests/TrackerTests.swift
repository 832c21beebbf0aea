import Ambit
import Foundation
import Testing

@testable import AmbitServer
@testable import TestSupport

private let place = "lat=40.5&lon=-77.25"
private let location = #""_type":"location","lat":40.5,"lon":-77.25,"tst":1700000000"#

@Suite struct TrackerTests {
    @Test(arguments: [
        (
            "owntracks", #"{\#(location),"vel":18,"acc":8,"alt":90,"topic":"owntracks/Me/Phone"}"#,
            "me/phone 5.0 8.0 90.0"
        ),
        ("owntracks?u=me&d=tablet", #"[{\#(location),"vel":-1,"tid":"ab"}]"#, "me/tablet - - -"),
        ("owntracks", "\u{FEFF}{\(location),\"tid\":\"ab\"}\r\n", "ab - - -"),
        (
            "overland",
            overland(feature("-77.25,40.5", #""timestamp":"2023-11-14T22:13:20Z","speed":5,"device_id":"o""#)),
            "o 5.0 - -"
        ),
        ("traccar?id=7&\(place)&timestamp=1700000000&speed=10&hdop=2", "", "7 5.144 - -"),
        ("traccar?token=x", "id=my+ph%C3%B6ne&location=40.5%2C-77.25&timestamp=2023-11-14+22:13:20", "my phöne - - -"),
        (
            "traccar",
            #"{"device_id":"9","location":{"timestamp":"2023-11-14T22:13:20.000Z","coords":{"latitude":40.5,"longitude":-77.25,"speed":10,"accuracy":4}}}"#,
            "9 10.0 4.0 -"
        ),
        ("osmand?\(place)&timestamp=1700000000000&speed=10&hdop=6&altitude=-3", "", "OsmAnd 10.0 6.0 -3.0"),
        ("gpslogger?\(place)&timestamp=1700000000&spd=5.0E-1&acc=0.0&alt=0.0&aid=a1&desc=&", "", "a1 0.5 - -"),
        ("gpslogger?id=g", #"{"lat":"40.5","lon":-77.25,"time":"2023-11-14T22:13:20.000Z","spd":"NaN"}"#, "g - - -"),
    ])
    func eachAppIsReadInItsOwnUnitsAndAResendAddsNothing(target: String, body: String, expected: String) throws {
        let post = try TrackerClient()
        for _ in 1...2 { #expect(post.send(target, body).status == 200) }
        #expect(try post.rows("device speed accuracy altitude") == [expected])
        #expect(try post.rows("latitude longitude time ambit_recording ambit_flag") == ["40.5 -77.25 1700000000 - -"])
        #expect(try post.rejections.count == 0 && !post.store.canUndo)
    }

    @Test(arguments: [
        ("owntracks", "", "no position"),
        ("owntracks", #"{"_type":"transition","lat":40.5,"lon":1}"#, "\"transition\""),
        ("owntracks", #"{"_type":"40.5"}"#, "unknown type"), ("owntracks", #"{"lat":40.5 "lon""#, "not JSON"),
        ("owntracks", String(repeating: "[", count: 5000), "not JSON"), ("overland", "[]", "not JSON"),
        ("overland", "{}", "no position"), ("traccar?id=1&batt=50", "", "no position"),
        ("traccar", #"{"location":{"event":"heartbeat"}}"#, "no position"),
        ("osmand?lat={0}&lon={1}", "", "no position"),
        ("osmand?lat=140.5&lon=1", "", "out of range"), ("osmand?lat=inf&lon=nan", "", "no position"),
        ("osmand?\(place)&timestamp=1e300", "", "time"), ("gpslogger?\(place)&time=9999-12-31T23:00-05:00", "", "time"),
    ])
    func whatCanNeverBeStoredIsAcknowledgedAndCounted(target: String, body: String, reason: String) async throws {
        let post = try TrackerClient()
        #expect(post.send(target, body).status == 200)
        let (count, last) = try (post.rejections.count, post.rejections.lastReason ?? "")
        #expect(count == 1 && last.contains(reason) && !last.contains("40.5"), "\(last)")
        #expect(try await post.store.layers().isEmpty)
    }

    @Test func aBadEntryDoesNotLoseItsBatch() throws {
        let post = try TrackerClient()
        let time = #""timestamp":"2024-03-09T14:05:00-0500""#
        let batch = overland(
            feature("1,1", time), feature("1,95", time), "null", feature("2,2", #""timestamp":"soon""#),
            #"{"properties":{"action":"paused_location_updates"}}"#, feature("3,3", time))
        post.send("overland", batch)
        post.send("overland", String(overland(feature("4,4", time), feature("5,5", time)).dropLast(20)))
        #expect(try post.rows("latitude ambit_utc_offset") == ["1.0 -18000", "3.0 -18000", "4.0 -18000"])
        #expect(try post.rejections.count == 5)
    }

    @Test func doubtfulFixesAreStoredAndTheAppsOwnDoubtsAreMarked() throws {
        let post = try TrackerClient()
        for query in [
            "lat=0&lon=0&timestamp=0", "\(place)&timestamp=9000-01-01&accuracy=9000",
            "\(place)&timestamp=1&valid=false",
            "\(place)&timestamp=2&mock=true", "\(place)&timestamp=3&mock=false&valid=true&speed=1e308",
        ] {
            post.send("traccar?\(query)")
        }
        post.send("overland", overland(feature("1,1", #""timestamp":"1970-01-01T00:00:04Z","horizontal_accuracy":-1"#)))
        #expect(try post.rows("time ambit_flag") == ["0 -", "221845392000 -", "1 1", "2 1", "3 -", "4 1"])
    }

    @Test func anOffsetSurvivesEvenIfItsPlusBecameASpace() throws {
        let post = try TrackerClient()
        post.send("gpslogger?\(place)&timestamp=1700000000&timeoffset=2023-11-15T03:43:20.250 05:30")
        #expect(try post.rows("time ambit_utc_offset") == ["1700000000.25 19800"])
    }

    @Test func anUntimedMessageIsAResendOnlyIfItRepeatsItsDevicesLatest() throws {
        let post = try TrackerClient()
        let start = Date(timeIntervalSince1970: 1_700_000_000)
        let messages = [(0, "a", 1), (5, "b", 1), (30, "a", 1), (60, "a", 2), (90, "a", 1), (4000, "a", 1)]
        for (seconds, device, latitude) in messages {
            let body = Array("id=\(device)&lat=\(latitude)&lon=1".utf8)
            let message = Tracker.Message(received: start + Double(seconds)) { Array(body.dropFirst($0)) }
            try Tracker.traccar.read(message) { _ = try post.store.record($0) }
        }
        #expect(try post.rows("time-1700000000 device") == ["0 a", "5 b", "60 a", "90 a", "4000 a"])
    }

    @Test(arguments: [
        ("owntracks", #"{\#(location),"topic":"owntracks/me/Phone"}"#),
        (
            "overland",
            overland(feature("-77.1234567,40.5", #""timestamp":"2024-03-09T14:05:00.123-0500","device_id":"7""#))
        ),
        ("overland", overland(feature("-77.25,40.5", #""timestamp":"2024-03-09T14:05:00Z","device_id":"""#))),
    ])
    func aPostedFixCountsOnceWithTheAppsExportAndStaysDeleted(app: String, body: String) async throws {
        let post = try TrackerClient()
        var options = ImportOptions()
        options.layer = "tracks"
        let export = try post.scratch.file("export.json", body)
        post.send(app, body)
        #expect(try await post.store.importSources([export], options: options).unchanged == 1)

        let id = try #require(try await post.store.rows(in: "tracks").first?.id)
        try await post.store.edit { try $0.delete(id) }
        post.send(app, body)
        #expect(try await post.store.importSources([export], options: options).skipped == 1)
        #expect(try post.rows("time").isEmpty)
        #expect(try await post.store.undo() && post.rows("time").count == 1)
    }

    @Test func aLayersNameNeverLosesAFix() async throws {
        let post = try TrackerClient()
        try await post.store.edit { try $0.addPlace(at: nil, to: "Tracks") }
        try post.scratch.sql("CREATE TABLE notes (text); CREATE TABLE ambit (text)")
        for layer in ["", "", "walks", "notes", "ambit_log", "ambit"] {
            #expect(post.send("osmand?\(place)&timestamp=5&layer=\(layer)").status == 200)
        }
        let tracks = try await post.store.layers().filter { $0.kind == .track && $0.count == 1 }.map(\.name)
        #expect(tracks == ["tracks_track", "walks", "notes_track", "layer_ambit_log", "layer_ambit_track"])
    }

    @Test func aFailingStoreAsksForTheMessageAgain() throws {
        let post = try TrackerClient()
        post.send("osmand?\(place)&timestamp=1")
        try post.scratch.sql("CREATE TRIGGER fail BEFORE INSERT ON tracks BEGIN SELECT RAISE(ABORT, 'no'); END")
        let response = post.send("osmand?\(place)&timestamp=2")
        #expect(response.status == 503 && !String(decoding: response.body, as: UTF8.self).contains(".ambit"))
        try post.scratch.sql("DROP TRIGGER fail")
        #expect(post.send("osmand?\(place)&timestamp=2").status == 200)
        #expect(try post.rows("time") == ["1", "2"])
    }

    @Test(arguments: [
        ["origin": "https://example.org"], ["sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate"],
        ["sec-fetch-site": "same-origin"], ["referer": "https://example.org/"], ["accept": "image/webp,*/*"],
        ["host": "example.org"],
    ])
    func aPageCannotAddAFixWithAGet(headers: [String: String]) async throws {
        let post = try TrackerClient()
        #expect(post.send("osmand?\(place)", method: "GET", headers: headers).status == 403)
        #expect(post.send("osmand?\(place)", method: "HEAD").status == 200)
        #expect(try await post.store.layers().isEmpty)
    }

    @Test func theTrackerTokenOpensNoOtherRoute() throws {
        var post = try TrackerClient()
        post.access = Access(token: "owner", trackerToken: "phone")
        let routes =
            Router(store: post.store, baseMap: nil).allRoutes.filter { $0.contains(" /api/") } + [
                "GET /ui/trackers", "POST /ui/step",
            ]
        for route in routes.map({ $0.split(separator: " ") }) {
            let status = post.send("\(route[1])?token=phone", method: String(route[0])).status
            #expect(status == (route[1].hasPrefix("/api/track/") ? 200 : 401), "\(route)")
        }
    }

    @Test func aServerWithNoTokenRefusesAProxy() throws {
        let post = try TrackerClient()
        #expect(post.send("/api/view", method: "GET", headers: ["x-forwarded-for": "192.0.2.1"]).status == 403)
    }

    @Test func ownTracksForIOSIsNeverGivenAStatusOnWhichItDeletes() throws {
        var post = try TrackerClient()
        post.access = Access(token: "owner", trackerToken: "phone")
        let phone = ["user-agent": "OwnTracks/18.0.1 CFNetwork/1568.200.51 Darwin/24.1.0"]
        for target in ["owntracks?token=typo", "owntrack?token=phone"] {
            #expect(post.send(target, "{\(location)}", headers: phone).status == 503)
            #expect(post.send(target, "{\(location)}").status == 401)
        }
        #expect(try post.store.readLayers().isEmpty)
        #expect(post.send("owntracks?token=phone", "{\(location)}", headers: phone).status == 200)
    }

    @Test func theTrackerTokenAloneOpensNothingToAProxy() throws {
        var post = try TrackerClient()
        post.access = Access(trackerToken: "phone")
        #expect(post.send("osmand").status == 401 && post.send("osmand?token=phone").status == 200)
        for headers in [["host": "map.example.org"], ["x-forwarded-for": "192.0.2.1"]] {
            for target in ["/api/view", "osmand?token=phone"] {
                #expect(post.send(target, method: "GET", headers: headers).status == 403)
            }
        }
    }

    @Test(
        arguments: [
            (false, "phone", "http://localhost:1", "http://localhost:1", "--host 0.0.0.0"),
            (false, "phone", "https://map.example.org", "https://map.example.org", nil),
            (true, "phone", "http://[::1]:1", "http://192.0.2.7:8745", nil),
            (true, nil, "http://127.0.0.1:1", "http://192.0.2.7:8745", "--tracker-token"),
        ] as [(Bool, String?, String, String, String?)])
    func theSetUpGivesAnAddressThatAPhoneCanReach(
        isOnNetwork: Bool, trackerToken: String?, origin: String, base: String, advice: String?
    ) throws {
        struct Setup: Decodable {
            struct App: Decodable { let url: String }
            let apps: [App]
            let problem: String?
        }
        var post = try TrackerClient()
        post.access = Access(
            token: "owner", trackerToken: trackerToken, network: isOnNetwork ? ("192.0.2.7", 8745) : nil)
        let body = post.send("/ui/trackers?token=owner&origin=\(origin)", method: "GET").body
        let setup = try JSONDecoder().decode(Setup.self, from: Data(body))
        #expect(setup.apps.count == 5 && setup.apps.allSatisfy { $0.url.hasPrefix("\(base)/api/track/") })
        #expect(advice.map { setup.problem?.contains($0) == true } ?? (setup.problem == nil))
        #expect(!String(decoding: body, as: UTF8.self).contains("owner"))
    }

    @Test func aServerOnEveryAddressNamesOneOrSaysThatItHasNone() throws {
        var post = try TrackerClient()
        post.access = Access(token: "owner", trackerToken: "phone", network: ("0.0.0.0", 8745))
        let text = String(decoding: post.send("/ui/trackers?token=owner", method: "GET").body, as: UTF8.self)
        #expect(text.contains(#/\/(?!127\.|0\.)\d+\.\d+\.\d+\.\d+:8745/#) != text.contains("no network address"))
    }

    @Test func aPhoneIsSentToWiFiBeforeABridge() {
        let interfaces = [("docker0", "172.17.0.1"), ("eth0", "169.254.3.4"), ("wlan0", "192.168.1.5")]
        #expect(NetworkInterface.likeliest(among: interfaces.map(NetworkInterface.init))?.name == "wlan0")
    }
}
