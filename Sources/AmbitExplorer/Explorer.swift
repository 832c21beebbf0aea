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
    /// Results that do not depend on the viewport, such as how often each value occurs in a whole layer.
    let cache = ResultCache(capacity: 256)
    private let overviews = ResultCache(capacity: 3)

    package init(store: Store, tools: ImportTools = ImportTools()) { (self.store, self.tools) = (store, tools) }

    /// Carries out an action, and makes the screen that follows.
    ///
    /// `earlier` actions are carried out first, and get no screen of their own. `cancellation` stops only the making of
    /// the screen, so an action is never left half done.
    package func step(
        _ state: ExplorerState, _ action: ExplorerAction, after earlier: [ExplorerAction] = [],
        unless cancellation: Cancellation? = nil
    ) throws -> ExplorerScreen {
        let actions = earlier + [action]
        var reducer = Reducer(store: store, cache: cache, state: state)
        var expressions = [state.filters.expression]
        for action in actions {
            try reducer.reduce(action)
            expressions.append(reducer.state.filters.expression)
        }
        var filterProblem: String?
        while true {
            do {
                var screen = try Cancellation.$current.withValue(cancellation) {
                    try makeScreen(after: reducer, from: state)
                }
                screen.panel.filterProblem = filterProblem
                screen.isNewPlaceInHistory = actions.contains { $0.addsHistoryEntry(from: state, to: screen) }
                return screen
            } catch let error as AmbitError where error.isCallerError && !reducer.state.filters.expression.isEmpty {
                // The typed filter is invalid, so go back to the one before it.
                filterProblem = filterProblem ?? error.description
                expressions.removeAll { $0 == reducer.state.filters.expression }
                reducer.state.filters.expression = expressions.last ?? ""
            }
        }
    }

    /// Carries out `cameraRested` for a caller that needs no screen.
    package func rememberView(of state: ExplorerState) {
        Reducer(store: store, cache: cache, state: state).rememberView()
    }

    package func settings() throws -> ExplorerSettings { try store.read { ExplorerSettings(try $0.settings()) } }

    private func makeScreen(after reducer: Reducer, from old: ExplorerState) throws -> ExplorerScreen {
        var state = reducer.state
        if !state.hasSameList(as: old) { state.window = .init() }
        if state.filters != old.filters || state.listScope != old.listScope { state.segment = nil }
        var screen = try store.resolve(state, cache: cache) { resolved in
            try ExplorerScreen(of: resolved, listPosition: reducer.listPosition, store: store) {
                try overviews.value(for: resolved.state.forOverview, in: resolved.snapshot) {
                    try Overview(of: resolved)
                }
            }
        }
        (screen.notice, screen.movesCamera) = (reducer.notice, reducer.movesCamera)
        return screen
    }
}

extension ExplorerAction {
    /// Whether the browser's Back button should undo this action.
    fileprivate func addsHistoryEntry(from old: ExplorerState, to screen: ExplorerScreen) -> Bool {
        switch self {
        case .opened, .refreshed, .cameraMoved, .cameraRested, .segmentNarrowed, .playAdvanced: false
        // Only the start of a drag, or of typing, adds an entry.
        case .searchTyped: old.hasSearch != screen.state.hasSearch
        case .chartBrushed(let field, _, _): old[filterOn: field].isEmpty
        case .rangeChanged: old.filters.low == nil && old.filters.high == nil
        default: screen.movesCamera || screen.state.link(to: []) != old.link(to: [])
        }
    }
}

/// Markers and a paged list for the SwiftUI views, which cannot draw thousands of dots or skip to any row.
package struct CompactContent: Sendable {
    /// Every place in view, alone or in a cluster.
    package let markers: [PlaceMarker]
    /// The list from its first row.
    package let rows: [ListRow]
    package let hasMoreRows: Bool
    /// The query that gave the rows.
    package let listQuery: Query<Record>
    /// Such a view may show its settings at any time, so these come whether or not a sheet is open.
    package let sheet: SheetContent
}

extension Explorer {
    /// `paging` sets the length of the list.
    package func compactContent(
        for state: ExplorerState, markerBudget: Int, paging: (Query<Record>) -> Query<Record>
    ) throws -> CompactContent {
        try store.resolve(state, cache: cache) { resolved in
            let (plan, query) = (resolved.plan, try resolved.query())
            var marked = query
            marked.markerBudget = markerBudget
            let markers = try plan.markers(marked, in: resolved.isTable ? [] : plan.select(query))
            let (list, palette) = try (paging(resolved.listQuery()), Palette(of: resolved))
            let page = try plan.page(list).get()
            return CompactContent(
                markers: try markers.get().markers,
                rows: try page.rows.map { try ListRow($0, in: resolved, palette: palette) },
                hasMoreRows: page.nextPage != nil,
                listQuery: list, sheet: try SheetContent(of: resolved))
        }
    }
}
