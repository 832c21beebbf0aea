import AmbitStore

/// All that one window of the explorer remembers. It is a plain value, so whoever draws the window can hold it.
package struct ExplorerState: Hashable, Sendable, Codable {
    /// The size of the map in points.
    package struct Size: Hashable, Sendable, Codable {
        package var width: Double
        package var height: Double

        package init(width: Double, height: Double) { (self.width, self.height) = (width, height) }
    }

    /// What the map shows, or nil until it has been placed.
    package var camera: Viewport?
    package var size = Size(width: 1280, height: 800)
    /// The last filter that made sense, as text.
    package var filter = ""
    package var measure: String?
    package var sort: String?
    package var sortsDescending = false
    package var rowLimit = ExplorerState.pageSize
    package var selection: RecordID?

    static let pageSize = 50
    static let mostRows = 5000

    package init() {}
}

/// Something that the user did.
package enum ExplorerAction: Hashable, Sendable, Codable {
    case opened(size: ExplorerState.Size)
    case cameraMoved(to: Viewport, size: ExplorerState.Size)
    case showAllPressed
    case clusterPressed(at: Coordinate)
    case recordSelected(id: RecordID?)
    case filterEntered(text: String)
    case measureChosen(field: String?)
    case sortChosen(field: String?)
    case sortReversed
    case moreRowsPressed
    /// The store may have changed, or the window wants its screen again.
    case refreshed
}

/// All that a window draws after an action.
package struct ExplorerScreen: Sendable {
    package var state: ExplorerState
    package var layers: [Layer]
    package var frame: Frame<Record>
    /// The fields that can be measured, and those that the list can be sorted by.
    package var measures: [String]
    package var sorts: [String]
    package var selected: Record?
    /// Whether the action moved the camera, so that the map must follow.
    package var movesCamera = false
    /// Why the filter that was just entered was turned down.
    package var filterProblem: String?

    /// Whether the list leaves out some of the records in view, and can still grow.
    package var hasMoreRows: Bool { frame.nextPage != nil && frame.rows.count < ExplorerState.mostRows }
}
