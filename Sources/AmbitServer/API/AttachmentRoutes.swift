import AmbitStore
import Foundation

extension Route {
    /// The routes that list, send, add, remove and restore attachments. Each change is one step to undo.
    static func attachments(in store: Store) -> [Route] {
        @Sendable func number(_ id: String) throws -> Int {
            guard let number = Int(id) else { throw AmbitError.noAttachment(id) }
            return number
        }
        return [
            Route("GET", "/api/records/{id}/attachments") { _, id in
                Response(object: [
                    "attachments": try store.read { try $0.attachments(of: RecordID(named: id)) }.map(\.json)
                ])
            },
            Route("POST", "/api/records/{id}/attachments", bodyLimit: RecordAttachment.sizeLimit) { request, id in
                _ = try ViewParameters(request.parameters, prefix: "", taking: ["name"])
                guard let name = request.parameters.last(where: { $0.name == "name" })?.value else {
                    throw AmbitError(.invalidRequest, about: "name", "The address lacks the file's \"name\".")
                }
                let type = request.headers["content-type"]?.prefix { $0 != ";" }.trimmingCharacters(in: .whitespaces)
                let added = try store.editNow {
                    try $0.attach(
                        Data(request.body), named: name, mediaType: type ?? unknownType, to: RecordID(named: id))
                }
                return Response(status: 201, object: added.json)
            },
            Route("GET", "/api/attachments/{id}") { _, id in
                let (attachment, data) = try store.read { try $0.contents(ofAttachment: number(id)) }
                return Response(download: data, of: attachment)
            },
            Route("DELETE", "/api/attachments/{id}") { _, id in
                Response(object: try store.editNow { try $0.removeAttachment(number(id)) }.json)
            },
            Route("POST", "/api/attachments/{id}/restore") { _, id in
                Response(object: try store.editNow { try $0.restoreAttachment(number(id)) }.json)
            },
        ]
    }
}

private let unknownType = "application/octet-stream"

extension Response {
    /// The types that an `img` element may show. None can hold a script, as SVG can.
    private static let pictureTypes = Set(["jpeg", "png", "gif", "webp", "avif", "heic"].map { "image/" + $0 })

    /// A browser saves this, and never runs it as a page, a script or a style sheet. Any program may have written the
    /// name and the type into the store, so neither goes into a header as it is.
    fileprivate init(download data: Data, of attachment: RecordAttachment) {
        self.init(type: Self.pictureTypes.first { $0 == attachment.mediaType } ?? unknownType, body: Array(data))
        let plain = CharacterSet(charactersIn: "a"..."z").union(CharacterSet(charactersIn: "A"..."Z"))
            .union(CharacterSet(charactersIn: "0123456789.-_"))
        let name = String(attachment.name.unicodeScalars.prefix(255)).addingPercentEncoding(
            withAllowedCharacters: plain)
        headers["Content-Disposition"] = "attachment; filename*=UTF-8''\(name ?? "")"
        headers["Content-Security-Policy"] = "sandbox; default-src 'none'; frame-ancestors 'none'"
    }
}

extension RecordAttachment {
    fileprivate var json: JSONObject {
        ["id": id, "record": record, "name": name, "type": mediaType, "bytes": size, "added": date]
    }
}
