import Ambit
import Foundation
import Testing

@testable import AmbitServer
@testable import TestSupport

@Suite struct RouterTests {
    private func status(
        _ path: String, token: String? = nil, headers: [String: String] = [:], parameters: [(String, String)] = []
    ) async throws -> Int {
        let data = try await Imported("lat,lon\n1,1")
        let request = Request(
            "GET", path, parameters: parameters, headers: ["host": "127.0.0.1:8745"].merging(headers) { $1 })
        return Router(store: data.store, access: Access(token: token), baseMap: nil).respond(to: request).status
    }

    private func get(_ path: String, _ headers: [String: String]) -> Request {
        Request("GET", path, headers: ["host": "127.0.0.1:8745"].merging(headers) { $1 })
    }

    private func requests(toAllOf router: Router, headers: [String: String]) -> [Request] {
        #expect(router.allRoutes.count > 25)
        return router.allRoutes.map { route in
            let words = route.split(separator: " ").map(String.init)
            var request = get(words[1].replacing("{id}", with: "1-1"), headers)
            request.method = words[0]
            return request
        }
    }

    @Test(arguments: [
        ["host": "example.org"], ["host": "127.0.0.1.example.org:8745"], ["host": ""],
        ["origin": "https://example.org"], ["origin": "null"],
        ["origin": "http://127.0.0.1:9000"], ["sec-fetch-site": "cross-site"], ["sec-fetch-site": "same-site"],
    ])
    func otherSitesAreRefusedOnEveryRoute(headers: [String: String]) async throws {
        let router = Router(store: try Store.inMemory(), baseMap: nil)
        for request in requests(toAllOf: router, headers: headers) + ["/", "/ui/main.js"].map({ get($0, headers) }) {
            #expect(router.respond(to: request).status == 403, "\(request.method) \(request.path)")
            #expect(router.bodyHandling(for: request) == .discard)
        }
    }

    @Test(arguments: [["origin": "https://example.org"], ["sec-fetch-site": "cross-site"]])
    func noTokenLetsAnotherSiteIn(headers: [String: String]) throws {
        let router = Router(store: try Store.inMemory(), access: Access(token: "owner"), baseMap: nil)
        for request in requests(toAllOf: router, headers: headers.merging(["authorization": "Bearer owner"]) { $1 }) {
            #expect(router.respond(to: request).status == 403, "\(request.method) \(request.path)")
        }
    }

    @Test func theTrackerTokenIsRefusedByEveryRouteButTheTrackers() throws {
        let access = Access(token: "owner", trackerToken: "phone")
        let router = Router(store: try Store.inMemory(), access: access, baseMap: nil)
        for request in requests(toAllOf: router, headers: ["authorization": "Bearer phone"]) {
            let isTrackers = request.path.hasPrefix("/api/track/")
            #expect(router.respond(to: request).status == (isTrackers ? 200 : 401), "\(request.path)")
            #expect(router.bodyHandling(for: request) == (isTrackers ? .spillToDisk : .discard))
        }
    }

    @Test(arguments: [
        ["host": "localhost:1"], ["host": "[::1]:8745"], ["host": "[::1]"],
        ["origin": "http://127.0.0.1:8745", "sec-fetch-site": "same-origin"],
    ])
    func thisMachineIsLetIn(headers: [String: String]) async throws {
        #expect(try await status("/api/view", headers: headers) == 200)
    }

    @Test func aLinkOpensThePageButNotItsData() async throws {
        let link = ["sec-fetch-site": "cross-site", "sec-fetch-mode": "navigate"]
        #expect(try await [status("/", headers: link), status("/api/view", headers: link)] == [200, 403])
    }

    @Test func aTokenGuardsTheData() async throws {
        #expect(try await status("/api/view", token: "secret") == 401)
        for wrong in ["", "secre", "secretsecret", "Secret"] {
            #expect(try await status("/api/view", token: "secret", parameters: [("token", wrong)]) == 401)
        }
        #expect(try await status("/api/view", token: "secret", parameters: [("token", "secret")]) == 200)
        #expect(
            try await status(
                "/api/view", token: "secret", headers: ["authorization": "Bearer secret", "host": "map.example.org"])
                == 200)
    }

    @Test(arguments: [
        ("bbox", "1,2,3"), ("bbox", "0,50,1,40"), ("zoom", "3"), ("limit", "-1"), ("from", "March"), ("mesure", "v"),
        ("where", "v >"), ("layer", "x"),
    ])
    func aWrongCallIs400(name: String, value: String) async throws {
        #expect(try await status("/api/view", parameters: [(name, value)]) == 400)
    }

    @Test func theManualHasEveryRoute() async throws {
        let manual = try String(
            contentsOf: URL(filePath: #filePath).appending(path: "../../../docs/http.md").standardized,
            encoding: .utf8)
        let routes = Router(store: try await Imported("lat,lon\n1,1").store, baseMap: nil).allRoutes.filter {
            $0.contains(" /api/")
        }
        #expect(routes.count > 10 && routes.filter { !manual.contains("`\($0)`") } == [])
    }

    @Test func onlyTheChosenTileServerIsAllowed() async throws {
        let data = try await Imported("lat,lon\n1,1")
        func policy(_ setting: String) throws -> String {
            let router = Router(store: data.store, baseMap: try BaseMap(setting: setting))
            return router.respond(to: Request("GET", "/", headers: ["host": "localhost"])).headers[
                "Content-Security-Policy"] ?? ""
        }
        #expect(try policy("none").contains("img-src 'self' data:;"))
        #expect(
            try policy("https://{s}.example.org/{z}/{x}/{y}.png").contains(
                "img-src 'self' data: https://*.example.org;"))
        #expect(throws: AmbitError.self) { try policy("https://a; script-src */{z}/{x}/{y}") }
    }
}

extension Router {
    /// Every route but the page's files, as "GET /api/view".
    var allRoutes: [String] { routes.map { "\($0.method) \($0.path)" } }
}
