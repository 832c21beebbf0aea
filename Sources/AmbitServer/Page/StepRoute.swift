import AmbitExplorer
import AmbitFormats
import AmbitStore
import Foundation

extension Route {
    private struct Step: Decodable {
        let state: ExplorerState?
        let action: ExplorerAction
        /// The stamp of the overview that the tab has drawn.
        let stamp: String?
    }

    /// A tab posts its state with an action, and gets all that it should draw and does not have.
    static func steps(of explorer: Explorer, in store: Store, baseMap: BaseMap?) -> Route {
        Route("POST", "/ui/step") { request, _ in
            let step = try request.decoded(Step.self)
            let screen = try explorer.step(step.state ?? ExplorerState(), step.action, unless: request.cancellation)
            let hasOverview = step.stamp == screen.overviewStamp && screen.panel.filterProblem == nil
            let parts: KeyValuePairs<String, any Encodable> = [
                "state": screen.state, "results": screen.results, "details": screen.details,
                "settings": screen.settings, "sheet": screen.sheet, "notice": screen.notice,
            ]
            let overview: KeyValuePairs<String, any Encodable> = [
                "panel": screen.panel, "pins": screen.map?.pins ?? [], "labels": screen.map?.labels ?? [],
                "history": screen.history,
            ]
            let encoded = try (Array(parts) + (hasOverview ? [] : Array(overview))).map { ($0, try encode($1)) }
            return Response { json in
                for (name, text) in encoded {
                    json.key(name)
                    json.literal(text)
                }
                json.member("list", screen.list)
                if !hasOverview { json.member("map", screen.map) }
                // A problem is told once, so the panel that holds one must not be kept.
                json.member("stamp", screen.panel.filterProblem == nil ? screen.overviewStamp : nil)
                json.member("title", store.url.deletingPathExtension().lastPathComponent)
                json.member("link", screen.state.link)
                json.member("exactLink", screen.state.exactLink)
                json.member("isNewPlaceInHistory", screen.isNewPlaceInHistory)
                json.member("center", screen.movesCamera ? screen.state.camera?.center : nil)
                json.member("canUndo", screen.canUndo)
                json.member("canRedo", screen.canRedo)
                json.member("tiles", baseMap?.template)
                json.member("tilesAreOpenStreetMap", baseMap?.isOpenStreetMap)
            }
        }
    }

    static func encode(_ value: some Encodable) throws -> String {
        let encoder = JSONEncoder()
        // A sum can overflow.
        encoder.nonConformingFloatEncodingStrategy = .convertToString(
            positiveInfinity: "Infinity", negativeInfinity: "-Infinity", nan: "NaN")
        return String(decoding: try encoder.encode(value), as: UTF8.self)
    }
}
