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
