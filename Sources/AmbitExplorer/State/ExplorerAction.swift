import AmbitStore

/// Something that the user did.
package enum ExplorerAction: Hashable, Sendable, Codable {
    /// A window opened, or went back or forward. An empty link starts where the settings say.
    case opened(link: String, size: ExplorerState.Size, timeZone: String)
    /// The store may have changed, or the window wants its screen again.
    case refreshed
    /// Escape, or a press on nothing: closes whatever was opened last.
    case dismissed

    case cameraMoved(to: Viewport, size: ExplorerState.Size)
    /// The map has been still for a moment, so this view is worth remembering.
    case cameraRested
    case showAllPressed
    case clusterPressed(id: String, at: Coordinate)
    case placePressed(id: RecordID)
    /// A cell of a layer's density was pressed.
    case densityPressed(at: Coordinate)
    /// The device has said where it is, to within so many metres.
    case located(at: Coordinate, accuracy: Double)
    case mapPressed(at: Coordinate)

    case layerChosen(name: String)
    case layerToggled(name: String)
    case areaChosen(name: String?)
    case categoryToggled(value: String)
    case measureChosen(field: String?)
    case rangeChanged(low: Double?, high: Double?)
    case daysChanged(first: String?, last: String?)
    case filterEntered(text: String)
    case fieldFilterRemoved(field: String)
    case regionChosen(region: RegionChoice?)
    case filtersCleared

    case chartAdded(field: String)
    /// Takes a chart away, and its filter with it.
    case chartRemoved(field: String)
    /// A run of a histogram's bins was chosen. Nil leaves that end open.
    case chartBrushed(field: String, low: Double?, below: Double?)
    /// The same ends, as they were typed.
    case limitsEntered(field: String, low: String, below: String)
    case valueToggled(field: String, value: String)
    case valueSearchTyped(field: String, text: String)
    case playToggled(field: String)
    /// It is time for the playing chart's next bin.
    case playAdvanced

    /// Changes the active layer's style, and saves it.
    case styleChanged(part: LayerStyle.Part, value: String?)
    case viewSaved(name: String)
    case viewOpened(name: String)
    case viewDeleted(name: String)

    /// Nil puts the tool away. While one is in hand, `mapPressed` adds a vertex.
    case toolChosen(tool: Sketch.Tool?)
    case reshapePressed(id: RecordID)
    case vertexMoved(vertex: Sketch.Vertex, to: Coordinate)
    case vertexInserted(vertex: Sketch.Vertex, to: Coordinate)
    /// Nil is the last one.
    case vertexRemoved(vertex: Sketch.Vertex?)
    case sketchFinished

    case tableToggled
    /// Sorts by a column, or reverses the order if it is sorted by that already.
    case columnPressed(field: String)
    /// Ticks the records or, if all of them are ticked, unticks them.
    case ticksToggled(ids: [RecordID])
    case ticksCleared
    case cellPressed(id: RecordID, field: String)
    /// Nil leaves the cell as it was.
    case cellEntered(text: String?)
    case addFieldPressed
    case fieldAdded(name: String, type: FieldType)
    /// Counts the ticked records, or else those of the table, for ``Explorer/apply(_:to:timeZone:progress:)``.
    case bulkEditPressed

    case searchTyped(text: String)
    /// Enter in the search field. It goes to the best result if that is the only one, or if none is in view.
    case searchSubmitted
    case resultsToggled(areShown: Bool)
    case moreResultsWanted
    /// A search result or a neighbour was chosen, or the details' "show on map".
    case recordVisited(id: RecordID)
    case recordSelected(id: RecordID?)
    case sortChosen(field: String?)
    case sortReversed
    case listScrolled(row: Int)
    case listScopeChosen(scope: ExplorerState.ListScope)

    /// A stay or a trip was pressed. Times are seconds since 1970.
    case segmentPressed(start: Double, end: Double)
    case segmentNarrowed(from: Double, through: Double)
    case segmentDeleted
    case flaggedToggled
    case history(action: HistoryAction)

    case addPressed
    case pinDropped(at: Coordinate)
    /// A pin that has not been saved yet has no id.
    case recordDragged(id: RecordID?, to: Coordinate)
    /// Some of the form's entries have changed. The pin follows its latitude and longitude.
    case formTyped(values: [String: String])
    /// Another layer was chosen for a new record. What has been typed goes along, where that has the field.
    case formLayerChosen(name: String, values: [String: String])
    case editPressed(id: RecordID)
    case savePressed(values: [String: String])
    case cancelPressed
    case deletePressed(id: RecordID)
    case restorePressed(id: RecordID)
    case attachmentRemoved(id: Int)
    case undoPressed
    case redoPressed
    /// Asks whether to erase for good. Dismissing the question leaves everything as it is.
    case erasePressed(scope: PendingErasure.Scope)
    case eraseConfirmed
    /// Brings back what an import or a refresh removed or overwrote.
    case revisionRestored(id: Int)

    case sheetChosen(sheet: ExplorerState.Sheet?)
    case startChosen(start: ExplorerSettings.Start, area: String?)
    case baseMapToggled(isOn: Bool)
    case unitsChosen(units: ExplorerSettings.Units?)
    case roleChosen(role: FieldRole, field: String?)
    /// Makes a field of the active layer, which some odd values turned to text, a field of numbers.
    case fieldMadeNumeric(field: String)
    case pictureHostToggled(host: String, isAllowed: Bool)
    /// An import has put records into this layer.
    case imported(layer: String)
}
