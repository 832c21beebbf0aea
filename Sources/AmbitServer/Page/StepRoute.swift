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
                return try reply(
                    with: screen, drawnStamp: step.stamp, title: title, baseMap: baseMap, isReadOnly: store.isReadOnly)
            },
            Route("POST", "/ui/last-view") { request, _ in
                explorer.rememberView(of: try request.decoded(ExplorerState.self))
                return Response(object: [:])
            },
        ]
    }

    /// The screen, without its overview if the tab has drawn that already.
    private static func reply(
        with screen: ExplorerScreen, drawnStamp: String?, title: String, baseMap: BaseMap?, isReadOnly: Bool
    ) throws
        -> Response
    {
        // A filter's problem is shown once, so the tab must not reuse a panel that holds one.
        let stamp = screen.panel.filterProblem == nil ? screen.overviewStamp : nil
        let sendsOverview = stamp == nil || stamp != drawnStamp
        var small: JSONObject = [
            "state": screen.state, "results": screen.results, "hasMoreResults": screen.hasMoreResults,
            "overlays": screen.overlays, "details": screen.details, "settings": screen.settings,
            "sheet": screen.sheet, "notice": screen.notice, "stamp": stamp, "title": title, "link": screen.state.link,
            "exactLink": screen.state.exactLink, "isNewPlaceInHistory": screen.isNewPlaceInHistory,
            "center": screen.movesCamera ? screen.state.camera.map { [$0.center.longitude, $0.center.latitude] } : nil,
            "canUndo": screen.canUndo, "canRedo": screen.canRedo, "tiles": baseMap?.template,
            "tilesAreOpenStreetMap": baseMap?.isOpenStreetMap, "tileFile": baseMap?.fileJSON, "isReadOnly": isReadOnly,
        ]
        let overview: JSONObject = [
            "panel": screen.panel, "pins": screen.map?.pins ?? [], "legends": screen.map?.legends ?? [],
            "history": screen.history,
        ]
        if drawnStamp == nil { small.members.append(("colours", colours)) }
        if sendsOverview { small.members += overview.members }
        // Without its braces, the encoded object is a run of members, to which the two long ones are added.
        let members = String(try encode(small).dropFirst().dropLast())
        return Response { json in
            json.literal(members)
            json.member("list", screen.list)
            if sendsOverview { json.member("map", screen.map) }
        }
    }

    /// The light and the dark colours, as red, green and blue.
    private static let colours = [false, true].map { Colour.all(isDark: $0).map { [$0.red, $0.green, $0.blue] } }

    static func encode(_ value: some Encodable) throws -> String {
        String(decoding: try JSONEncoder.replies().encode(value), as: UTF8.self)
    }
}
