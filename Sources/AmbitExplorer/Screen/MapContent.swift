import AmbitHistory
import AmbitIndex
import AmbitStore

/// What the map draws, in each layer's style. A place is a dot if there is room, and otherwise part of a density or a
/// cluster.
package struct MapContent: Sendable {
    package struct Dot: Hashable, Sendable {
        package let id: RecordID
        package let coordinate: Coordinate
        package let colour: Int
        /// From 1 to 16 if it is sized by a number, and otherwise 0.
        package var size = 0
    }

    package static let mostDots = 5000

    /// In the order of drawing, so larger ones come first.
    package private(set) var dots: [Dot] = []
    package private(set) var densities: [DensityImage] = []
    package private(set) var markers: [PlaceMarker] = []
    /// The user's own pins, which can be dragged. They stand above the rest.
    package private(set) var pins: [ListRow] = []
    /// The most important first.
    package private(set) var labels: [MapLabel] = []
    package private(set) var legends: [Legend] = []
    package let lines: [TrackLine]
    /// The part of them that belongs to the marked segment.
    package let markedLines: [TrackLine]
    package let flagged: [Dot]
    package let shapes: [VisibleShape]
    /// One for each of the shapes.
    package private(set) var shapeColours: [Int]
    package let credits: [String]

    init(_ frame: Frame<Record>, _ planned: OverviewPlan, of resolved: ResolvedState, palette: Palette) throws {
        markedLines = try planned.markedLines?.get().lines ?? []
        lines = try resolved.drawsHistory ? markedLines : planned.lines?.get().lines ?? frame.lines
        (shapes, shapeColours) = (frame.shapes, frame.shapes.map { _ in Colour.shape })
        flagged = frame.flaggedFixes.map { Dot(id: $0.id, coordinate: $0.coordinate, colour: Colour.flagged) }
        credits = Set(resolved.visibleLayers.flatMap(\.credits)).sorted { TextOrder.precedes($0, $1) }
        if let page = try planned.pins?.get(), page.nextPage == nil {
            pins = try page.rows.map { try ListRow($0, in: resolved, palette: palette) }
        }
        let pinned = Set(pins.map(\.id))
        let hasRoom = try planned.layers.reduce(0) { try $0 + ($1.dots == nil ? 0 : $1.count.get()) } <= Self.mostDots
        if !hasRoom {
            markers = try planned.markers?.get().markers.filter { $0.recordID.map(pinned.contains) != true } ?? []
        }
        var grid = LabelGrid(zoom: resolved.state.camera?.zoom ?? 0)
        for part in planned.layers where !(resolved.drawsHistory && part.layer.holdsVisits) {
            guard case let count = try part.count.get(), count > 0 else { continue }
            var candidates: [LayerMarks.Labelled]
            if part.layer.kind == .shapes {
                candidates = try addShapes(of: part, in: resolved)
            } else if hasRoom, let places = try part.dots?.get() {
                candidates = try addDots(places, of: part, in: resolved, without: pinned)
            } else {
                if pinned.first?.layer != part.layer.number { try addDensity(of: part, in: resolved) }
                candidates = try part.leadingPlaces(in: resolved)
            }
            candidates.removeAll { !grid.admits($0.coordinate) }
            labels += try part.labels(for: candidates, in: resolved)
        }
        labels = labels.filter { !$0.isArea } + labels.filter(\.isArea)
        legends.removeAll(where: \.isEmpty)
    }

    /// Returns the places to label, as `addShapes` does the shapes.
    private mutating func addDots(
        _ places: [PlaceDot], of part: LayerMarks, in resolved: ResolvedState, without pinned: Set<RecordID>
    ) throws -> [LayerMarks.Labelled] {
        var own = places.map {
            Dot(
                id: $0.id, coordinate: $0.coordinate, colour: part.classes.colour(of: $0.values[0]),
                size: part.sizes?.size(of: $0.values[1]) ?? 0)
        }
        if part.sizes != nil { own.sort { $0.size > $1.size } }
        dots += own.filter { !pinned.contains($0.id) }
        try legends.append(
            Legend(
                of: part.layer, in: resolved, classes: part.classes, sizes: part.sizes, shown: Set(own.map(\.colour))))
        guard part.style.labelBy == nil else { return own.map { ($0.id, $0.coordinate, $0.size) } }
        labels += MapLabel.ofAreas(places.compactMap { place in place.values[2].map { ($0.asText, place.coordinate) } })
        return []
    }

    private mutating func addDensity(of part: LayerMarks, in resolved: ResolvedState) throws {
        guard let density = try part.density?.get() else { return }
        let image = DensityImage(density, of: part.layer, colours: part.densityClasses?.colours ?? [])
        densities.append(image)
        try legends.append(
            part.densityClasses.map {
                try Legend(of: part.layer, in: resolved, classes: $0, sizes: nil, shown: image.shownColours)
            }
                ?? Legend(ofDensityIn: part.layer, upTo: image.densest))
    }

    private mutating func addShapes(of part: LayerMarks, in resolved: ResolvedState) throws -> [LayerMarks.Labelled] {
        let own = shapes.indices.filter { shapes[$0].id.layer == part.layer.number }
        let values = try part.classes.field.map {
            try part.selected.values(of: FieldName($0.name), for: own.map { shapes[$0].id })
        }
        for index in own { shapeColours[index] = part.classes.colour(of: values?[shapes[index].id]) }
        try legends.append(
            Legend(
                of: part.layer, in: resolved, classes: part.classes, sizes: nil,
                shown: Set(own.map { shapeColours[$0] })))
        guard part.style.labelBy != nil else { return [] }
        return own.compactMap { index in shapes[index].geometry.labelPoint.map { (shapes[index].id, $0, nil) } }
    }
}
