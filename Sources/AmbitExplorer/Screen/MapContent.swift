import AmbitIndex
import AmbitStore

/// What the map draws: each place as a dot if there is room, and otherwise clusters.
package struct MapContent: Sendable {
    package struct Dot: Hashable, Sendable {
        package let id: RecordID
        package let coordinate: Coordinate
        package let colour: Int
    }

    /// The name of an area, in the middle of its places.
    package struct Label: Hashable, Sendable, Encodable {
        package let text: String
        package let coordinate: Coordinate
    }

    package static let mostDots = 5000

    package private(set) var dots: [Dot] = []
    package private(set) var markers: [PlaceMarker] = []
    /// The user's own pins, which can be dragged. They stand above the rest.
    package private(set) var pins: [ListRow] = []
    /// The fullest areas first.
    package private(set) var labels: [Label] = []
    package let lines: [TrackLine]
    /// The part of them that belongs to the marked segment.
    package let markedLines: [TrackLine]
    package let flagged: [Dot]
    package let shapes: [VisibleShape]
    package let credits: [String]

    init(_ frame: Frame<Record>, _ planned: OverviewPlan, of resolved: ResolvedState, palette: Palette) throws {
        (lines, markedLines) = try (planned.lines?.get().lines ?? frame.lines, planned.markedLines?.get().lines ?? [])
        shapes = frame.shapes
        flagged = frame.flaggedFixes.map { Dot(id: $0.id, coordinate: $0.coordinate, colour: Palette.flagged) }
        credits = Set(resolved.visibleLayers.flatMap(\.credits)).sorted { TextOrder.precedes($0, $1) }
        if let page = try planned.pins?.get(), page.nextPage == nil {
            pins = try page.rows.map { try ListRow($0, in: resolved, palette: palette) }
        }
        let pinned = Set(pins.map(\.id))
        guard let places = try planned.dots.get() else {
            markers = frame.markers.filter { $0.recordID.map(pinned.contains) != true }
            return
        }
        dots = places.filter { !pinned.contains($0.id) }.map {
            Dot(id: $0.id, coordinate: $0.coordinate, colour: palette.colour(of: $0.id, category: $0.values[0]))
        }
        labels = Self.labels(for: places)
    }

    private static func labels(for dots: [PlaceDot]) -> [Label] {
        let areas = Dictionary(grouping: dots) { $0.values[1]?.asText ?? "" }.filter { !$0.isEmpty && $1.count >= 10 }
        return areas.sorted { ($1.value.count, $0.key) < ($0.value.count, $1.key) }.prefix(30).map { name, places in
            func median(_ axis: KeyPath<Coordinate, Double>) -> Double {
                places.map { $0.coordinate[keyPath: axis] }.sorted()[places.count / 2]
            }
            return Label(
                text: name, coordinate: Coordinate(latitude: median(\.latitude), longitude: median(\.longitude)))
        }
    }
}

/// Gives the active layer's commonest categories their colours. It goes by the whole layer, so a pan never changes one.
struct Palette {
    /// As many colours as people with any common colour blindness can tell apart.
    static let size = 7
    /// The colours of the other categories, of places that have no category field, of pins, and of flagged fixes.
    static let (other, plain, pin, flagged) = (size, size + 1, size + 2, size + 3)

    private let colours: [FieldValue: Int]
    private let (active, pins): (Layer?, Layer?)

    init(of resolved: ResolvedState) throws {
        let commonest = try resolved.values(playing: .category).map(\.value).filter { $0 != .null }.prefix(Self.size)
        colours = Dictionary(uniqueKeysWithValues: zip(commonest, 0...))
        (active, pins) = (resolved.activeLayer, resolved.pinLayer)
    }

    func colour(of value: FieldValue) -> Int { colours[value] ?? Self.other }

    func colour(of id: RecordID, category: FieldValue?) -> Int {
        guard id.layer != pins?.number else { return Self.pin }
        return id.layer == active?.number && !colours.isEmpty ? colour(of: category ?? .null) : Self.plain
    }

    func colour(of record: Record) -> Int {
        colour(of: record.id, category: active?.field(playing: .category).map(record.value(of:)))
    }
}
