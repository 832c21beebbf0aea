import AmbitStore
import Foundation

/// One action at work on a window's state.
struct Turn {
    /// Where an action wants the list to be.
    enum ListPosition {
        case row(Int)
        case selection
    }

    let explorer: Explorer
    var state: ExplorerState
    var notice: ExplorerScreen.Notice?
    var listPosition: ListPosition?
    private(set) var movesCamera = false

    init(explorer: Explorer, state: ExplorerState) { (self.explorer, self.state) = (explorer, state) }

    var store: Store { explorer.store }

    func scene<Output>(_ body: (Scene) throws -> Output) throws -> Output { try explorer.withScene(state, body) }

    mutating func move(to camera: Viewport) { (state.camera, movesCamera) = (camera, true) }

    mutating func perform(_ action: ExplorerAction) throws {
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
        case .searchSubmitted: if let best = try scene({ try $0.searchResults().first }) { try visit(best.id) }
        case .recordVisited(let id): try visit(id)
        case .recordSelected(let id): select(id)
        case .sortChosen(let field):
            // People look for the largest and the latest, but for names from A.
            let type = try scene { $0.lead?.field(field)?.type }
            (state.sort, state.sortsDescending) = (field, type == .number || type == .time)
        case .sortReversed: state.sortsDescending.toggle()
        case .listScrolled(let row): listPosition = .row(row)
        case .listScopeChosen(let scope): state.listScope = scope

        case .stretchPressed(let start, let end): try pick(stretchFrom: start, through: end)
        case .stretchNarrowed(let from, let through): narrowStretch(from: from, through: through)
        case .stretchDeleted: try deleteStretch()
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

    /// A form that is open stays so, since what has been typed into it must not be lost to a stray press.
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
        } else if state.stretch != nil {
            state.stretch = nil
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
