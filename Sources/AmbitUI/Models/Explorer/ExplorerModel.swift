import Ambit
import AmbitExplorer
import AmbitMap
import AmbitSupport
import Foundation
import Observation

/// The view model of one explorer window. It performs actions in order, off the main thread, and follows the store.
@MainActor @Observable
final class ExplorerModel {
    /// The result of one action.
    private struct Step: Sendable {
        let screen: ExplorerScreen
        let content: CompactContent
        let drawing: MapDrawing
        let items: [MarkerItem]
    }

    /// The latest screen, or nil before the first. It stays when an action fails.
    private(set) var screen: ExplorerScreen?
    private(set) var content: CompactContent?
    private(set) var drawing = MapDrawing()
    private(set) var items: [MarkerItem] = []
    /// Why the screen could not be made.
    private(set) var error: AmbitError?
    /// The latest message for the user. The user's next action clears it.
    var notice: Notice?
    /// Goes up each time that an action sets the camera. The map then moves to `cameraBounds`.
    private(set) var cameraRequestCount = 0
    /// Goes up each time that an action ends a search. The search field then empties itself.
    private(set) var searchResetCount = 0
    /// Whether another screen is on its way.
    var isBusy: Bool { isPerforming || isSubscribing }
    private(set) var isRefreshing = false
    private(set) var isClosingForm = false
    private var isPerforming = false
    private var isSubscribing = false

    let taps = TapRecognizer()
    private let explorer: Explorer
    private let store: Store
    private let link: String
    private let worker = DispatchQueue(label: "Ambit.explorer", qos: .userInitiated)
    @ObservationIgnored private var queue = ActionQueue()
    @ObservationIgnored private var paging = Paging<Record>()
    @ObservationIgnored private var size: ExplorerState.Size?
    @ObservationIgnored private var isOpen = false
    @ObservationIgnored private var following: Task<Void, Never>?
    @ObservationIgnored private var running: (action: ExplorerAction, isSuperseded: Locked<Bool>)?
    /// How long a step may run even if it is superseded. It doubles while a gesture outruns the steps, until they finish
    /// within it, so that the gesture still shows screens.
    @ObservationIgnored private var gracePeriod = ExplorerModel.shortestGracePeriod
    private static let shortestGracePeriod = Duration.milliseconds(100)

    struct Notice: Hashable {
        let text: String
        var offersUndo = false
        var isProblem = false
    }

    /// It does nothing until it is opened, so SwiftUI may make one and throw it away.
    init(store: Store, selecting record: RecordID? = nil) {
        (explorer, self.store) = (Explorer(store: store), store)
        var state = ExplorerState()
        // A record's details need no map. Any camera in the link spares the explorer the work of choosing one.
        (state.selection, state.camera) = (
            record, Viewport(bounds: Bounds(west: 0, south: 0, east: 0, north: 0), zoom: 20)
        )
        link = record == nil ? "" : state.link
    }

    deinit { following?.cancel() }

    /// Takes the map's size. The first call opens the window.
    func resize(to layout: MapLayout) {
        guard layout.isUsable else { return }
        size = ExplorerState.Size(width: layout.width, height: layout.height)
        open()
    }

    /// Opens the window, unless it is open. A layout without a map has no size to report, and calls only this.
    func open() {
        guard !isOpen else { return }
        isOpen = true
        follow()
    }

    /// An app that records locations runs in the background for hours, and must not make a screen for each fix.
    func sceneChanged(isInBackground: Bool) {
        if isInBackground {
            following?.cancel()
            (following, isSubscribing) = (nil, false)
        } else if isOpen {
            follow()
        }
    }

    /// Refreshes the screen for the store's present version, and then for each later one.
    private func follow() {
        guard following == nil else { return }
        let versions = LiveValues(in: store) { [store] in try store.withSnapshot { $0.version } }
        isSubscribing = true
        following = Task { [weak self] in
            // A failure to read the version refreshes too, and the refresh then shows the error.
            for await _ in versions where !Task.isCancelled {
                self?.enqueue(.refreshed)
                if self?.isSubscribing == true { self?.isSubscribing = false }
            }
        }
    }

    /// Performs an action of the user's, and clears the notice.
    func send(_ action: ExplorerAction) {
        notice = nil
        enqueue(action)
    }

    func cameraRested(at viewport: Viewport) {
        // Until the first screen has placed the map, its camera is MapKit's own guess.
        guard screen != nil, let size else { return }
        enqueue(.cameraMoved(to: viewport, size: size))
        enqueue(.cameraRested)
    }

    /// The state's camera, for the size that the map has now.
    var cameraBounds: Bounds? {
        guard let camera = screen?.state.camera, let size = size ?? screen?.state.size else { return nil }
        return Viewport(center: camera.center, zoom: camera.zoom, width: size.width, height: size.height).bounds
    }

