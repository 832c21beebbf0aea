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
    private static let mostPins = 200

    package private(set) var dots: [Dot] = []
    package private(set) var markers: [PlaceMarker] = []
    /// The user's own pins, which can be dragged. They stand above the rest.
    package private(set) var pins: [ListRow] = []
    /// The fullest areas first.
    package private(set) var labels: [Label] = []
    package let lines: [TrackLine]
    /// The part of them that belongs to the marked stretch.
    package let markedLines: [TrackLine]
    package let flagged: [Dot]
    package let shapes: [VisibleShape]
    package let credits: [String]

    init(_ frame: Frame<Record>, lines: [TrackLine], of scene: Scene, palette: Palette) throws {
        (self.lines, shapes) = (lines, frame.shapes)
        markedLines = try scene.state.stretch.map { try scene.reading.frame(scene.query(of: $0)).lines } ?? []
        flagged = frame.flaggedFixes.map { Dot(id: $0.id, coordinate: $0.coordinate, colour: Palette.flagged) }
        credits = Set(scene.visibleLayers.flatMap(\.credits)).sorted { TextOrder.precedes($0, $1) }
        var query = try scene.query()
        if let layer = scene.pinLayer, query.layers?.contains(layer.name) == true {
            var own = Query(viewport: query.viewport, layers: [layer.name])
            own.limit = Self.mostPins
            // In a history, pins are landmarks, and belong to no day.
            if !scene.isHistory { (own.from, own.to, own.timeRanges) = (query.from, query.to, query.timeRanges) }
            // A typed filter may name a field that pins lack, which would make it a wrong call for them alone.
            if scene.state.filters.expression.isEmpty, case let page = try scene.reading.page(own), page.next == nil {
                pins = try page.rows.map { try ListRow($0, in: scene, palette: palette) }
            }
        }
        let pinned = Set(pins.map(\.id))
        guard frame.count <= Self.mostDots else {
            markers = frame.markers.filter { $0.recordID.map(pinned.contains) != true }
            return
        }
        let lead = scene.visibleLayers.first { $0.name == scene.lead?.name }
        query.category = lead?.roles[.category].map { FieldName($0) }
        dots = try scene.reading.dots(query).filter { !pinned.contains($0.id) }.map {
            Dot(id: $0.id, coordinate: $0.coordinate, colour: palette.colour(of: $0.id, category: $0.category))
        }
        guard let area = lead?.roles[.area], scene.state.filters.area == nil else { return }
        query.category = FieldName(area)
        labels = Self.labels(for: try scene.reading.dots(query))
    }

    private static func labels(for dots: [Reading.Dot]) -> [Label] {
        let areas = Dictionary(grouping: dots) { $0.category?.spelled ?? "" }.filter { !$0.isEmpty && $1.count >= 10 }
        return areas.sorted { ($1.value.count, $0.key) < ($0.value.count, $1.key) }.prefix(30).map { name, places in
            func median(_ axis: KeyPath<Coordinate, Double>) -> Double {
                places.map { $0.coordinate[keyPath: axis] }.sorted()[places.count / 2]
            }
            return Label(
                text: name, coordinate: Coordinate(latitude: median(\.latitude), longitude: median(\.longitude)))
        }
    }
}
