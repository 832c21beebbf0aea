import Ambit
import AmbitServer
import Foundation

@testable import TestSupport

/// A store behind a router, and a phone that posts to it.
struct TrackerClient {
    let scratch: Scratch
    let store: Store
    var access = Access()

    init(_ configure: (inout Store.Options) -> Void = { _ in }) throws {
        scratch = try Scratch()
        store = try scratch.open {
            $0.busyTimeout = 0.05
            configure(&$0)
        }
    }

    @discardableResult
    func send(_ target: String, _ body: String = "", method: String = "POST", headers: [String: String] = [:])
        -> Response
    {
        let parts = target.split(separator: "?", maxSplits: 1)
        let parameters = (parts.dropFirst().first ?? "").split(separator: "&").map { field in
            (name: String(field.prefix { $0 != "=" }), value: String(field.drop { $0 != "=" }.dropFirst()))
        }
        let request = Request(
            method, parts[0].hasPrefix("/") ? String(parts[0]) : "/api/track/\(parts[0])", parameters: parameters,
            headers: ["host": "localhost"].merging(headers) { $1 }, body: Array(body.utf8))
        return Router(store: store, access: access, baseMap: nil).respond(to: request)
    }

    func rows(_ columns: String, in layer: String = "tracks") throws -> [String] {
        let cells = columns.split(separator: " ").map { "coalesce(\($0), '-')" }.joined(separator: " || ' ' || ")
        return try scratch.sql("SELECT \(cells) FROM \(layer) ORDER BY ambit_id")
    }

    /// The kept messages, the earliest first.
    var kept: [String] { get throws { try scratch.sql("SELECT CAST(body AS TEXT) FROM ambit_messages ORDER BY id") } }

    var rejections: Rejections { get throws { try store.read { try $0.rejections() } } }
}

func overland(_ entries: String...) -> String { #"{"locations":[\#(entries.joined(separator: ","))]}"# }

func feature(_ position: String = "-77.25,40.5", _ properties: String) -> String {
    #"{"type":"Feature","geometry":{"type":"Point","coordinates":[\#(position)]},"properties":{\#(properties)}}"#
}
