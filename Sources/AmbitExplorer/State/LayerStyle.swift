import AmbitStore

/// How a layer of places or shapes is drawn, as the user chose it. It names fields, which may have gone since.
package struct LayerStyle: Hashable, Sendable, Codable {
    /// What stands for places where there are too many for dots.
    package enum Marks: String, Hashable, Sendable, Codable {
        /// Their density, which turns into dots.
        case automatic
        case clusters
        /// Their density, however few they are.
        case density
    }

    /// One of its choices. The raw values are their names in a link.
    package enum Part: String, Hashable, Sendable, Codable, CaseIterable {
        case marks, colour, colourBy, sizeBy, labelBy
    }

    package private(set) var marks = Marks.automatic
    /// The one colour of all its records. Without this or `colourBy`, the active layer is coloured by its category.
    package private(set) var colour: Int?
    package private(set) var colourBy: String?
    package private(set) var sizeBy: String?
    package private(set) var labelBy: String?

    package init() {}

    /// A choice as text. Nil, or text that makes no sense, sets its default.
    package subscript(part: Part) -> String? {
        get {
            switch part {
            case .marks: marks.rawValue
            case .colour: colour.map(String.init)
            case .colourBy: colourBy
            case .sizeBy: sizeBy
            case .labelBy: labelBy
            }
        }
        set {
            switch part {
            case .marks: marks = newValue.flatMap(Marks.init) ?? .automatic
            case .colour: (colour, colourBy) = (newValue.flatMap { Int($0) }, nil)
            case .colourBy: (colour, colourBy) = (nil, newValue)
            case .sizeBy: sizeBy = newValue
            case .labelBy: labelBy = newValue
            }
        }
    }

    /// The style without the choices that the layer cannot follow.
    func valid(for layer: Layer) -> LayerStyle {
        var style = self
        style.colour = colour.flatMap { (0..<Colour.categoryCount).contains($0) ? $0 : nil }
        (style.colourBy, style.labelBy) = (layer.field(colourBy)?.name, layer.field(labelBy)?.name)
        if layer.field(sizeBy)?.type != .number || layer.kind != .places { style.sizeBy = nil }
        return style
    }
}
