// Decides whether an app's own type is drawn as a shape, and which of its properties that is.
extension Properties {
    /// The type's own properties that are geometries.
    var geometries: [Property] { all.filter { $0.type == Geometry.self } }

    /// The kind of layer that the type needs. A layer that is there already keeps its kind if the type can do with it.
    func layerKind(of type: Any.Type, existing: Layer.Kind?) throws -> Layer.Kind {
        let layout = StatedLayout(of: type)
        if layout.shape != nil { return .shapes }
        guard !geometries.isEmpty, existing != .places, layout.position == nil, layout.positionOwner == nil else {
            return .places
        }
        // A shape cannot be nil, so a type whose geometry may be is drawn at its position if it has one.
        let isPlace = geometries.allSatisfy(\.isOptional) && !(ownPositions + nestedPositions).isEmpty
        return isPlace && existing != .shapes ? .places : .shapes
    }

    /// The name of the property that is the type's shape: the one that its layer has, or else the one that it states,
    /// or else its only geometry.
    func shape(of type: Any.Type, keeping held: String?) throws -> String {
        let (layout, names) = (StatedLayout(of: type), geometries.map(\.name))
        func refusal(about subject: String, _ reason: String) -> AmbitError {
            AmbitError(.wrongType, about: subject, "\(type) cannot be stored as a shape: \(reason).")
        }
        if let stated = layout.shape, !names.contains(stated) {
            throw refusal(about: stated, "\(stated.quoted) is not a stored Geometry of its own")
        }
        if let held = held.map({ layout.newNames[$0] ?? $0 }) {
            guard names.contains(held), layout.shape ?? held == held else {
                throw refusal(
                    about: held,
                    "its layer's shapes were saved as \(held.quoted). List a renamed property in its recordLayout")
            }
            return held
        }
        guard let choice = layout.shape ?? (names.count == 1 ? names[0] : nil) else {
            throw refusal(about: "\(type)", Self.ambiguity(among: names))
        }
        return choice
    }

    static func ambiguity(among shapes: [String]) -> String {
        "its shape could be \(shapes.map(\.quoted).joined(separator: " or ")). "
            + "Say which in its recordLayout, with RecordLayout(shape:)"
    }
}
