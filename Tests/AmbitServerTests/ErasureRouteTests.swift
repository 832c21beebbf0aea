import Ambit
import AmbitServer
import Foundation
import Testing

@testable import TestSupport

@Suite struct ErasureRouteTests {
    @Test func aTrackersFixesAndMessagesGoAndAResendAddsNothing() throws {
        let post = try TrackerClient { $0.busyTimeout = 10 }
        let bodies = [
            #"{"_type":"location","lat":10.123456,"lon":20.654321,"tst":1700000000}"#,
            #"{"_type":"location","lat":10.123456,"lo"#, #"{"_type":"waypoint","desc":"Den","lat":10.5,"lon":20.5}"#,
            #"{"_type":"waypoint","desc":"Pier","lat":50.5,"lon":20.5}"#,
        ]
        for body in bodies { post.send("owntracks", body) }
        let reply = post.send("/api/erase?bbox=19,9,21,11&yes=true")
        #expect(
            String(decoding: reply.body, as: UTF8.self)
                == #"{"attachments":0,"corrections":0,"erased":true,"fixes":1,"messages":2,"places":0,"shapes":0,"trashed":0,"versions":0}"#
        )
        for body in bodies { #expect(post.send("owntracks", body).status == 200) }
        #expect(
            try post.store.editNow {
                try $0.append(
                    [Fix(at(10.123456, 20.654321), time: date("2023-11-14T22:13:20Z"), device: "OwnTracks")],
                    to: "tracks")
            } == 0)
        #expect(try post.rows("time").isEmpty && post.kept == [bodies[3]])
        #expect(try post.scratch.remains(of: ["Den"], [10.123456, 20.654321]).isEmpty)
    }

    @Test(arguments: [
        "yes=true", "where=&yes=1", "search=?&yes=1", "where=a=1&where=b=2", "trash=maybe", "bbx=1,2,3,4",
    ])
    func aSelectionThatMayBeAMistakeIsRefused(parameters: String) throws {
        let post = try TrackerClient()
        post.send("osmand?lat=1&lon=2")
        #expect(try post.send("/api/erase?\(parameters)").status == 400 && post.rows("time").count == 1)
    }

}
