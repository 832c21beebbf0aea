import AmbitStore
import Foundation

/// Applies actions to a window's state, and makes the edits to the store that they ask for.
struct Reducer {

    let store: Store
    let cache: ResultCache
    var state: ExplorerState
    var notice: ExplorerScreen.Notice?
    var listPosition: ListContent.Position?
    var movesCamera = false

    func resolve<Output>(_ body: (ResolvedState) throws -> Output) throws -> Output {
        try store.resolve(state, cache: cache, body)
    }

    mutating func move(to camera: Viewport) { (state.camera, movesCamera) = (camera, true) }

    /// An action that fails leaves a notice that says why.
    mutating func reduce(_ action: ExplorerAction) throws {
        let (old, oldPosition) = (state, listPosition.take())
        do { try perform(action) } catch let error as AmbitError { notice = .init(error.description, isProblem: true) }
        // An earlier action's scroll position holds only while the list stays the same.
        if listPosition == nil, state.hasSameList(as: old) { listPosition = oldPosition }
    }

    private mutating func perform(_ action: ExplorerAction) throws {
        switch action {
        case .opened(let link, let size, let timeZone): try open(link: link, size: size, timeZone: timeZone)
        case .refreshed: break
        case .dismissed: dismiss()

        case .cameraMoved(let camera, let size): try followCamera(camera, size: size)
        case .cameraRested: rememberView()
        case .showAllPressed: try showEverything()
        case .clusterPressed(let id, let place): try openCluster(id, at: place)
        case .placePressed(let id): try press(place: id)
        case .mapPressed(let place):
            if state.isAddingPin { try dropPin(at: place) } else if state.form == nil { dismiss() }

        case .layerChosen(let name), .imported(let name): try show(layer: name)
        case .layerToggled(let name): state.hiddenLayers.toggle(name)
        case .areaChosen(let name): try choose(area: name)
        case .categoryToggled(let value): state.filters.categories.toggle(value)
        case .measureChosen(let field): state.choose(measure: field)
        case .rangeChanged(let low, let high): (state.filters.low, state.filters.high) = (low, high)
        case .daysChanged(let first, let last): try choose(daysFrom: first, through: last)
        case .filterEntered(let text): state.filters.expression = text.trimmingCharacters(in: .whitespacesAndNewlines)
        case .fieldFilterRemoved(let field): state.filters[field: field] = FieldFilter(field: field)
        case .filtersCleared:
            state.filters = .init()
            try choose(daysFrom: nil, through: nil)

        case .searchTyped(let text): state.search = String(text.prefix(200))
        case .searchSubmitted:
            if let best = try resolve({ try SearchRequest(of: $0)?.results().first }) { try visit(best.id) }
        case .recordVisited(let id): try visit(id)
        case .recordSelected(let id): select(id)
        case .sortChosen(let field):
            // People look for the largest and the latest, but for names from A.
            let type = try resolve { $0.activeLayer?.field(field)?.type }
            (state.sort, state.sortsDescending) = (field, type == .number || type == .time)
        case .sortReversed: state.sortsDescending.toggle()
        case .listScrolled(let row): listPosition = .row(row)
        case .listScopeChosen(let scope): state.listScope = scope

        case .segmentPressed(let start, let end): try pick(segmentFrom: start, through: end)
        case .segmentNarrowed(let from, let through): narrowSegment(from: from, through: through)
        case .segmentDeleted: try deleteSegment()
        case .flaggedToggled: state.showsFlagged.toggle()

        case .addPressed: try startAdding()
        case .pinDropped(let place): try dropPin(at: place)
        case .recordDragged(let id, let place): try move(id, to: place)
        case .formTyped(let values): state.form?.take(values)
        case .editPressed(let id): try startEditing(id)
        case .savePressed(let values): save(values)
        case .cancelPressed: state.form = nil
        case .deletePressed(let id): try delete(id)
        case .restorePressed(let id): try store.editNow { try $0.restore(id) }
        case .undoPressed: try reverse(.undo)
        case .redoPressed: try reverse(.redo)
        case .erasePressed(let scope): try startErasing(scope)
        case .eraseConfirmed: try confirmErasure()
        case .revisionRestored(let id): try restore(revision: id)

        case .sheetChosen(let sheet): state.sheet = sheet
        case .startChosen(let start, let area): try choose(start: start, area: area)
        case .baseMapToggled(let isOn): try save([.baseMap: isOn ? nil : "none"])
        case .unitsChosen(let units): try save([.units: units?.rawValue])
        case .roleChosen(let role, let field): try choose(field, toPlay: role)
        case .fieldMadeNumeric(let field): try makeNumeric(field)
        case .pictureHostToggled(let host, let isAllowed): try set(pictureHost: host, isAllowed: isAllowed)
        }
    }

    /// Does nothing while a form is open, so that a stray press cannot discard what has been typed.
    mutating func select(_ id: RecordID?) {
        guard state.form == nil else { return }
        (state.selection, state.search) = (id, "")
    }

    private mutating func dismiss() {
        if state.erasure != nil {
            state.erasure = nil
        } else if state.sheet != nil {
            state.sheet = nil
        } else if state.isAddingPin || !state.search.isEmpty {
            (state.isAddingPin, state.search) = (false, "")
        } else if state.form != nil {
            state.form = nil
        } else if state.selection != nil {
            state.selection = nil
        } else if state.segment != nil {
            state.segment = nil
        } else if state.listScope != .fixes {
            state.listScope = .view
        }
    }
}

extension [String] {
    fileprivate mutating func toggle(_ item: String) {
        if contains(item) { removeAll { $0 == item } } else { append(item) }
    }
}
