import AmbitExplorer
import AmbitFormats
import AmbitStore
import Foundation

extension Route {
    static let uploadPath = "/ui/upload"

    /// The page's routes for long work: importing, refreshing, editing in bulk and exporting. None takes the path of a file.
    static func transfers(of explorer: Explorer, in store: Store) -> [Route] {
        let previews = OpenPreviews()
        /// With `preview` among the values, a line of the reply shows one, and `/ui/previews/{id}` takes the answer.
        @Sendable func importing(_ origin: Origin, values: [String: String], into stream: WorkStream) throws
            -> TransferReport
        {
            func review(_ preview: PreviewContent) throws -> ImportDecision {
                try previews.decision(for: stream) { try stream.sendLine(["id": $0, "preview": preview]) }
            }
            return try explorer.importSource(
                origin, form: ImportForm(values), isCancelled: { stream.isCancelled },
                progress: stream.progressListener(),
                review: values["preview"] == nil ? nil : review)
        }
        return [
            Route("POST", uploadPath) { request, _ in
                let values = Dictionary(request.parameters) { $1 }
                guard let upload = request.upload, let name = values["name"], !name.isEmpty else {
                    throw AmbitError(.invalidRequest, "Expected a file, and its name.")
                }
                return reporting { stream in
                    defer { withExtendedLifetime(upload) {} }
                    return try importing(Origin(upload: upload.file.url, named: name), values: values, into: stream)
                }
            },
            Route("POST", "/ui/import") { request, _ in
                let values = try request.decoded([String: String].self)
                let address = (values["url"] ?? "").trimmingCharacters(in: .whitespacesAndNewlines)
                guard ["http://", "https://"].contains(where: address.lowercased().hasPrefix) else {
                    throw AmbitError(
                        .invalidRequest, "That is not a web address; expected one that starts with https://.")
                }
                return reporting { try importing(Origin(typed: address), values: values, into: $0) }
            },
            Route("POST", "/ui/previews/{id}") { request, id in
                try previews.give(request.decoded(ImportDecision.self), to: id)
                return Response(object: [:])
            },
            Route("POST", "/ui/refresh") { request, _ in
                let values = try request.decoded([String: String].self)
                return reporting { stream in
                    try explorer.refresh(
                        layer: values["source"] ?? "", options: ImportForm(values).options,
                        isCancelled: { stream.isCancelled }, progress: stream.progressListener())
                }
            },
            Route("POST", "/ui/bulk-edit") { request, _ in
                let edit = try request.decoded(BulkEditRequest.self)
                return reporting { stream in
                    let summary = try explorer.apply(edit.change, to: edit.records, timeZone: edit.timeZone) { done in
                        try stream.sendLine([
                            "activity": "Editing", "records": done,
                            "fraction": Double(done) / Double(edit.records.count),
                        ])
                    }
                    return ["summary": summary] as JSONObject
                }
            },
            Route("POST", "/ui/photos", bodyLimit: RecordAttachment.sizeLimit) { request, _ in
                let name = request.parameters.last { $0.name == "name" }?.value ?? "photo.jpg"
                let type = request.headers["content-type"] ?? "image/jpeg"
                return reporting { _ in
                    let isNew = try explorer.addPlace(ofPhoto: request.body, named: name, mediaType: type)
                    return ["layer": Explorer.photoLayerName, "isNew": isNew] as JSONObject
                }
            },
            Route("GET", "/ui/export") { request, _ in
                let values = Dictionary(request.parameters) { $1 }
                guard let format = ExportFormat(rawValue: values["format"] ?? "") else {
                    throw AmbitError(.invalidRequest, "Expected the format geojson, csv, gpx or kml.")
                }
                let query = try explorer.exportQuery(
                    for: ExplorerState(link: values["view"] ?? "", size: ExplorerState().size, timeZone: "UTC"))
                var response = Response(type: "application/octet-stream", body: [])
                response.headers["Content-Disposition"] = "attachment"
                response.stream = WorkStream { _ = try store.exportNow(query, as: format, send: $0.send) }
                return response
            },
        ]
    }

    /// A reply in lines of JSON, the last of which has the report or the error.
    private static func reporting(_ work: @escaping @Sendable (WorkStream) throws -> any Encodable) -> Response {
        var response = Response(type: "application/x-ndjson", body: [])
        response.stream = WorkStream(heartbeat: [10]) { stream in
            do {
                try stream.sendLine(["report": work(stream)])
            } catch {
                try stream.sendLine(["error": "\(error)"])
            }
        }
        return response
    }
}

private struct BulkEditRequest: Decodable {
    let records: PendingBulkEdit
    let change: BulkChange
    let timeZone: String
}

extension WorkStream {
    fileprivate func sendLine(_ object: JSONObject) throws { try send(object.bytes + [10]) }

    /// Sends a line for the progress now and then.
    fileprivate func progressListener() -> (ImportProgress) -> Void {
        var lastSent = Date.distantPast
        return { [self] progress in
            guard -lastSent.timeIntervalSinceNow > 0.08 else { return }
            lastSent = Date()
            try? sendLine([
                "activity": progress.activity, "records": progress.records, "fraction": progress.fractionCompleted,
            ])
        }
    }
}

/// The imports that wait for the user to correct or confirm their previews.
///
/// Each waits within its own request, so a tab that closes takes its upload or download with it.
final class OpenPreviews: @unchecked Sendable {  // `condition` guards `decisions`.
    private let condition = NSCondition()
    private var decisions: [String: [ImportDecision]] = [:]

    /// Calls `show` with the id by which a decision can be given, and waits for one.
    func decision(for stream: WorkStream, show: (String) throws -> Void) throws -> ImportDecision {
        let id = UUID().uuidString
        condition.withLock { decisions[id] = [] }
        defer { condition.withLock { decisions[id] = nil } }
        try show(id)
        while !stream.isCancelled {
            let decision = condition.withLock {
                if decisions[id]?.first == nil { _ = condition.wait(until: Date(timeIntervalSinceNow: 0.2)) }
                return decisions[id]?.first
            }
            if let decision { return decision }
        }
        throw CancellationError()
    }

    func give(_ decision: ImportDecision, to id: String) throws {
        try condition.withLock {
            guard decisions[id] != nil else { throw AmbitError(.notFound, about: id, "That preview has been closed.") }
            decisions[id]?.append(decision)
            condition.broadcast()
        }
    }
}
