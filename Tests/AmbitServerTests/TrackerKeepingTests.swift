import Ambit
import AmbitServer
import Foundation
import Testing

@testable import TestSupport

private func fix(_ second: Int, _ extra: String = "") -> String {
    feature("3,4", #""timestamp":\#(1_700_000_000 + second)\#(extra)"#)
}

private func encrypted(_ data: String) -> String { #"{"_type":"encrypted","data":"\#(data)"}"# }

@Suite struct TrackerKeepingTests {
    @Test(arguments: [
        ("overland", #"{"locations":[{"type":"Fea"#), ("overland", "<html>, a page"), ("overland", #"{"other":[{}]}"#),
        ("owntracks", encrypted("c2VjcmV0")), ("owntracks", "c2Vj, cmV0"), ("owntracks", #"{"_type":"location","la"#),
        ("owntracks", #"{"_type":"waypoint","desc":"Shed","lat":1,"lon":2}"#), ("traccar", "id=1&lat=40.5&lo"),
        ("traccar", #"{"device_id":"9","location":{"coords":{"lat"#), ("gpslogger", "lat=1&lon=2&time=soon"),
    ])
    func whatGivesNoRecordIsKeptOnceAsItWasSent(app: String, body: String) async throws {
        let post = try TrackerClient()
        for _ in 1...2 { #expect(post.send(app, body).status == 200) }
        let messages = try await post.store.trackerMessages()
        let message = try #require(messages.latest.first)
        #expect(messages.count == 1 && messages.size == body.utf8.count && message.excerpt == body)
        #expect(try await post.store.trackerMessageBody(message.id) == Data(body.utf8))
    }

    @Test func noSecretAndNoHeartbeatIsKept() throws {
        let post = try TrackerClient()
        post.send("osmand?token=hush&id=p&lat=95&lon=1")
        post.send("owntracks", #"{"_type":"dump","configuration":{"password":"hush"}}"#)
        post.send("traccar", "id=p&timestamp=5&batt=50")
        #expect(try post.kept == ["id=p&lat=95&lon=1"] && post.rejections.count == 3)
    }

    @Test func aBatchCutAtAnyByteHasEachFixStoredOrKept() throws {
        let entries = [fix(0, #","wifi":"a \"}]\\""#), fix(1, #","motion":["{"]"#)]
        let start = #"{"trip":{"locations":[{}]}, "locations" : [ "#
        let body = Array((start + entries.joined(separator: " ,\n") + "]}").utf8)
        let ends = [start + entries[0], start + entries[0] + " ,\n" + entries[1]].map(\.utf8.count)
        for length in 1...body.count {
            var batches: [TrackerBatch] = []
            let message = Tracker.Message { Array(body.prefix(length).dropFirst($0).prefix(7)) }
            try Tracker.overland.read(message) { batches.append($0) }
            #expect(batches.flatMap(\.entries).count == ends.count { $0 <= length }, "\(length)")
            #expect(batches.flatMap(\.unread).count == (length == body.count ? 0 : 1), "\(length)")
        }
    }

    @Test func aMalformedEntrySpoilsNoOther() throws {
        let post = try TrackerClient()
        post.send("overland", overland(fix(0), #"{"type" 1}"#, fix(1)))
        post.send("traccar", #"{"location":[{"timestamp":9,"coords":{"latitude":1,"longitude":2}}],"device_id":"z"}"#)
        #expect(try post.rows("time device") == ["1700000000 -", "1700000001 -", "9 z"])
        #expect(try post.kept == [#"{"locations":[{"type" 1},]}"#])
    }

    @Test(arguments: [false, true])
    func pastTheLimitAMessageIsRefusedButFixesAreStillStored(isHeld: Bool) async throws {
        let post = try TrackerClient()
        // A message that is said to fill all but 50 bytes of the 64 MB.
        try post.scratch.sql("INSERT INTO ambit_messages VALUES (NULL, 0, '', '', '', 0, (64 << 20) - 50, x'00')")
        let other = try OutsideConnection(post.scratch.url)
        if isHeld { try other.run("BEGIN IMMEDIATE") }
        #expect(post.send("owntracks", encrypted("one")).status == 200)
        let mixed = #"[\#(encrypted("two")),{"_type":"location","lat":1,"lon":2,"tst":3}]"#
        #expect(post.send("owntracks", mixed).status == 503)
        if isHeld { try other.run("ROLLBACK") }
        let patient = try post.scratch.open()
        #expect(try await patient.erase(Erasure(messages: true)).messages == 2)
        #expect(try post.rows("time") == ["3"])
        #expect(post.send("owntracks", mixed).status == 200)
        try await patient.erase(Erasure())
        #expect(try post.kept == [encrypted("two")] && post.rows("time") == ["3"])
    }

    @Test func aQueuedPostCountsOnceThoughACrashLeavesItsFile() throws {
        let scratch = try Scratch()
        _ = try scratch.open()
        let other = try OutsideConnection(scratch.url)
        try other.run("BEGIN IMMEDIATE")
        var batch = TrackerBatch(layer: "walk", received: Date(timeIntervalSince1970: 77))
        batch.entries = [TrackerBatch.Entry(Fix(at(1.000000001, 2)), utcOffset: nil, isDoubted: false)]
        batch.rejections.add("a heartbeat")
        #expect(try scratch.open { $0.busyTimeout = 0 }.record(batch))
        let (queue, copy) = (scratch.folder.appending(path: "test.ambit-queue"), scratch.folder.appending(path: "copy"))
        try FileManager.default.copyItem(at: queue, to: copy)
        try other.run("ROLLBACK")
        try scratch.open().eraseNow(Erasure())

        try FileManager.default.moveItem(at: copy, to: queue)
        try Data("{".utf8).write(to: queue.appending(path: "9_0_0_damaged.json"))
        let store = try scratch.open()
        try store.eraseNow(Erasure())
        #expect(try scratch.sql("SELECT latitude, time FROM walk") == ["1.000000001|77"])
        #expect(try store.read { try [$0.rejections().count, $0.trackerMessages(limit: 0).count] } == [1, 1])
        #expect(!FileManager.default.fileExists(atPath: queue.path))
    }

    @Test(arguments: [[0, 1, 0], [1, 0, 1]])
    func anOverlandVisitIsOnePlaceAndAStayOnOneClock(order: [Int]) async throws {
        let post = try TrackerClient()
        let arrival = #""action":"visit","device_id":"o","arrival_date":"2024-03-09T20:00:00-0300""#
        let reports = [
            feature("2.3,48.8", arrival + #","departure_date":null,"timestamp":"2024-03-09T23:05:00Z""#),
            feature("2.31,48.81", arrival + #","departure_date":"2024-03-10T01:00:00Z""#),
        ]
        for index in order { post.send("overland", overland(reports[index])) }
        #expect(
            try post.rows("latitude time end_time device", in: "tracks_visits") == [
                "48.81 1710025200 2024-03-09T22:00:00-03:00 o"
            ])
        let days = try await post.store.timeline().days
        #expect(days.map(\.date.description) == ["2024-03-09"])
        #expect(
            days.flatMap(\.stays).flatMap { [$0.start.iso, $0.end.iso] } == [
                "2024-03-09T20:00:00-03:00", "2024-03-09T22:00:00-03:00",
            ])

        let id = try #require(try await post.store.rows(in: "tracks_visits").first?.id)
        try await post.store.edit { try $0.delete(id) }
        post.send("overland", overland(reports[1]))
        #expect(try post.rows("time", in: "tracks_visits").isEmpty && post.rejections.count == 0)
    }
}
