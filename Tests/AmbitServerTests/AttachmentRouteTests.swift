import Ambit
import Foundation
import Testing

@testable import AmbitServer
@testable import TestSupport

@Suite struct AttachmentRouteTests {
    private let client: TrackerClient
    private let path = "/api/records/1-1/attachments"

    init() throws {
        client = try TrackerClient { $0.busyTimeout = 10 }
        client.send("/api/records", #"{"layer":"pins","lon":1,"lat":2}"#)
    }

    private func get(_ path: String) -> Response { client.send(path, method: "GET") }

    @Test func anAttachmentIsAddedListedReadRemovedAndRestored() {
        let added = client.send(path + "?name=oak.png", "pixels", headers: ["content-type": "image/png; x=1"])
        #expect(added.status == 201)
        #expect(added.text.hasSuffix(#""bytes":6,"id":1,"name":"oak.png","record":"1-1","type":"image/png"}"#))
        #expect(get(path).text == #"{"attachments":[\#(added.text)]}"#)
        #expect(
            get("/api/attachments/1").text == "pixels"
                && get("/api/attachments/1").headers["Content-Type"] == "image/png")

        #expect(client.send("/api/attachments/1", method: "DELETE").text == added.text)
        #expect(get("/api/attachments/1").status == 404 && get(path).text == #"{"attachments":[]}"#)
        #expect(client.send("/api/attachments/1/restore").text == added.text)
        client.send("/api/records/1-1", method: "DELETE")
        #expect([get("/api/attachments/1"), get(path)].map(\.status) == [404, 404])
        client.send("/api/undo")
        #expect(get("/api/attachments/1").text == "pixels")
    }

    @Test(arguments: ["text/html", "image/svg+xml", "text/javascript", "application/pdf"])
    func aBrowserNeverRunsOne(type: String) throws {
        client.send(path + "?name=a", "<script></script>", headers: ["content-type": type])
        try client.scratch.sql("UPDATE ambit_attachments SET name = 'é\";' || char(13, 10) || '.html'")
        let headers = get("/api/attachments/1").headers
        #expect(headers["Content-Type"] == "application/octet-stream" && headers["X-Content-Type-Options"] == "nosniff")
        #expect(headers["Content-Disposition"] == "attachment; filename*=UTF-8''%C3%A9%22%3B%0D%0A.html")
        #expect(headers["Content-Security-Policy"]?.hasPrefix("sandbox;") == true)
    }

    @Test func wrongCallsAreRefused() {
        #expect(["", "?name=a/b", "?name=a&nmae=b"].map { client.send(path + $0, "x").status } == [400, 400, 400])
        #expect(
            [client.send("/api/records/1-2/attachments?name=a"), get("/api/attachments/x")].map(\.status) == [404, 404])
    }

    @Test func onlyAnAttachmentMayBeLargerThanOtherBodies() {
        let router = Router(store: client.store, baseMap: nil)
        func reply(to path: String, megabytes: Int) -> Response {
            let headers = ["host": "localhost", "content-length": String(megabytes << 20)]
            let request = Request("POST", path, parameters: [("name", "a")], headers: headers)
            return router.respond(to: IncomingRequest(request, handling: router.bodyHandling(for: request)).request)
        }
        #expect([reply(to: path, megabytes: 50), reply(to: "/api/records", megabytes: 9)].map(\.status) == [201, 413])
        #expect(reply(to: path, megabytes: 51).text.contains("at most 50 MB"))
    }
}
