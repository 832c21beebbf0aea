import AmbitStore

/// What one layer's style asks of the screen's plan. Which marks are drawn is known only once they are counted, so it
/// asks for all that could be.
struct LayerMarks {
    /// A record that could get a label, with the size of its dot if it is a place.
    typealias Labelled = (id: RecordID, coordinate: Coordinate, size: Int?)

    private static let mostLeadingPlaces = 200

    let layer: Layer
    let selected: Plan.SelectedLayer
    let style: LayerStyle
    let classes: Classification
    let sizes: SizeScale?
    let count: Planned<Int>
    /// Each place with the values of its colour, its size and its area, unless there are too many.
    private(set) var dots: Planned<[PlaceDot]?>?
    private(set) var density: Planned<ClassDensity>?
    /// Nil where the density's colours tell its counts.
    private(set) var densityClasses: Classification?
    private let query: Query<Record>

    init(
        of layer: Layer, selected: Plan.SelectedLayer, by query: Query<Record>, in resolved: ResolvedState,
        palette: Palette
    ) throws {
        (self.layer, self.selected, self.query) = (layer, selected, query)
        (style, classes, sizes) = try (
            resolved.style(of: layer), palette[layer.number], SizeScale(of: layer, in: resolved)
        )
        count = resolved.plan.count(in: [selected])
        guard layer.kind == .places else { return }
        let isActive = layer.name == resolved.state.activeLayerName
        if style.marks != .density {
            let area = isActive && resolved.state.filters.area == nil ? layer.roles[.area] : nil
            dots = resolved.plan.dots(
                in: [selected], limit: MapContent.mostDots, with: [classes.field?.name, sizes?.field.name, area])
        }
        guard style.marks != .clusters else { return }
        // The commonest category is the same nearly everywhere, so unless it was asked for, the counts tell more.
        densityClasses = isActive && style.colourBy == nil && style.colour == nil ? nil : classes
        density = try resolved.plan.density(
            of: selected, in: query.drawnViewport, cellSize: DensityImage.cellSize,
            classes: densityClasses?.filters ?? [],
            areOrdered: classes.field?.hasBins == true)
    }

    /// The places to label where there are too many for dots: the largest, or else the first.
    func leadingPlaces(in resolved: ResolvedState) throws -> [Labelled] {
        guard style.labelBy != nil else { return [] }
        var query = query
        (query.sort, query.limit) = (
            sizes.map { Sort(FieldName($0.field.name), descending: true) }, Self.mostLeadingPlaces
        )
        return try resolved.plan.page(query, in: [selected]).get().rows.compactMap { row in
            row.coordinate.map { (row.id, $0, 0) }
        }
    }

    func labels(for records: [Labelled], in resolved: ResolvedState) throws -> [MapLabel] {
        guard let field = layer.field(style.labelBy) else { return [] }
        let values = try selected.values(of: FieldName(field.name), for: records.map(\.id))
        return try records.compactMap { id, coordinate, size in
            guard let value = values[id], !value.asText.allSatisfy(\.isWhitespace) else { return nil }
            let text =
                try value.string.map { ShownValue(plain: String($0.prefix(40))) }
                ?? resolved.shown(limit: value.date?.timeIntervalSince1970, on: field, in: layer)
                ?? ShownValue(value, isLabel: layer.isIdentifier(field))
            return text.map { MapLabel(text: $0, coordinate: coordinate, beside: size) }
        }
    }
}
