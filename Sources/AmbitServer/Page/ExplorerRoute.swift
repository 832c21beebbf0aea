import AmbitExplorer
import AmbitFormats
import AmbitStore
import Foundation

/// The page's own route: a tab posts its state with an action, and gets all that it should draw.
struct ExplorerRoute: Sendable {
    private struct Step: Decodable {
        let state: ExplorerState?
        let action: ExplorerAction
    }

    let store: Store
    let baseMap: BaseMap?

    func respond(to request: Request) throws -> Response {
        let step = try request.decoded(Step.self)
        let screen = try Explorer(store: store).step(step.state ?? ExplorerState(), step.action)
        let state = String(decoding: try JSONEncoder().encode(screen.state), as: UTF8.self)
        return Response { json in
            json.key("state")
            json.literal(state)
            json.member("title", store.url.deletingPathExtension().lastPathComponent)
            json.member("info", StoreInfo(layers: screen.layers))
            json.member("frame", screen.frame)
            json.member("hasMoreRows", screen.hasMoreRows)
            json.member("measures", screen.measures)
            json.member("sorts", screen.sorts)
            json.member("selected", screen.selected)
            json.member("center", screen.movesCamera ? screen.state.camera?.center : nil)
            json.member("filterProblem", screen.filterProblem)
            json.member("tiles", baseMap?.template)
            json.member("tilesAreOpenStreetMap", baseMap?.isOpenStreetMap)
        }

    }
}
