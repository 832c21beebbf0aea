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
    case filtersCleared

    case searchTyped(text: String)
    /// Enter in the search field, which takes the best result.
    case searchSubmitted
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

    case addPressed
    case pinDropped(at: Coordinate)
    /// A pin that has not been saved yet has no id.
    case recordDragged(id: RecordID?, to: Coordinate)
    /// Some of the form's entries have changed. The pin follows its latitude and longitude.
    case formTyped(values: [String: String])
    case editPressed(id: RecordID)
    case savePressed(values: [String: String])
    case cancelPressed
    case deletePressed(id: RecordID)
    case restorePressed(id: RecordID)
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
