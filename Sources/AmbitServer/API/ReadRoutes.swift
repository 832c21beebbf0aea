import AmbitFormats
import AmbitStore
import Foundation

extension Route {
    /// The routes that read.
    static func reads(from store: Store) -> [Route] {
        [
            Route("GET", "/api/info") { _, _ in Response(object: try StoreInfo(of: store).json) },
            Route("GET", "/api/view") { request, _ in
                Response(json: try store.readFrame(ViewParameters(request.parameters).query(in: store)))
            },
            Route("GET", "/api/rows") { request, _ in
                let parameters = try ViewParameters(request.parameters, alsoTaking: ["after"])
                let page = try store.readPage(parameters.query(in: store), after: parameters.cursor())
                return Response { $0.members(of: page) }
            },
            Route("GET", "/api/nearest") { request, _ in
                let parameters = try ViewParameters(request.parameters, alsoTaking: ["lon", "lat"])
                let neighbors = try store.readNearest(to: parameters.point(), parameters.query(in: store))
                return Response { $0.member("rows", neighbors.map(\.row)) }
            },
            Route("GET", "/api/clusters/{id}") { request, id in
                let parameters = try ViewParameters(request.parameters, alsoTaking: ["after"])
                let cluster = try store.readCluster(id, of: parameters.query(in: store), after: parameters.cursor())
                return Response { json in
                    json.member("count", cluster.count)
                    json.member("opening_zoom", cluster.openingZoom)
                    json.members(of: cluster.page)
                }
            },
            Route("GET", "/api/records/{id}") { _, id in
                guard let record = try store.readRecord(RecordID(named: id)) else { throw AmbitError.notFound(id) }
                return Response(json: record)
            },
            Route("GET", "/api/records/{id}/geometry") { _, id in
                guard let geometry = try store.read({ try $0.geometry(of: RecordID(named: id)) }) else {
                    throw AmbitError(.notFound, about: id, "There is no shape \(id.quoted). It may have been deleted.")
                }
                return Response(json: geometry)
            },
            Route("GET", "/api/events") { _, _ in
                var response = Response(type: "text/event-stream", body: [])
                response.stream = EventStream(following: store)
                return response
            },
        ] + history(in: store)
    }
}

extension RecordID {
    /// Text that is not an id gives the same error as an id that no record has.
    init(named text: String) throws {
        guard let id = RecordID(text) else { throw AmbitError.notFound(text) }
        self = id
    }
}

extension Route {
    /// The routes that show the trackers' messages which gave no record.
    static func messages(in store: Store) -> [Route] {
        [
            Route("GET", "/api/messages") { request, _ in
                let parameters = try ViewParameters(request.parameters, prefix: "", taking: ["limit"])
                let limit = try parameters.query().limit
                return Response(object: try store.read { try $0.trackerMessages(limit: limit) }.json)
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

extension TrackerMessages {
    package var json: JSONObject {
        let messages: [JSONObject] = latest.map {
            [
                "id": $0.id, "received": $0.received, "tracker": $0.tracker, "layer": $0.layer, "reason": $0.reason,
                "bytes": $0.size, "excerpt": $0.excerpt,
            ]
        }
        return ["count": count, "bytes": size, "limit_bytes": sizeLimit, "messages": messages]
    }
}

/// What `ambit info --json` and `GET /api/info` give.
package struct StoreInfo {
    package let layers: [Layer]
    package let rejections: Rejections
    package let messages: TrackerMessages

    package init(of store: Store) throws {
        (layers, rejections, messages) = try store.read {
            try ($0.layers(), $0.rejections(), $0.trackerMessages(limit: 0))
        }
    }

    package var json: JSONObject {
        let periods = layers.filter { $0.kind == .track }.compactMap(\.period)
        return [
            "places": layers.placedCount(of: .places), "unplaced": layers.unplacedCount,
            "fixes": layers.placedCount(of: .track), "shapes": layers.placedCount(of: .shapes),
            "bbox": layers.bounds?.bbox, "first_time": periods.map(\.lowerBound).min(),
            "last_time": periods.map(\.upperBound).max(), "rejected": rejections.count,
            "last_rejection": rejections.lastReason, "kept_messages": messages.count, "layers": layers.map(\.json),
        ]
    }
}

extension Layer {
    fileprivate var json: JSONObject {
        let fields: [JSONObject] = fields.map {
            ["name": $0.name, "label": $0.label, "type": $0.type.rawValue, "column": $0.column]
        }
        return [
            "name": name, "kind": kind.rawValue, "count": count, "unplaced": unplacedCount, "bbox": bounds?.bbox,
            "first_time": period?.lowerBound, "last_time": period?.upperBound, "fields": fields,
            "roles": Dictionary(uniqueKeysWithValues: FieldRole.allCases.map { ($0.rawValue, roles[$0]) }),
            "key": keyFields, "credits": credits,
        ]
    }
}

extension Bounds {
    /// The edges in GeoJSON's order.
    fileprivate var bbox: [Double] { [west, south, east, north] }
}
