import AmbitStore

extension Geometry {
    /// Why a geometry, as it was written, cannot be used.
    var fault: String? {
        guard let vertex = paths.joined().first(where: { $0.wrapped == nil }) else {
            return paths.isEmpty ? "it has no vertices" : nil
        }
        return vertex.latitude.isNaN || vertex.longitude.isNaN
            ? "a vertex lacks a number" : SourceRecord.Position.given(vertex).fault
    }

    func mapVertices(_ transform: (Coordinate) -> Coordinate) -> Geometry {
        Geometry(lines: lines.map { $0.map(transform) }, polygons: polygons.map { $0.map { $0.map(transform) } })
    }

    /// A faultless geometry with its longitudes wrapped, its rings closed, and no part too short to be one.
    var normalized: Geometry {
        func path(_ written: [Coordinate], atLeast least: Int) -> [Coordinate] {
            var path = written.compactMap(\.wrapped)
            if least == 4, path.first != path.last { path.append(path[0]) }
            return path + Array(repeating: path[path.count - 1], count: max(0, least - path.count))
        }
        return Geometry(
            lines: lines.map { path($0, atLeast: 2) }, polygons: polygons.map { $0.map { path($0, atLeast: 4) } })
    }
}
