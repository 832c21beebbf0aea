import Ambit
import AmbitExplorer
import AmbitSupport
import Foundation
import Observation

/// One window of the explorer for SwiftUI. It takes actions in order, off the main thread, and follows the store.
@MainActor @Observable
final class ExplorerModel {
    /// The result of one action.
    private struct Step: Sendable {
        let screen: ExplorerScreen
        let content: CompactContent
        let drawing: MapDrawing
        let items: [MarkerItem]
    }

    /// Nil until the first. It stays when an action fails.
    private(set) var screen: ExplorerScreen?
    private(set) var content: CompactContent?
    private(set) var drawing = MapDrawing()
    private(set) var items: [MarkerItem] = []
    /// Why the screen could not be made.
    private(set) var error: AmbitError?
    /// What was last said, until the user's next action.
    var notice: Notice?
    /// Counts the times that an action has sent the map to the state's camera.
    private(set) var flights = 0
    /// Counts the times that an action has ended a search, so that its field must be cleared.
    private(set) var endedSearches = 0
    private(set) var isBusy = false
    private(set) var isRefreshing = false
    private(set) var isClosingForm = false

    let taps = TapArbiter()
    private let explorer: Explorer
    private let store: Store
    private let link: String
    private let worker = DispatchQueue(label: "Ambit.explorer", qos: .userInitiated)
    @ObservationIgnored private var queue = ActionQueue()
    @ObservationIgnored private var paging = Paging<Record>()
    @ObservationIgnored private var size: ExplorerState.Size?
    @ObservationIgnored private var isOpen = false
    @ObservationIgnored private var following: Task<Void, Never>?

    struct Notice: Hashable {
        let text: String
        var offersUndo = false
        var isProblem = false
    }

    /// It does nothing until it is opened, so SwiftUI may make one and throw it away.
    init(store: Store, selecting record: RecordID? = nil) {
        (explorer, self.store) = (Explorer(store: store), store)
        var state = ExplorerState()
        // A record's details need no map, and a link with a camera saves the search for one.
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

    /// Opens the window, if no map has.
    func open() {
        guard !isOpen else { return }
        isOpen = true
        follow()
    }

    /// An app that records runs on unseen for hours, and must not make a screen for each fix.
    func sceneChanged(isInBackground: Bool) {
        if isInBackground {
            following?.cancel()
            following = nil
        } else if isOpen {
            follow()
        }
    }

    private func follow() {
        guard following == nil else { return }
        let (changes, signal) = AsyncStream.makeStream(of: Void.self, bufferingPolicy: .bufferingNewest(1))
        // Listening starts before the first read, so that no commit can fall between the two.
        let subscription = store.onChange { signal.yield() }
        following = Task { [weak self] in
            for await _ in changes { self?.enqueue(.refreshed) }
            withExtendedLifetime(subscription) {}
        }
        enqueue(.refreshed)
    }

    /// For what the user did.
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
    var cameraRect: CameraRect? {
        guard let camera = screen?.state.camera, let size = size ?? screen?.state.size else { return nil }
        return CameraRect(
            Viewport(center: camera.center, zoom: camera.zoom, width: size.width, height: size.height).bounds)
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

    /// Reads a layer's sources again, and says what came of it.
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

    /// Unlike `send`, it leaves the notice, so it suits what may not be the user's doing.
    func enqueue(_ action: ExplorerAction) {
        queue.add(action)
        guard !isBusy else { return }
        isBusy = true
        Task {
            while let action = queue.next() { await perform(action) }
            (isBusy, isClosingForm) = (false, false)
        }
    }

    private func perform(_ action: ExplorerAction) async {
        let opening = ExplorerAction.opened(
            link: link, size: size ?? ExplorerState.Size(width: 390, height: 440), timeZone: TimeZone.current.identifier
        )
        // If opening failed, any action tries it again.
        let actions = screen != nil ? [action] : action == .refreshed ? [opening] : [opening, action]
        do {
            for action in actions {
                let state = screen?.state ?? ExplorerState()
                let step = try await worker.run { [explorer, paging] in
                    try Self.step(state, action, in: explorer, paging)
                }
                show(step)
                // If the user emptied the field, more may have been typed into it since.
                if !state.search.isEmpty, step.screen.state.search.isEmpty, action != .searchTyped(text: "") {
                    endedSearches += 1
                }
            }
        } catch {
            self.error = AmbitError(error)
        }
    }

    private nonisolated static func step(
        _ state: ExplorerState, _ action: ExplorerAction, in explorer: Explorer, _ paging: Paging<Record>
    ) throws -> Step {
        let screen = try explorer.step(state, action)
        // One annotation is kept for the selected place, which may be inside a cluster.
        let content = try explorer.compactContent(
            for: screen.state, markerBudget: MapDrawing.mostAnnotations - 1, paging: paging.pagedList)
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
            flights += 1
            queue.forgetCamera()
        }
    }
}

extension Paging {
    /// The explorer leaves the length of its list open.
    fileprivate func pagedList(_ query: Query<Row>) -> Query<Row> {
        var query = query
        query.limit = 50
        return applied(to: query)
    }
}
