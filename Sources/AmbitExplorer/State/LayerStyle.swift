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
    package enum Part: String, Hashable, Sendable, Codable {
        case marks, colour, colourBy, sizeBy, labelBy
        /// A colour's number and a value, as in `5:Poor`. There may be one for each colour.
        case valueColour
    }

    package private(set) var marks = Marks.automatic
    /// The one colour of all its records. Without this or `colourBy`, the active layer is coloured by its category.
    package private(set) var colour: Int?
    package private(set) var colourBy: String?
    /// By colour, the value that has been given it. The other colours go to the commonest of the other values.
    private(set) var valueColours: [Int: String] = [:]
    package private(set) var sizeBy: String?
    package private(set) var labelBy: String?

    package init() {}

    /// Its choices as text.
    var parts: [(part: Part, value: String?)] {
        [
            (.marks, marks.rawValue), (.colour, colour.map(String.init)), (.colourBy, colourBy), (.sizeBy, sizeBy),
            (.labelBy, labelBy),
        ]
            + valueColours.sorted(by: <).map { (.valueColour, "\($0):\($1)") }
    }

    /// Nil, or text that makes no sense, sets the default.
    mutating func set(_ part: Part, to text: String?) {
        switch part {
        case .marks: marks = text.flatMap(Marks.init) ?? .automatic
        case .colour: (colour, colourBy, valueColours) = (text.flatMap { Int($0) }, nil, [:])
        case .colourBy: (colour, colourBy, valueColours) = (nil, text, [:])
        case .sizeBy: sizeBy = text
        case .labelBy: labelBy = text
        case .valueColour:
            guard let halves = text?.split(separator: ":", maxSplits: 1), halves.count == 2,
                let number = Int(halves[0]),
                (0..<Colour.categoryCount).contains(number)
            else { return }
            valueColours = valueColours.filter { $1 != halves[1] }
            valueColours[number] = String(halves[1])
        }
    }

    /// The style without the choices that the layer cannot follow.
    func valid(for layer: Layer) -> LayerStyle {
        var style = self
        style.colour = colour.flatMap { (0..<Colour.categoryCount).contains($0) ? $0 : nil }
        (style.colourBy, style.labelBy) = (layer.field(colourBy)?.name, layer.field(labelBy)?.name)
        if style.colourBy != colourBy || colourBy == nil && layer.roles[.category] == nil { style.valueColours = [:] }
        if layer.field(sizeBy)?.type != .number || layer.kind != .places { style.sizeBy = nil }
        return style
    }
}

extension LayerStyle {
    /// A saved style may lack the choices that were added after it.
    package init(from decoder: any Decoder) throws {
        let saved = try decoder.container(keyedBy: CodingKeys.self)
        marks = try saved.decodeIfPresent(Marks.self, forKey: .marks) ?? .automatic
        colour = try saved.decodeIfPresent(Int.self, forKey: .colour)
        colourBy = try saved.decodeIfPresent(String.self, forKey: .colourBy)
        valueColours = try saved.decodeIfPresent([Int: String].self, forKey: .valueColours) ?? [:]
        sizeBy = try saved.decodeIfPresent(String.self, forKey: .sizeBy)
        labelBy = try saved.decodeIfPresent(String.self, forKey: .labelBy)
    }
}
