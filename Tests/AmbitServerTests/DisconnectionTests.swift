import Ambit
import AmbitServer
import AmbitSupport
import Foundation
import Testing

@testable import TestSupport

@Suite(.timeLimit(.minutes(5))) struct DisconnectionTests {
    /// Sends a request to a real server and closes the socket. It returns the status that the router then gives.
    ///
    /// The request is held until the server can see that its client has gone, so nothing depends on timing.
    private func status(abandoning target: String, body: String = "", in store: Store) async throws -> Int? {
        let (router, listener) = (Router(store: store, baseMap: nil), try Listener(host: "127.0.0.1", port: 0))
        let (wasCancelledOnArrival, status) = (Locked<Bool?>(nil), Locked<Int?>(nil))
        let server = try HTTPServer(on: listener) { request in
            // A cancellation polls its socket at most once a millisecond.
            Thread.sleep(forTimeInterval: 0.002)
            wasCancelledOnArrival.withLock { $0 = request.cancellation?.isCancelled }
            for _ in 0..<60_000 where request.cancellation?.isCancelled == false {
                Thread.sleep(forTimeInterval: 0.001)
            }
            let response = router.respond(to: request)
            status.withLock { $0 = response.status }
            return response
        }
        defer { server.stop() }
        let client = try connection(to: listener.port)
        try client.write(
            contentsOf: Data(
                "\(target) HTTP/1.1\r\nHost: localhost\r\nContent-Length: \(body.utf8.count)\r\n\r\n\(body)".utf8))
        #expect(await eventually { wasCancelledOnArrival.value != nil })
        #expect(wasCancelledOnArrival.value == false)
        // Closing alone would not do, if a process that another test is starting has inherited the socket.
        shutdown(client.fileDescriptor, Int32(SHUT_RDWR))
        #expect(await eventually { status.value != nil })
        return status.value
    }

    private func connection(to port: Int) throws -> FileHandle {
        var found: UnsafeMutablePointer<addrinfo>?
        try #require(getaddrinfo("127.0.0.1", String(port), nil, &found) == 0)
        defer { freeaddrinfo(found) }
        let choices = sequence(first: try #require(found).pointee) { $0.ai_next?.pointee }
        let tcp = choices.first { $0.ai_protocol == Int32(IPPROTO_TCP) }
        let address = try #require(tcp)
        let descriptor = socket(address.ai_family, address.ai_socktype, 0)
        try #require(connect(descriptor, address.ai_addr, address.ai_addrlen) == 0)
        return FileHandle(fileDescriptor: descriptor, closeOnDealloc: true)
    }

    @Test(arguments: [
        ("GET /api/view?where=v%3E1", ""), ("GET /api/rows?search=a", ""), ("GET /api/timeline", ""),
        ("POST /ui/step", #"{"action":{"searchTyped":{"text":"a"}}}"#),
    ])
    func aReadIsCancelledAndIsNoServerFault(target: String, body: String) async throws {
        let data = try await Imported("lat,lon,v\n1,1,2")
        #expect(try await status(abandoning: target, body: body, in: data.store) == 499)
    }

    @Test(arguments: [
        ("POST /api/records", #"{"layer":"pins","lon":2,"lat":48}"#, 201, 2),
        ("GET /api/track/osmand?id=a&lat=40&lon=2&timestamp=1700000000", "", 200, 2),
        // The deletion is done, and only the screen that follows it is cancelled.
        ("POST /ui/step", #"{"action":{"deletePressed":{"id":"1-1"}}}"#, 499, 0),
    ])
    func aWriteIsCarriedOut(target: String, body: String, expected: Int, records: Int) async throws {
        let data = try await Imported("lat,lon\n1,1")
        #expect(try await status(abandoning: target, body: body, in: data.store) == expected)
        #expect(try data.store.readLayers().map(\.count).reduce(0, +) == records)
    }
}
