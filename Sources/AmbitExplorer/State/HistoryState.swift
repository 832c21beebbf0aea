import AmbitHistory
import AmbitStore

/// What a window has chosen of a location history, besides its days.
package struct HistoryState: Hashable, Sendable, Codable {
    package enum Tab: String, Hashable, Sendable, Codable {
        case days, places, review
    }

    /// What the map shows of the travel: the fixes' own lines, lines by mode, or one of the heat maps.
    package enum Drawing: String, Hashable, Sendable, Codable {
        case lines, modes, time, passages
    }

    /// What the visits are listed of, in place of the tab.
    package enum Focus: Hashable, Sendable, Codable {
        case place(id: String)
        /// The circle around a press on the map.
        case spot(center: Coordinate, metres: Double)
    }

    /// How many places or visits are listed at first, and how many at most.
    static let (pageSize, mostListed) = (50, 2000)

    /// Nil shows the first person's days, with everyone's fixes on the map.
    package var person: String?
    package var tab = Tab.days
    package var drawing = Drawing.lines
    /// None means all.
    package var modes: [TravelMode] = []
    package var focus: Focus?
    var listLimit = pageSize

    /// The limit, within bounds whatever a window has sent.
    var listed: Int { max(0, min(Self.mostListed, listLimit)) }

    init() {}

    /// Takes what it can from a link's parameters.
    init(all: (String) -> [String], numbers: (String) -> [Double]) {
        (person, modes) = (all("person").last, TravelMode.allCases.filter { all("mode").contains($0.rawValue) })
        tab = all("tab").last.flatMap(Tab.init) ?? .days
        drawing = all("draw").last.flatMap(Drawing.init) ?? .lines
        if case let here = numbers("here"), here.count == 3, here[2] > 0,
            let center = Coordinate(latitude: here[0], longitude: here[1]).wrapped
        {
            focus = .spot(center: center, metres: here[2])
        } else {
            focus = all("place").last.map(Focus.place)
        }
    }

    var parameters: [(String, String?)] {
        var pairs = [
            ("person", person), ("tab", tab == .days ? nil : tab.rawValue),
            ("draw", drawing == .lines ? nil : drawing.rawValue),
        ]
        switch focus {
        case .place(let id): pairs.append(("place", id))
        case .spot(let center, let metres):
            pairs.append(("here", [center.latitude, center.longitude, metres].map(\.asText).joined(separator: ",")))
        case nil: break
        }
        return pairs + modes.map { ("mode", $0.rawValue) }
    }
}

/// Something that the user did to a location history. Times are seconds since 1970.
package enum HistoryAction: Hashable, Sendable, Codable {
    case tabChosen(value: HistoryState.Tab)
    case drawingChosen(value: HistoryState.Drawing)
    case personChosen(value: String)
    case modeToggled(mode: TravelMode)
    /// Lists a place's visits, and brings it into view.
    case placeChosen(id: String)
    /// A visit or a day of the calendar was pressed.
    case dayChosen(day: String)
    case focusCleared
    case moreWanted

    case placeRenamed(id: String, value: String)
    /// The value is the place that remains.
    case placeMerged(id: String, value: String)
    case placeSplit(id: String)
    /// The clocks are local, as in 14:05. Without a place, the stay is in the middle of the map.
    case stayAdded(day: String, from: String, until: String, place: String?)
    case staysMerged(from: Double, through: Double)
    /// The value is the place that it was at.
    case stayReassigned(time: Double, value: String)
    case stayDeleted(time: Double)
    case modeChosen(start: Double, end: Double, value: TravelMode)
    /// The value is the person's name. An empty one leaves it to Ambit.
    case deviceAssigned(layer: String, device: String?, value: String)

    /// Makes a private zone around a place.
    case placeHidden(id: String)
    case zoneRemoved(name: String)
}
