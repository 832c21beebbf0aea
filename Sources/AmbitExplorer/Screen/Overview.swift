import AmbitStore
import Foundation

/// The costly parts of a screen, which selecting, searching, sorting and editing leave as they are.
struct Overview: Sendable {
    /// Tells it from every other, so that whoever has drawn it need not do so again.
    let stamp = UUID().uuidString
    let map: MapContent?
    let panel: PanelContent
    let history: HistoryContent?
    let palette: Palette
    /// How many places and shapes are in view.
    let listed: Int

    init(of scene: Scene) throws {
        palette = try Palette(of: scene)
        let planned = try OverviewPlan(of: scene)
        let frame = try planned.frame.get()
        listed = frame.count + frame.shapeCount
        map = scene.isTable ? nil : try MapContent(frame, planned, of: scene, palette: palette)
        panel = try PanelContent(frame, planned, of: scene, palette: palette)
        history = scene.showsDays ? try HistoryContent(of: scene, markedFixes: planned.markedFixes?.get()) : nil
    }
}

extension ExplorerState {
    /// Without all that an overview does not depend on.
    var forOverview: ExplorerState {
        var state = self
        (state.selection, state.form, state.sheet, state.search, state.isAddingPin) = (nil, nil, nil, "", false)
        (state.window, state.sort, state.sortsDescending, state.erasure) = (.init(), nil, false, nil)
        return state
    }
}
