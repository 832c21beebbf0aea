import AmbitFormats
import AmbitStore
import Foundation

extension Route {
    /// The routes that show the trackers' messages which gave no record.
    static func messages(in store: Store) -> [Route] {
        [
            Route("GET", "/api/messages") { request, _ in
                let parameters = try ViewParameters(request.parameters, prefix: "", taking: ["limit"])
                let limit = try parameters.query().limit
                return Response(json: try store.read { try $0.trackerMessages(limit: limit) })
            },
            Route("GET", "/api/messages/{id}") { _, id in
                // Anyone with the tracker token wrote these bytes, so a browser must never render them.
                var response = Response(type: "application/octet-stream", body: try store.readTrackerMessage(id))
                response.headers["Content-Disposition"] = "attachment"
                return response
            },
        ]
    }
}

extension Store {
    /// The body of the message that a user has named.
    package func readTrackerMessage(_ id: String) throws -> [UInt8] {
        guard let number = Int(id), let body = try read({ try $0.trackerMessageBody(number) }) else {
            throw AmbitError(.notFound, about: id, "There is no kept message \(id.quoted).")
        }
        return Array(body)
    }
}

extension TrackerMessages: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("count", count)
            json.member("bytes", size)
            json.member("limit_bytes", sizeLimit)
            json.objects("messages", latest) { json, message in
                json.member("id", message.id)
                json.member("received", message.received)
                json.member("tracker", message.tracker)
                json.member("layer", message.layer)
                json.member("reason", message.reason)
                json.member("bytes", message.size)
                json.member("excerpt", message.excerpt)
            }
        }
    }
}
