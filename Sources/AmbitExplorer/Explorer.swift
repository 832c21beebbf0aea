import AmbitFormats
import AmbitStore
import AmbitSupport
import Foundation

/// The app's behaviour: it takes a window's state and an action, and gives what to draw next.
///
/// It keeps nothing for any window, so one explorer serves them all.
package struct Explorer: Sendable {
    let store: Store
    let tools: ImportTools
    /// For what no pan alters, such as how often each value occurs in a whole layer.
    private let memo = AnswerCache(capacity: 256)
    private let overviews = AnswerCache(capacity: 3)

    package init(store: Store, tools: ImportTools = ImportTools()) { (self.store, self.tools) = (store, tools) }

    /// The action is always carried out. `cancellation` stops only the making of the screen.
    package func step(_ state: ExplorerState, _ action: ExplorerAction, unless cancellation: Cancellation? = nil) throws
        -> ExplorerScreen
    {
        var turn = Turn(explorer: self, state: state)
        do { try turn.perform(action) } catch let error as AmbitError {
            turn.notice = .init(error.description, isProblem: true)
        }
        do {
            return try Cancellation.$current.withValue(cancellation) {
                try self.screen(after: turn, action, from: state)
            }
        } catch let error as AmbitError where error.isWrongCall && !turn.state.filters.expression.isEmpty {
            // The typed filter makes no sense, so the last one that did stays.
            let (typed, earlier) = (turn.state.filters.expression, state.filters.expression)
            turn.state.filters.expression = typed == earlier ? "" : earlier
            var screen = try Cancellation.$current.withValue(cancellation) {
                try self.screen(after: turn, action, from: state)
            }
            screen.panel.filterProblem = error.description
            return screen
        }
    }

    package func settings() throws -> ExplorerSettings { try store.read { ExplorerSettings(try $0.settings()) } }

    func withScene<Output>(_ state: ExplorerState, _ body: (Scene) throws -> Output) throws -> Output {
        try store.read { try body(Scene(state, in: $0, memo: memo)) }
    }

    private func screen(after turn: Turn, _ action: ExplorerAction, from old: ExplorerState) throws -> ExplorerScreen {
        var state = turn.state
        if !state.listsTheSame(as: old) { state.window = .init() }
        if state.filters != old.filters || state.listScope != old.listScope { state.stretch = nil }
        var screen = try withScene(state) { scene in
            try ExplorerScreen(of: scene, listPosition: turn.listPosition, store: store) {
                try overviews.answer(to: scene.state.forOverview, in: scene.snapshot) { try Overview(of: scene) }
            }
        }
        (screen.notice, screen.movesCamera) = (turn.notice, turn.movesCamera)
        switch action {
        case .opened, .refreshed, .cameraMoved, .cameraRested, .stretchNarrowed: break
        // A drag of the slider is one step back, not a hundred.
        case .rangeChanged: screen.isNewPlaceInHistory = old.filters.low == nil && old.filters.high == nil
        default: screen.isNewPlaceInHistory = turn.movesCamera || screen.state.link(to: []) != old.link(to: [])
        }
        return screen
    }
}

extension ExplorerState {
    fileprivate func listsTheSame(as other: ExplorerState) -> Bool {
        (lead, hiddenLayers, filters, sort, sortsDescending, listScope)
            == (other.lead, other.hiddenLayers, other.filters, other.sort, other.sortsDescending, other.listScope)
            && (camera == other.camera || ![.view, .fixes].contains(listScope))
    }
}
