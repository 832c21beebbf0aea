import AmbitFormats
import AmbitHistory
import AmbitStore

extension Route {
    /// The routes that ask about a location history.
    static func history(in store: Store) -> [Route] {
        [
            Route("GET", "/api/timeline") { request, _ in
                Response(json: try HistoryRequest(request.parameters).timeline(in: store))
            },
            Route("GET", "/api/places") { request, _ in
                Response(
                    json: try HistoryRequest(request.parameters, alsoTaking: ["search", "limit"]).places(in: store))
            },
            Route("GET", "/api/places/{id}") { request, id in
                Response(json: try HistoryRequest(request.parameters, alsoTaking: ["limit"]).visits(to: id, in: store))
            },
            Route("GET", "/api/visits") { request, _ in
                Response(json: try HistoryRequest(request.parameters, alsoTaking: ["limit"]).visits(to: nil, in: store))
            },
            Route("GET", "/api/review") { request, _ in
                let asked = try HistoryRequest(request.parameters, alsoTaking: ["format"])
                let (isCSV, review) = try (asked.wantsCSV(), asked.review(in: store))
                guard isCSV else { return Response(json: review) }
                var response = Response(type: "text/csv; charset=utf-8", body: Array(review.countriesCSV.utf8))
                response.headers["Content-Disposition"] = #"attachment; filename="days-per-country.csv""#
                return response
            },
            Route("GET", "/api/heat") { request, _ in
                Response(
                    json: try HistoryRequest(request.parameters, alsoTaking: ["zoom", "weight", "cell"]).heatMap(
                        in: store))
            },
            Route("GET", "/api/routes") { request, _ in
                let lines = try HistoryRequest(request.parameters, alsoTaking: ["zoom"]).routes(in: store)
                return Response { $0.member("lines", lines) }
            },
            Route("GET", "/api/people") { _, _ in Response(json: Listing("people", try store.read { try $0.people() }))
            },
            Route("GET", "/api/corrections") { _, _ in
                Response(json: Listing("corrections", try store.read { try $0.savedCorrections() }))
            },
            Route("GET", "/api/zones") { _, _ in
                Response(json: Listing("zones", try store.read { try $0.privateZones() }))
            },
        ]
    }

    /// The routes that correct one, and those that change the private zones. Each is a step that can be undone.
    static func corrections(to store: Store) -> [Route] {
        @Sendable func taking(_ name: String, from request: Request) throws -> (String, [(name: String, value: String)])
        {
            guard let value = request.parameters.last(where: { $0.name == name })?.value else {
                throw AmbitError(.invalidRequest, about: name, "The parameter \(name.quoted) is missing.")
            }
            return (value, request.parameters.filter { $0.name != name })
        }
        return [
            Route("POST", "/api/corrections") { request, _ in
                let (action, rest) = try taking("action", from: request)
                return Response(object: ["place": try CorrectionRequest(action, rest).perform(in: store)])
            },
            Route("POST", "/api/zones") { request, _ in
                let (name, rest) = try taking("name", from: request)
                return Response(status: 201, json: try ZoneRequest(rest).addZone(named: name, to: store))
            },
            Route("DELETE", "/api/zones") { request, _ in
                let name = try taking("name", from: request).0
                try store.editNow { try $0.removePrivateZone(named: name) }
                return Response(object: ["name": name])
            },
        ]
    }
}
