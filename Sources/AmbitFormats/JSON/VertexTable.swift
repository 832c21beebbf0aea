import AmbitStore

/// The vertices of a GeoJSON feature that gives each of them a time, and so is a track.
///
/// GeoJSON has no place for those times. Programs put them in a list among the properties, under many names, or after
/// the height in each position.
struct VertexTable {
    private typealias Column = (name: String, values: [JSONNode])

    private static let altitudeNames: Set = ["altitude", "altitudes", "alt", "ele", "elevation", "elevations"]

    let coordinates: [Coordinate]
    private(set) var heights: [Double]
    private(set) var times: [JSONNode] = []
    /// The other lists that have a value for each vertex.
    private(set) var columns: [(name: String, values: [JSONNode])] = []
    /// The numbers of each line's vertices.
    private(set) var lines: [[Int]] = []

    /// Whether a list has the heights too.
    var hasAltitudes: Bool { columns.contains { Self.altitudeNames.contains($0.name.lowercased()) } }

    /// Nil if the vertices have no times. `properties` are those that are arrays or objects.
    init?(_ geometry: GeoJSONGeometry, properties: [(name: String, json: [UInt8])], in file: SourceFile) {
        let hasLines = !geometry.lines.isEmpty
        // A point's list of one date is no track, unless it is where converters put one.
        let candidates = properties.filter { hasLines || ["coordTimes", "coordinateProperties"].contains($0.name) }
        guard !candidates.isEmpty || geometry.lines.first?.first.map({ $0.z.isFinite || $0.m.isFinite }) == true else {
            return nil
        }
        let paths = geometry.lines + geometry.points.map { [$0] }
        let positions = Array(paths.joined())
        guard !positions.isEmpty else { return nil }
        (coordinates, heights) = (positions.map(\.coordinate), positions.map(\.z))
        var namedTimes: Int?
        for (property, json) in candidates {
            let node = (try? JSONNode(json, in: file, line: 0)) ?? .null
            for (name, list) in node.members.isEmpty ? [(property, node)] : node.members {
                guard let values = Self.values(in: list, for: paths, mayNest: hasLines) else { continue }
                // These are the times by their name alone, even where a recording had none.
                if name == "coordTimes" || name == "times" && property == "coordinateProperties" {
                    namedTimes = namedTimes ?? columns.count
                }
                columns.append((name, values))
            }
        }
        if let index = namedTimes ?? (hasLines ? Self.likeliestTimes(among: columns) : nil) {
            times = columns.remove(at: index).values
        } else if hasLines, case let fourth = positions.map({ JSONNode.number($0.m) }), Self.areTimes(fourth) {
            times = fourth
        } else if hasLines, case let third = heights.map(JSONNode.number), Self.areTimes(third) {
            (times, heights) = (third, heights.map { _ in .nan })
        } else {
            return nil
        }
        divide(into: paths.map(\.count))
    }

    /// An export cuts a line at 180°, and marks the vertices that it adds there. Without them it is one line again.
    private mutating func divide(into lengths: [Int]) {
        if let index = columns.firstIndex(where: { $0.name == ReservedField.cut }) {
            let marks = columns.remove(at: index).values
            lines = [marks.indices.filter { !marks[$0].isTrue }]
            return
        }
        var start = 0
        for length in lengths {
            lines.append(Array(start..<start + length))
            start += length
        }
    }

    /// A list's value for each vertex, whether it is flat or has a list for each line.
    private static func values(in list: JSONNode, for paths: [[GeoJSONGeometry.Position]], mayNest: Bool) -> [JSONNode]?
    {
        let (elements, lengths) = (list.elements, paths.map(\.count))
        if mayNest, elements.map(\.elements.count) == lengths { return elements.flatMap(\.elements) }
        return elements.count == lengths.reduce(0, +) ? elements : nil
    }

    private static func likeliestTimes(among columns: [Column]) -> Int? {
        // OpenStreetMap numbers a new road's nodes one after another, with ids as large as times.
        let ids: Set = ["id", "ids", "node", "nodes", "ref", "refs", "nds"]
        let timed = columns.indices.filter {
            !NameWords(columns[$0].name).mentions(ids) && areTimes(columns[$0].values)
        }
        return timed.first { columns[$0].name.lowercased().contains("time") } ?? timed.first
    }

    /// Whether nearly all are dates with a time of day, or else seconds or milliseconds since 1970 that keep rising.
    private static func areTimes(_ values: [JSONNode]) -> Bool {
        let given = values.filter(\.exists)
        guard given.count > 1, given.count * 2 > values.count else { return false }
        let numbers = given.compactMap(\.double)
        guard numbers.count == given.count else {
            let dates = given.count { value in
                let text = Array((value.text ?? "").utf8)[...]
                guard text.count > 10 else { return false }
                return Timestamp(iso: text) != nil
                    || [DateOrder.dayFirst, .monthFirst].contains { Timestamp(spelled: text, order: $0) != nil }
            }
            return dates * 10 >= given.count * 9
        }
        // From 1989 to 2065, mostly in steps of less than a day.
        return [1, 1e3].contains { (unit: Double) in
            let steps = zip(numbers, numbers.dropFirst()).count { (0...86_400 * unit).contains($1 - $0) }
            return numbers.allSatisfy((6e8 * unit..<3e9 * unit).contains) && steps * 10 >= (numbers.count - 1) * 9
        }
    }
}
