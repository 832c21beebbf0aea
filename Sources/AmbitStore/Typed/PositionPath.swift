/// Where a developer's type keeps its position: the coding keys that lead to each number, joined by dots.
struct PositionPath: Hashable, Sendable {
    var latitude: String
    var longitude: String

    /// The usual spellings, in lower case.
    static let axisNames: [(latitude: String, longitude: String)] = [
        ("latitude", "longitude"), ("lat", "lon"), ("lat", "lng"), ("lat", "long"),
    ]
    static let plain = PositionPath(latitude: "latitude", longitude: "longitude")

    /// The path of the value that has both numbers, or nil if the type itself has them.
    var owner: String? { latitude.lastIndex(of: ".").map { String(latitude[..<$0]) } }

    var description: String { owner?.quoted ?? "\(latitude.quoted) and \(longitude.quoted)" }

    /// Whether its name says that it is where the value itself is, so that it cannot mean another place.
    var isConventional: Bool {
        owner.map { ["coordinate", "coordinates", "position", "location"].contains($0.lowercased()) } ?? true
    }

    /// Whether the property at `path` is one of the numbers, or has one in it.
    func passes(through path: String) -> Bool {
        [latitude, longitude].contains { $0 == path || $0.hasPrefix(path + ".") }
    }

    /// The number of `coordinate` that the property at `path` is, if it is either.
    func degrees(at path: String, of coordinate: Coordinate) -> Double? {
        path == latitude ? coordinate.latitude : path == longitude ? coordinate.longitude : nil
    }

    func renamed(by layout: StatedLayout) -> PositionPath {
        func renamed(_ path: String) -> String {
            let first = path.prefix { $0 != "." }
            return layout.newNames[String(first)].map { $0 + path.dropFirst(first.count) } ?? path
        }
        return PositionPath(latitude: renamed(latitude), longitude: renamed(longitude))
    }
}

extension PositionPath {
    /// The position that a property of type `Coordinate` is.
    init(coordinate path: String) { self.init(latitude: path + ".latitude", longitude: path + ".longitude") }
}

/// A property, or a pair of them, that could be its type's position.
struct PositionCandidate {
    let path: PositionPath
    /// Whether the layer has a column of its name.
    var hasColumn = false

    /// The coding key of the type's own property that has the latitude.
    var key: String { String(path.latitude.prefix { $0 != "." }) }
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

    /// Which of a type's own properties the positions that a layer has already stand for.
    ///
    /// A layer notes that at a type's first save. One that was imported, or saved in format 1, has no such note.
    /// There the position is the candidate that has no column, since every other property has one.
    func inLayer(noted: PositionPath?, isImported: Bool, layout: StatedLayout) throws -> PositionPath? {
        let withoutColumn = filter { !$0.hasColumn }
        if let noted = noted?.renamed(by: layout) {
            guard noted.isConventional, !contains(where: { $0.path == noted }) else { return noted }
            return withoutColumn.filter(\.path.isConventional).clearChoice ?? noted
        }
        let possible = withoutColumn.isEmpty && isImported ? self : withoutColumn
        guard possible.count > 1 else { return possible.first?.path }
        guard let choice = possible.stated(in: layout) ?? possible.clearChoice else {
            throw PropertyFault(possible[0].key, possible.ambiguity)
        }
        return choice
    }

    var ambiguity: String {
        "its position could be \(map(\.path.description).joined(separator: " or ")). "
            + "Say which in its recordLayout, with RecordLayout(position:)"
    }
}
