import Foundation

/// A value of a developer's type, taken apart into the fields of a record.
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
