import Ambit
import Foundation

@testable import AmbitServer
@testable import TestSupport

/// A client of a read-only server.
struct Visitor {
    let store: Store
    let router: Router

    init(
        of scratch: Scratch, layers: [String]? = nil, fields: [String]? = nil, sites: [String] = [],
        timeLimit: String = "600"
    ) throws {
        store = try scratch.open {
            $0.restriction = Restriction(layers: layers, fields: fields)
            $0.restriction?.settings = VisitorPolicy.settings
        }
        let policy = try VisitorPolicy(sites: sites, timeLimit: timeLimit)
        router = Router(store: store, access: Access(visitors: policy), baseMap: nil)
    }

    /// Takes a path with its query, or a whole address from a link.
    func ask(_ target: String, method: String = "GET", headers: [String: String] = [:], body: String = "") -> Response {
        let parts = target.replacing("http://map.example.org", with: "").split(separator: "?", maxSplits: 1)
        let parameters = (parts.dropFirst().first ?? "").split(separator: "&").map { field in
            let value = String(field.drop { $0 != "=" }.dropFirst())
            return (name: String(field.prefix { $0 != "=" }), value: value.removingPercentEncoding ?? value)
        }
        return router.respond(
            to: Request(
                method, parts[0].removingPercentEncoding ?? "", parameters: parameters,
                headers: ["host": "map.example.org"].merging(headers) { $1 }, body: Array(body.utf8)))
    }

    func object(_ target: String) throws -> [String: Any] {
        try JSONSerialization.jsonObject(with: Data(ask(target).body)) as? [String: Any] ?? [:]
    }

    /// Opens the page at a link, and then carries out an action.
    func step(_ link: String, _ action: String = #"{"refreshed":{}}"#) -> Response {
        let opened = #"{"opened":{"link":"\#(link)","size":{"width":800,"height":600},"timeZone":"UTC"}}"#
        return ask("/ui/step", method: "POST", body: #"{"earlier":[\#(opened)],"action":\#(action)}"#)
    }
}
