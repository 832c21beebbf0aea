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
        case .dismissed: if !dismiss() { (state.search, state.history.focus) = ("", nil) }

        case .cameraMoved(let camera, let size): try followCamera(camera, size: size)
        case .cameraRested: rememberView()
        case .showAllPressed: try showEverything()
        case .clusterPressed(let id, let place): try openCluster(id, at: place)
        case .placePressed(let id): try press(place: id)
        case .densityPressed(let place): if try !ask(about: place) { try press(densityAt: place) }
        case .located(let place, let accuracy): try go(toLocation: place, accuracy: accuracy)
        case .mapPressed(let place):
            if state.sketch != nil {
                try addVertex(at: place)
            } else if state.isAddingPin {
                try dropPin(at: place)
            } else if state.form == nil, state.cellForm == nil, !dismiss() {
                try ask(about: place)
            }

        case .layerChosen(let name), .imported(let name): try show(layer: name)
        case .layerToggled(let name): state.hiddenLayers.toggle(name)
        case .areaChosen(let name): try choose(area: name)
        case .categoryToggled(let value): state.filters.categories.toggle(value)
        case .measureChosen(let field): state.choose(measure: field)
        case .rangeChanged(let low, let high):
            (state.filters.low, state.filters.high) = (low, high)
            state.filters[field: state.measure ?? ""].below = nil
        case .daysChanged(let first, let last): try choose(daysFrom: first, through: last)
        case .filterEntered(let text): state.filters.expression = text.trimmingCharacters(in: .whitespacesAndNewlines)
        case .fieldFilterRemoved(let field): try changeFilter(on: field) { $0 = FieldFilter(field: field) }
        case .regionChosen(let region): try choose(region)
        case .filtersCleared:
            (state.filters, state.search, state.playingChart) = (.init(), "", nil)
            state.history.modes = []
            try choose(daysFrom: nil, through: nil)

        case .chartAdded(let field): state.charts.append(field)
        case .chartRemoved(let field): try removeChart(of: field)
        case .chartBrushed(let field, let low, let below): try brush(field, from: low, below: below)
        case .limitsEntered(let field, let low, let below): try brush(field, fromTyped: low, below: below)
        case .valueToggled(let field, let value): try changeFilter(on: field) { $0.values.toggle(value) }
        case .valueSearchTyped(let field, let text): state.chartSearches[field] = String(text.prefix(200))
        case .playToggled(let field): try togglePlaying(field)
        case .playAdvanced: try advancePlaying(isStarting: false)

        case .styleChanged(let part, let value): try changeStyle(part, to: value)
        case .viewSaved(let name): try saveView(named: name)
        case .viewOpened(let name): try openView(named: name)
        case .viewDeleted(let name): try deleteView(named: name)

        case .toolChosen(let tool): take(tool)
        case .reshapePressed(let id): try startReshaping(id)
        case .vertexMoved(let vertex, let place): state.sketch?.move(vertex, to: try place.checked())
        case .vertexInserted(let vertex, let place): state.sketch?.insert(try place.checked(), at: vertex)
        case .vertexRemoved(let vertex):
            let last = Sketch.Vertex(index: (state.sketch?.vertices.count ?? 0) - 1)
            state.sketch?.remove(vertex ?? last)
        case .sketchFinished: try finishSketch()

        case .tableToggled: (state.showsTable, state.cellForm, listPosition) = (!state.showsTable, nil, .selection)
        case .columnPressed(let field): try perform(state.sort == field ? .sortReversed : .sortChosen(field: field))
        case .ticksToggled(let ids): try toggleTicks(of: ids)
        case .ticksCleared: state.ticked = []
        case .cellPressed(let id, let field): try startEditing(cell: field, of: id)
        case .cellEntered(let text): saveCell(text)
        case .addFieldPressed: state.fieldForm = FieldForm()
        case .fieldAdded(let name, let type): addField(named: name, type: type)
        case .bulkEditPressed: try startBulkEdit()

        case .searchTyped(let text):
            (state.search, state.resultLimit) = (String(text.prefix(200)), SearchRequest.pageSize)
        case .searchSubmitted: try submitSearch()
        case .resultsToggled(let areShown): state.resultLimit = areShown ? SearchRequest.pageSize : 0
        case .moreResultsWanted:
            state.resultLimit = min(state.resultLimit, SearchRequest.mostResults) + 2 * SearchRequest.pageSize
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
        case .history(let action): try perform(action)

        case .addPressed: try startAdding()
        case .pinDropped(let place): try dropPin(at: place)
        case .recordDragged(let id, let place): try move(id, to: place)
        case .formTyped(let values): state.form?.take(values)
        case .formLayerChosen(let name, let values): try moveForm(toLayer: name, values: values)
        case .editPressed(let id): try startEditing(id)
        case .savePressed(let values): save(values)
        case .cancelPressed: state.form = nil
        case .deletePressed(let id): try delete(id)
        case .restorePressed(let id): try store.editNow { try $0.restore(id) }
        case .attachmentRemoved(let id):
            notice = .init(
                "Removed \(try store.editNow { try $0.removeAttachment(id) }.name.quoted).", offersUndo: true)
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
        state.selection = id
    }

    /// Closes whatever was opened last, and returns whether there was anything.
    @discardableResult
    private mutating func dismiss() -> Bool {
        let before = state
        if state.erasure != nil {
            state.erasure = nil
        } else if state.bulkEdit != nil || state.fieldForm != nil {
            (state.bulkEdit, state.fieldForm) = (nil, nil)
        } else if state.sheet != nil {
            state.sheet = nil
        } else if state.cellForm != nil {
            state.cellForm = nil
        } else if state.isAddingPin || state.sketch != nil {
            (state.isAddingPin, state.sketch) = (false, nil)
        } else if state.resultLimit > 0, !state.search.isEmpty {
            state.search = ""
        } else if state.playingChart != nil {
            state.playingChart = nil
        } else if state.form != nil {
            state.form = nil
        } else if state.selection != nil {
            state.selection = nil
        } else if state.segment != nil {
            state.segment = nil
        } else if state.listScope != .fixes {
            state.listScope = .view
        }
        return state != before
    }
}

extension [String] {
    fileprivate mutating func toggle(_ item: String) {
        if contains(item) { removeAll { $0 == item } } else { append(item) }
    }
}
