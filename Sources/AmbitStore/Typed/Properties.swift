import Foundation

/// A value of an app's own type, split into the properties that it encodes.
struct Properties {
    let all: [Property]
    private let typeName: String

    /// Nested values are searched for a position only this deep, since a type can contain itself.
    private static let deepestPosition = 4

    init<Value: Encodable>(of value: Value) throws {
        typeName = "\(Value.self)"
        guard let all = try Property.encoded(value) else {
            throw AmbitError(
                .wrongType, about: typeName,
                "\(typeName) cannot be stored: it must encode as one flat set of named properties.")
        }
        self.all = all
    }

    subscript(name: String) -> Property? { all.first { $0.name == name } }

    func stored(_ property: Property) throws -> StoredValue {
        do { return try StoredValue(encoding: property.value) } catch {
            throw AmbitError(
                .wrongType, about: property.name,
                "The property \(property.name.quoted) of \(typeName) cannot be stored: \(error).")
        }
    }

    /// The type's own coordinates, and its own latitude and longitude.
    var ownPositions: [PositionCandidate] { Self.positions(among: all, under: "") }

    /// The positions inside its other properties.
    var nestedPositions: [PositionCandidate] { Self.positions(inside: all, under: "", depth: 1) }

    /// The position at `path`, or nil if it is inside a nil.
    func coordinate(at path: PositionPath) throws -> Coordinate? {
        let (latitude, longitude) = try (degrees(at: path.latitude), degrees(at: path.longitude))
        // A nested value keeps its own copy, so half a position loses nothing there.
        if latitude == nil && longitude == nil || path.owner != nil && (latitude == nil || longitude == nil) {
            return nil
        }
        return Coordinate(latitude: latitude ?? .nan, longitude: longitude ?? .nan)
    }

    private func degrees(at path: String) throws -> Double? {
        var (siblings, value) = (Optional(all), (any Encodable)?.none)
        for key in path.split(separator: ".") {
            if let outer = value { siblings = Property.all(of: outer) }
            guard let property = siblings?.first(where: { $0.name == key }) else { throw noNumber(at: path) }
            guard let wrapped = property.wrapped else { return nil }
            value = wrapped
        }
        guard let value, let number = try? StoredValue(encoding: value).cell.double else { throw noNumber(at: path) }
        return number
    }

    private func noNumber(at path: String) -> AmbitError {
        AmbitError(
            .wrongType, about: path, "\(path.quoted) cannot be the position of \(typeName); expected a stored number.")
    }

    private static func positions(among properties: [Property], under prefix: String) -> [PositionCandidate] {
        func number(named name: String) -> Property? {
            properties.first { $0.type is any Numeric.Type && $0.name.lowercased() == name }
        }
        let pair = PositionPath.axisNames.lazy.compactMap { names -> PositionCandidate? in
            guard let latitude = number(named: names.latitude), let longitude = number(named: names.longitude) else {
                return nil
            }
            return PositionCandidate(
                path: PositionPath(latitude: prefix + latitude.name, longitude: prefix + longitude.name))
        }.first
        let coordinates = properties.filter { $0.type == Coordinate.self }.map {
            PositionCandidate(path: PositionPath(coordinate: prefix + $0.name))
        }
        return (pair.map { [$0] } ?? []) + coordinates
    }

    private static func positions(inside properties: [Property], under prefix: String, depth: Int)
        -> [PositionCandidate]
    {
        properties.flatMap { property -> [PositionCandidate] in
            // A dictionary encodes as a struct does, but its keys differ from value to value.
            guard depth <= deepestPosition, property.type != Coordinate.self,
                !(property.type is any Collection.Type), !StoredProperty.isPlain(property.type),
                let inner = property.example.flatMap(Property.all)
            else { return [] }
            let prefix = prefix + property.name + "."
            return positions(among: inner, under: prefix) + positions(inside: inner, under: prefix, depth: depth + 1)
        }
    }
}

/// A property, or a pair of them, that could be its type's position.
struct PositionCandidate {
    let path: PositionPath
    /// Whether the layer has a column of its name.
    var hasColumn = false

}

extension PositionPath {
    /// The coding key of the top-level property that holds the latitude.
    var key: String { String(latitude.prefix { $0 != "." }) }
}

extension [PositionCandidate] {
    /// The only one, or the only one whose name says that it is the position.
    var clearChoice: PositionPath? {
        let paths = map(\.path)
        if paths.contains(.plain) { return .plain }
        let conventional = paths.filter(\.isConventional)
        return paths.count == 1 ? paths[0] : conventional.count == 1 ? conventional[0] : nil
    }

    func stated(in layout: StatedLayout) -> PositionPath? {
        map(\.path).first { $0 == layout.position || $0.owner != nil && $0.owner == layout.positionOwner }
    }

    /// Decides which of a type's top-level properties a layer's existing positions belong to.
    ///
    /// A layer stores that path at a type's first save. One that was imported, or saved in format 1, has none. There
    /// the position is the candidate that has no column, since every other property has one.
    func inLayer(stored: PositionPath?, isImported: Bool, layout: StatedLayout) throws -> PositionPath? {
        let withoutColumn = filter { !$0.hasColumn }
        if let stored = stored?.renamed(by: layout) {
            guard stored.isConventional, !contains(where: { $0.path == stored }) else { return stored }
            return withoutColumn.filter(\.path.isConventional).clearChoice ?? stored
        }
        let possible = withoutColumn.isEmpty && isImported ? self : withoutColumn
        guard possible.count > 1 else { return possible.first?.path }
        guard let choice = possible.stated(in: layout) ?? possible.clearChoice else {
            throw PropertyFault(possible[0].path.key, possible.ambiguity)
        }
        return choice
    }

    var ambiguity: String {
        "its position could be \(map(\.path.description).joined(separator: " or ")). "
            + "Say which in its recordLayout, with RecordLayout(position:)"
    }
}

extension Properties {
    /// The type's position: the one that it states, or else the one that its layer has, or else the clear choice.
    func position(of type: Any.Type, keeping held: PositionPath?) throws -> PositionPath? {
        let (layout, own) = (StatedLayout(of: type), ownPositions)
        if let stated = layout.position { return stated }
        guard let owner = layout.positionOwner else {
            if let held, own.contains(where: { $0.path == held }) { return held }
            if let held, let property = self[held.key], held.owner != nil,
                property.wrapped == nil || nestedPositions.contains(where: { $0.path == held })
            {
                return held
            }
            return own.isEmpty ? held == nil ? nestedPositions.clearChoice : nil : own.clearChoice
        }
        if let stated = own.stated(in: layout) ?? nestedPositions.stated(in: layout) { return stated }
        // If the stated owner is nil and has no example, its properties are unknown, so the layer's position stays.
        if let property = self[String(owner.prefix { $0 != "." })], property.example == nil {
            return held?.owner == owner ? held : nil
        }
        throw AmbitError(
            .wrongType, about: owner,
            "\(owner.quoted) cannot be the position of \(type); expected a stored Coordinate, or a value with a latitude and a longitude."
        )
    }
}
