import AmbitStore
import Foundation

/// All that one window of the explorer remembers. It is a plain value, so whoever draws the window can hold it.
package struct ExplorerState: Hashable, Sendable, Codable {
    /// The size of the map in points.
    package struct Size: Hashable, Sendable, Codable {
        package var width: Double
        package var height: Double

        package init(width: Double, height: Double) { (self.width, self.height) = (width, height) }
    }

    /// What the controls have narrowed the records down to.
    package struct Filters: Hashable, Sendable, Codable {
        package var area: String?
        /// The chosen values of the category, as text. An empty one stands for the records that have none.
        package var categories: [String] = []
        /// The ends of the measure's range, both included.
        package var low: Double?
        package var high: Double?
        /// The first and the last day, as in 2024-03-09.
        package var firstDay: String?
        package var lastDay: String?
        /// The last typed filter that was valid.
        package var expression = ""
        /// The fields on which the area, the categories and the days were chosen, since a layer's roles can change.
        var areaField: String?
        var categoryField: String?
        var timeField: String?
        package var byField: [FieldFilter] = []
        package var region: RegionChoice?

        var hasDays: Bool { firstDay != nil || lastDay != nil }
    }

    /// Which records the list shows.
    package enum ListScope: Hashable, Sendable, Codable {
        case view
        /// The places that share one position, which no zoom can tell apart.
        case spot(Coordinate)
        case unplaced
        /// A history's fixes, in place of its days.
        case fixes
    }

    /// The selected stay or trip, and the part of it that is marked. Times are seconds since 1970.
    package struct Segment: Hashable, Sendable, Codable {
        package let start: Double
        package let end: Double
        package var from: Double
        package var through: Double

        /// The marked period, including its last fix.
        var period: Range<Date> {
            Date(timeIntervalSince1970: from)..<Date(timeIntervalSince1970: max(from, through) + 0.001)
        }
    }

    /// Where the loaded rows of the list start. The cursor keeps them in place while others write.
    package struct Window: Hashable, Sendable, Codable {
        package var offset = 0
        var cursor: String?
    }

    package enum Sheet: String, Hashable, Sendable, Codable {
        case settings, data, style, views
    }

    /// What the map shows, or nil until it has been placed.
    package var camera: Viewport?
    package var size = Size(width: 1280, height: 800)
    /// The user's time zone, as in Europe/Paris.
    package var timeZone = "UTC"
    /// The active layer, whose roles give the panel its areas, categories and measure.
    package var activeLayerName: String?
    package var hiddenLayers: [String] = []
    package var measure: String?
    package var filters = Filters()
    /// The typed words, which narrow the records down as the filters do.
    package var search = ""
    /// How many matches from anywhere are offered beside the search. It is 0 while they are put away.
    package var resultLimit = 0
    /// The fields of the active layer that have been added as charts.
    package var charts: [String] = []
    /// By field, what has been typed to find values in its chart.
    package var chartSearches: [String: String] = [:]
    /// The chart whose range moves on by itself.
    package var playingChart: String?
    /// By layer, the styles that take the place of the saved ones in this window, as a link's do.
    package var styles: [String: LayerStyle] = [:]
    /// Whether the list is shown as a table of the active layer, with all its fields.
    package var showsTable = false
    /// The records of the active layer that are ticked in the table and ringed on the map.
    package var ticked: [RecordID] = []
    /// Where the user stands, if they have asked. It is in no link.
    package var location: Coordinate?
    package var sort: String?
    package var sortsDescending = false
    package var listScope = ListScope.view
    package var window = Window()
    package var selection: RecordID?
    package var segment: Segment?
    package var history = HistoryState()
    package var showsFlagged = false
    /// Whether a press on the map drops a pin.
    package var isAddingPin = false
    package var form: RecordForm?
    /// The layer that the last new place went to, which the next one is offered.
    var layerOfNewPlaces: String?
    /// The form of the one cell that is being edited in the table.
    package var cellForm: RecordForm?
    package var fieldForm: FieldForm?
    package var bulkEdit: PendingBulkEdit?
    package var sketch: Sketch?
    package var sheet: Sheet?
    package var erasure: PendingErasure?

    package init() {}
}

extension ExplorerState {
    var zone: TimeZone { TimeZone(identifier: timeZone) ?? .gmt }

    var hasSearch: Bool { !search.allSatisfy(\.isWhitespace) }

    /// Whether both states list the same rows in the same order.
    func hasSameList(as other: ExplorerState) -> Bool {
        (activeLayerName, hiddenLayers, filters, sort, sortsDescending, listScope)
            == (
                other.activeLayerName, other.hiddenLayers, other.filters, other.sort, other.sortsDescending,
                other.listScope
            )
            && (search, showsTable, location) == (other.search, other.showsTable, other.location)
            && (camera == other.camera || ![.view, .fixes].contains(listScope))
    }

    /// The range on the old measure stays as a field filter. An empty name means no measure, where nil means the
    /// layer's default one.
    mutating func choose(measure field: String?) {
        filters.keepRange(on: measure)
        measure = field ?? ""
    }

    /// Makes a layer the active one, and clears the choices that name fields of the old one.
    mutating func activate(_ layer: Layer?) {
        guard layer?.name != activeLayerName else { return }
        (activeLayerName, measure, sort, listScope) = (layer?.name, nil, nil, .view)
        (charts, chartSearches, playingChart, ticked, cellForm) = ([], [:], nil, [], nil)
        filters = Filters(firstDay: filters.firstDay, lastDay: filters.lastDay, region: filters.region)
        if layer?.period == nil { filters = Filters(region: filters.region) }
    }
}

/// An erasure that waits for the user to confirm it, since it cannot be undone.
package struct PendingErasure: Hashable, Sendable, Codable {
    package enum Scope: Hashable, Sendable, Codable {
        case record(id: RecordID)
        /// What is in view, under the filters.
        case view
        /// The marked fixes of a stay or a trip.
        case segment
        case trash
        /// The trackers' messages that could not be understood.
        case messages
    }

    let scope: Scope
    /// The view and the segment as they were when the user asked. The map may change its size before they confirm.
    let link: String
    let segment: ExplorerState.Segment?
    /// What would be erased, as in "2 places and 1 fix".
    package var contents = ""
}

/// The form that adds a field to the active layer. The view holds what is typed.
package struct FieldForm: Hashable, Sendable, Codable {
    /// Why the last try failed.
    package var problem: String?
}

/// Many records that have been counted, and that wait for the user to change or delete them.
package struct PendingBulkEdit: Hashable, Sendable, Codable {
    /// A step to undo is held in memory, so there is a limit to its records.
    static let mostRecords = 1_000_000

    package let count: Int
    /// The ticked records. If there are none, it is those that `link` lists.
    package let ids: [RecordID]
    /// The view as it was when the user asked.
    let link: String
    /// An empty entry for each field that can be changed.
    package let form: RecordForm
}
