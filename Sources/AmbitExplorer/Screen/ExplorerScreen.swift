import AmbitStore
import Foundation

/// All that a window draws after an action, from one committed state of the store.
package struct ExplorerScreen: Sendable {
    /// Something to say once.
    package struct Notice: Hashable, Sendable, Encodable {
        package let text: String
        package let offersUndo: Bool
        package let isProblem: Bool

        init(_ text: String, offersUndo: Bool = false, isProblem: Bool = false) {
            (self.text, self.offersUndo, self.isProblem) = (text, offersUndo, isProblem)
        }
    }

    package private(set) var state: ExplorerState
    /// Nil where the panel stands alone.
    package let map: MapContent?
    package var panel: PanelContent
    /// The same for two screens only if their maps, panels and histories are.
    package let overviewStamp: String
    package let list: ListContent
    /// Nil unless the panel is about the days of a location history.
    package let history: HistoryContent?
    /// Nil while nothing is being searched for.
    package let results: [ListRow]?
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

    /// `overview` may give one that has been made before. If not, its walk serves the list too.
    init(of scene: Scene, listPosition: Turn.ListPosition?, store: Store, overview: () throws -> Overview) throws {
        let request = try ListContent.Request(of: scene, at: listPosition)
        let overview = try overview()
        let palette = overview.palette
        (map, panel, history, overviewStamp) = (overview.map, overview.panel, overview.history, overview.stamp)
        list = try ListContent(request, of: scene, inView: overview.listed, palette: palette)
        results = scene.state.search.allSatisfy(\.isWhitespace) ? nil : try scene.searchResults(palette: palette)
        details = try scene.state.selection.map { try RecordDetails(of: $0, in: scene, palette: palette) }
        sheet = scene.state.sheet == nil ? nil : try SheetContent(of: scene)
        (state, settings, canUndo, canRedo) = (scene.state, scene.settings, store.canUndo, store.canRedo)
        state.window = list.window
    }
}

/// A value for a view to spell in the user's locale.
package enum ShownValue: Hashable, Sendable, Encodable {
    case text(pieces: [WebLink])
    case number(value: Double)
    case truth(value: Bool)
    /// Seconds since 1970. A bare day is that day in UTC. A time with an offset, in seconds east of UTC, is shown on that
    /// clock, and any other on the user's.
    case time(seconds: Double, isBareDay: Bool, utcOffset: Int? = nil)

    init?(_ value: FieldValue, isLabel: Bool = false) {
        switch value {
        case .null, .data: return nil
        case .boolean(let truth): self = .truth(value: truth)
        case .time(let date): self = .time(seconds: date.timeIntervalSince1970, isBareDay: date.isBareDay)
        case .integer(let number) where isLabel || number.magnitude > 1 << 53:
            self = .text(pieces: WebLink.pieces(of: value.spelled))
        case .integer, .number: self = .number(value: value.double ?? 0)
        case .text(let text):
            guard !text.allSatisfy(\.isWhitespace) else { return nil }
            self = .text(pieces: WebLink.pieces(of: text))
        }
    }
}
