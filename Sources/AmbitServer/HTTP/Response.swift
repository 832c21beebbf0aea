import AmbitFormats
import AmbitStore
import AmbitSupport
import Foundation

/// An HTTP response.
package struct Response: Sendable {
    package var status = 200
    package var headers: [String: String]
    package var body: [UInt8]
    /// A body that is sent as it is made, in place of `body`.
    var stream: (any ResponseStream)?
    /// What the body says, if it is an error.
    private(set) var problem: (kind: String, message: String)?

    package init(status: Int = 200, type: String, body: [UInt8]) {
        (self.status, headers, self.body) = (status, ["Content-Type": type], body)
    }

    init(status: Int = 200, json value: some JSONValue) {
        self.init(status: status, type: "application/json", body: value.json)
    }

    init(status: Int = 200, object: JSONObject) {
        self.init(status: status, type: "application/json", body: object.bytes)
    }

    /// A response of one long JSON object, which is written member by member.
    init(status: Int = 200, members: (inout JSONWriter) -> Void) {
        var json = JSONWriter()
        json.object(members)
        self.init(status: status, type: "application/json", body: json.bytes)
    }

    init(status: Int, error kind: String, _ message: String) {
        self.init(status: status, object: ["error": message, "kind": kind])
        problem = (kind, message)
    }

    /// A response that a client may keep, and must ask about before it uses it again. It has no body if the request says
    /// that the client has this one.
    init(type: String, body: [UInt8], revalidating request: Request) {
        var hash = StableHash()
        hash.add(body[...])
        let tag = "\"\(String(hash.value, radix: 16))\""
        // A proxy that compresses a reply puts `W/` before its tag.
        let isKnown = request.headers["if-none-match"].map { $0 == "*" || $0.contains(tag) } == true
        self.init(status: isKnown ? 304 : 200, type: type, body: isKnown ? [] : body)
        headers["ETag"] = tag
        headers["Cache-Control"] = "private, no-cache"
    }

    init(_ error: any Error) {
        switch error {
        case let error as AmbitError:
            self.init(
                status: error.isCallerError ? 400 : [.notFound: 404, .busy: 503][error.kind] ?? 500,
                error: error.kind.description,
                error.description)
        // This is nginx's status for a client that has closed the connection. It is no fault of the server's.
        case is CancellationError: self.init(status: 499, error: "cancelled", "The client closed the connection.")
        default: self.init(status: 500, error: "internal", "\(error)")
        }
    }
}
