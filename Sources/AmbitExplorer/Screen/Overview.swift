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
        var query = try scene.query()
        query.measure = scene.measure.map { FieldName($0.name) }
        // A larger screen has room for more.
        let screens = max(1, min(8, scene.state.size.width * scene.state.size.height / (1280 * 800)))
        query.markerBudget = Int(Double(query.markerBudget) * screens)
        query.vertexBudget = Int(Double(query.vertexBudget) * screens)
        query.flaggedLimit = scene.state.showsFlagged ? 2000 : 0
        let frame = try scene.reading.frame(query)
        (palette, listed) = (try Palette(of: scene), frame.count + frame.shapeCount)
        let lines = try scene.queryOfLines(query).map { try scene.reading.frame($0).lines } ?? frame.lines
        map = scene.isTable ? nil : try MapContent(frame, lines: lines, of: scene, palette: palette)
        panel = try PanelContent(frame, of: scene, palette: palette)
        history = scene.showsDays ? try HistoryContent(of: scene) : nil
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