    func rowAppeared(_ row: ListRow) {
        guard let content, content.hasMoreRows, Paging<Record>.isNearEnd(row, of: content.rows) else { return }
        paging.extend(content.listQuery)
        enqueue(.refreshed)
    }

    func closeForm() {
        guard screen?.state.form != nil else { return }
        isClosingForm = true
        enqueue(.cancelPressed)
    }

    /// Imports a layer's sources again, and shows the result as a notice.
    func refresh(layer: String) async {
        guard !isRefreshing else { return }
        let activity = BackgroundActivity()
        let job = Task { [explorer] in
            try await cancellably(as: "Ambit.refresh") {
                try explorer.refresh(layer: layer, options: ImportOptions(), isCancelled: $0)
            }
        }
        (isRefreshing, notice) = (true, nil)
        activity.begin { job.cancel() }
        do {
            let report = try await job.value
            notice = Notice(text: ([report.summary] + report.warnings.prefix(3)).joined(separator: "\n"))
        } catch {
            notice = Notice(text: AmbitError(error).description, isProblem: true)
        }
        activity.end()
        isRefreshing = false
    }

    /// Performs an action after those that are waiting. Unlike `send`, it keeps the notice.
    func enqueue(_ action: ExplorerAction) {
        queue.add(action)
        // Only the very next action counts. One in between could depend on the running action's effect on the state.
        if let running, queue.actions.first?.supersedes(running.action) == true {
            running.isSuperseded.withLock { $0 = true }
        }
        guard !isPerforming else { return }
        isPerforming = true
        Task {
            while let action = queue.next() { await perform(action) }
            (isPerforming, isClosingForm, gracePeriod) = (false, false, Self.shortestGracePeriod)
        }
    }

    private func perform(_ action: ExplorerAction) async {
        let opening = ExplorerAction.opened(
            link: link, size: size ?? ExplorerState.Size(width: 390, height: 440), timeZone: TimeZone.current.identifier
        )
        // If opening failed, any action tries it again.
        let actions = screen != nil ? [action] : action == .refreshed ? [opening] : [opening, action]
        let (isSuperseded, deadline) = (Locked(false), ContinuousClock.now + gracePeriod)
        let cancellation = Cancellation { isSuperseded.value && .now >= deadline }
        // Nothing supersedes the opening.
        if screen != nil { running = (action, isSuperseded) }
        defer { running = nil }
        do {
            for action in actions {
                let state = screen?.state ?? ExplorerState()
                let step = try await worker.run { [explorer, paging] in
                    try Self.step(state, action, in: explorer, paging: paging, unless: cancellation)
                }
                show(step)
                // Not if the user emptied the field, since clearing it again would lose what has been typed since.
                if !state.search.isEmpty, step.screen.state.search.isEmpty, action != .searchTyped(text: "") {
                    searchResetCount += 1
                }
            }
        } catch is CancellationError {
            // A step that ran far beyond its deadline was superseded late, which is no sign of a gesture.
            if .now < deadline + gracePeriod { gracePeriod *= 2 }
        } catch {
            self.error = AmbitError(error)
        }
    }

    private nonisolated static func step(
        _ state: ExplorerState, _ action: ExplorerAction, in explorer: Explorer, paging: Paging<Record>,
        unless cancellation: Cancellation
    ) throws -> Step {
        let screen = try explorer.step(state, action, unless: cancellation)
        let content = try Cancellation.$current.withValue(cancellation) {
            // One annotation is kept for the selected place, which may be inside a cluster.
            try explorer.compactContent(
                for: screen.state, markerBudget: MapDrawing.maximumAnnotations - 1, paging: paging.pagedList)
        }
        let drawing = MapDrawing(
            markers: content.markers, lines: screen.map?.lines ?? [], shapes: screen.map?.shapes ?? [],
            zoom: screen.state.camera?.zoom ?? 0)
        var colours = Dictionary(screen.map?.dots.map { ($0.id, $0.colour) } ?? []) { first, _ in first }
        for pin in screen.map?.pins ?? [] { colours[pin.id] = pin.colour }
        var items = drawing.items(selecting: screen.state.selection?.description)
        for index in items.indices { items[index].colour = items[index].marker.recordID.flatMap { colours[$0] } }
        return Step(screen: screen, content: content, drawing: drawing, items: items)
    }

    private func show(_ step: Step) {
        (screen, content) = (step.screen, step.content)
        if drawing != step.drawing { drawing = step.drawing }
        if items != step.items { items = step.items }
        if error != nil { error = nil }
        if let new = step.screen.notice {
            notice = Notice(text: new.text, offersUndo: new.offersUndo, isProblem: new.isProblem)
        }
        if step.screen.movesCamera {
            cameraRequestCount += 1
            queue.removeCameraActions()
        }
    }
}

extension Paging {
    /// The explorer's list query has no useful limit of its own, so this starts it at 50 rows.
    fileprivate func pagedList(_ query: Query<Row>) -> Query<Row> {
        var query = query
        query.limit = 50
        return applied(to: query)
    }
}
