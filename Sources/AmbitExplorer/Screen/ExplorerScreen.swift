import AmbitStore
import Foundation

/// All that a window draws after an action, from one committed state of the store.
package struct ExplorerScreen: Sendable {
    /// A message that is shown once.
    package struct Notice: Hashable, Sendable, Encodable {
        package let text: String
        package let offersUndo: Bool
        package let isProblem: Bool

        init(_ text: String, offersUndo: Bool = false, isProblem: Bool = false) {
            (self.text, self.offersUndo, self.isProblem) = (text, offersUndo, isProblem)
        }
    }

    package private(set) var state: ExplorerState
    /// Nil for a table, which has no map.
    package let map: MapContent?
    package var panel: PanelContent
    /// Two screens with the same stamp have the same map, panel and history.
    package let overviewStamp: String
    package let list: ListContent
    /// Nil unless the panel is about the days of a location history.
    package let history: HistoryContent?
    /// Nil while nothing is being searched for, or the results are put away.
    package let results: [ListRow]?
    package let hasMoreResults: Bool
    package let overlays: Overlays
    package let details: RecordDetails?
    package let settings: ExplorerSettings
    /// What the open sheet shows.
    package let sheet: SheetContent?
    package let canUndo: Bool
    package let canRedo: Bool
    package var notice: Notice?
    /// Whether the action moved the camera, so that the map must follow.
    package var movesCamera = false
    /// Whether Back should return to the screen before this one.
    package var isNewPlaceInHistory = false

    /// The list and the search are added to the plan first, so that they run with the overview's walk. `overview` may
    /// instead return a cached one.
    init(of resolved: ResolvedState, listPosition: ListContent.Position?, store: Store, overview: () throws -> Overview)
        throws
    {
        let request = try ListContent.Request(of: resolved, at: listPosition)
        let search = try SearchRequest(of: resolved, limit: resolved.state.resultLimit)
        let overview = try overview()
        let palette = overview.palette
        (map, panel, history, overviewStamp) = (overview.map, overview.panel, overview.history, overview.stamp)
        list = try ListContent(request, of: resolved, inView: overview.listed, palette: palette)
        let found = try search?.results()
        results = try found?.records.map { try ListRow($0, in: resolved, palette: palette) }
        (hasMoreResults, overlays) = (found?.hasMore == true, try Overlays(of: resolved))
        details = try resolved.state.selection.map { try RecordDetails(of: $0, in: resolved, palette: palette) }
        sheet = resolved.state.sheet == nil ? nil : try SheetContent(of: resolved)
        (state, settings, canUndo, canRedo) = (resolved.state, resolved.settings, store.canUndo, store.canRedo)
        (state.window, state.ticked) = (list.window, overlays.tickedIDs)
    }
}
