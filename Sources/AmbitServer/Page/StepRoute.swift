import AmbitExplorer
import AmbitFormats
import AmbitStore
import Foundation

extension Route {
    private struct Step: Decodable {
        let state: ExplorerState?
        let action: ExplorerAction
        /// Actions to carry out first, such as those of a step that the tab has aborted.
        let earlier: [ExplorerAction]?
        /// The `overviewStamp` of the screen that the tab has drawn.
        let stamp: String?
    }

    /// The routes that a tab sends its actions to. The tab holds the state, so it posts that too.
    static func steps(of explorer: Explorer, in store: Store, baseMap: BaseMap?) -> [Route] {
        let title = store.url.deletingPathExtension().lastPathComponent
        return [
            Route("POST", "/ui/step") { request, _ in
                let step = try request.decoded(Step.self)
                let screen = try explorer.step(
                    step.state ?? ExplorerState(), step.action, after: step.earlier ?? [], unless: request.cancellation)
                return try reply(with: screen, drawnStamp: step.stamp, title: title, baseMap: baseMap)
            },
            Route("POST", "/ui/last-view") { request, _ in
                explorer.rememberView(of: try request.decoded(ExplorerState.self))
                return Response(object: [:])
            },
        ]
    }

    /// The screen, without its overview if the tab has drawn that already.
    private static func reply(with screen: ExplorerScreen, drawnStamp: String?, title: String, baseMap: BaseMap?) throws
        -> Response
    {
        // A filter's problem is shown once, so the tab must not reuse a panel that holds one.
        let stamp = screen.panel.filterProblem == nil ? screen.overviewStamp : nil
        let sendsOverview = stamp == nil || stamp != drawnStamp
        var small: JSONObject = [
            "state": screen.state, "results": screen.results, "details": screen.details, "settings": screen.settings,
            "sheet": screen.sheet, "notice": screen.notice, "stamp": stamp, "title": title, "link": screen.state.link,
            "exactLink": screen.state.exactLink, "isNewPlaceInHistory": screen.isNewPlaceInHistory,
            "center": screen.movesCamera ? screen.state.camera.map { [$0.center.longitude, $0.center.latitude] } : nil,
            "canUndo": screen.canUndo, "canRedo": screen.canRedo, "tiles": baseMap?.template,
            "tilesAreOpenStreetMap": baseMap?.isOpenStreetMap,
        ]
        let overview: JSONObject = [
            "panel": screen.panel, "pins": screen.map?.pins ?? [], "labels": screen.map?.labels ?? [],
            "history": screen.history,
        ]
        if sendsOverview { small.members += overview.members }
        // Without its braces, the encoded object is a run of members, to which the two long ones are added.
        let members = String(try encode(small).dropFirst().dropLast())
        return Response { json in
            json.literal(members)
            json.member("list", screen.list)
            if sendsOverview { json.member("map", screen.map) }
        }
    }

    static func encode(_ value: some Encodable) throws -> String {
        String(decoding: try JSONEncoder.replies().encode(value), as: UTF8.self)
    }
}

// The map and the list are long and go out with every pan, so they are written directly: `JSONEncoder` takes several
// times as long.
extension MapContent: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.key("dots")
            json.array(dots + flagged) { json, dot in
                json.literal("[\"\(dot.id)\",\(dot.coordinate.longitude),\(dot.coordinate.latitude),\(dot.colour)]")
            }
            json.member("markers", markers)
            json.member("lines", lines)
            json.member("markedLines", markedLines)
            json.member("shapes", shapes)
            json.member("credits", credits)
        }
    }
}

extension ListContent: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("total", total)
            json.member("offset", window.offset)
            if let revealedRow { json.member("revealedRow", revealedRow) }
            json.objects("sorts", sorts) { json, field in
                json.member("name", field.name)
                json.member("label", field.label)
            }
            json.objects("rows", rows) { json, row in
                json.member("id", row.id.description)
                json.member("title", row.title)
                json.member("subtitle", row.subtitle)
                json.member("value", row.value)
                json.member("colour", row.colour)
                guard let place = row.coordinate else { return }
                json.key("coordinate")
                json.literal(#"{"latitude":\#(place.latitude),"longitude":\#(place.longitude)}"#)
            }
        }
    }
}

// This is the form that `Encodable` gives, without the URLs, which a row does not have.
extension ShownValue: JSONValue {
    package func write(to json: inout JSONWriter) {
        func write(_ kind: String, _ members: (inout JSONWriter) -> Void) {
            json.object { json in
                json.key(kind)
                json.object(members)
            }
        }
        switch self {
        case .text(let pieces): write("text") { $0.objects("pieces", pieces) { $0.member("text", $1.text) } }
        case .number(let value): write("number") { $0.member("value", value) }
        case .truth(let value): write("truth") { $0.member("value", value) }
        case .time(let seconds, let isBareDay, let utcOffset):
            write("time") {
                $0.member("seconds", seconds)
                $0.member("isBareDay", isBareDay)
                if let utcOffset { $0.member("utcOffset", utcOffset) }
            }
        }
    }
}
