import AmbitStore

/// What one layer's colours and sizes on the map mean.
package struct Legend: Hashable, Sendable, Encodable {
    package struct Entry: Hashable, Sendable, Encodable {
        package let colour: Int
        package let text: Phrase
    }

    /// A field, and the values of the smallest and the largest dots.
    package struct Sizes: Hashable, Sendable, Encodable {
        package let label: String
        package let least: Double
        package let greatest: Double
    }

    package let layer: String
    /// The field that the colours stand for.
    package private(set) var title: String?
    package private(set) var entries: [Entry] = []
    /// If the colours are the ramp of a density, the count of a cell at its far end. It starts at 1.
    package private(set) var densest: Int?
    package private(set) var sizes: Sizes?

    init(ofDensityIn layer: Layer, upTo densest: Int) { (self.layer, self.densest) = (layer.name, densest) }

    /// Of a field's values, only those whose colours are `shown` get an entry.
    init(of layer: Layer, in resolved: ResolvedState, classes: Classification, sizes: SizeScale?, shown: Set<Int>)
        throws
    {
        (self.layer, title) = (layer.name, classes.field?.label)
        self.sizes = sizes.map {
            Sizes(label: $0.field.label, least: $0.range.lowerBound, greatest: $0.range.upperBound)
        }
        var rest: ShownValue = "None"
        switch (classes.rule, classes.field) {
        case (.values(let values), let field?):
            if try resolved.values(of: field, in: layer).count(where: { !$0.value.asText.isEmpty }) > values.count {
                rest = "Other"
            }
            entries = zip(classes.colours, values.map(\.value)).filter { shown.contains($0.0) }.map {
                Entry(colour: $0, text: [$1.bool.map { .truth(value: $0) } ?? ShownValue(plain: $1.asText)])
            }
        case (.breaks(let breaks), let field?):
            let ends = try [nil] + breaks.map { try resolved.shown(limit: $0, on: field, in: layer) } + [nil]
            entries = classes.colours.enumerated().map {
                Entry(colour: $1, text: Phrase(from: ends[$0], below: ends[$0 + 1]))
            }
        default:
            // One colour needs explaining only if it was chosen to tell this layer from others.
            if resolved.style(of: layer).colour != nil, resolved.visibleLayers.count > 1 {
                entries = classes.colours.map { Entry(colour: $0, text: [ShownValue(plain: layer.name)]) }
            }
        }
        if shown.contains(Colour.other) { entries.append(Entry(colour: Colour.other, text: [rest])) }
    }

    var isEmpty: Bool { entries.isEmpty && densest == nil && sizes == nil }
}
