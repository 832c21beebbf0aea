import AmbitFormats
import AmbitStore

extension Route {
    /// The routes that read.
    static func questions(about store: Store) -> [Route] {
        [
            Route("GET", "/api/info") { _, _ in Response(json: try StoreInfo(of: store)) },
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
                return Response { json in
                    json.objects("rows", neighbors) { json, neighbor in
                        json.members(of: neighbor.row)
                        json.member("distance_m", neighbor.distance)
                    }
                }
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
            Route("GET", "/api/timeline") { request, _ in
                Response(json: try TimelineRequest(request.parameters).answer(from: store))
            },
            Route("GET", "/api/records/{id}") { _, id in
                guard let record = try store.readRecord(RecordID(named: id)) else { throw AmbitError.notFound(id) }
                return Response(json: record)
            },
            Route("GET", "/api/events") { _, _ in
                var response = Response(type: "text/event-stream", body: [])
                response.stream = EventStream(following: store)
                return response
            },
        ]
    }
}

extension RecordID {
    /// Text that is no id at all names no record.
    init(named text: String) throws {
        guard let id = RecordID(text) else { throw AmbitError.notFound(text) }
        self = id
    }
}
