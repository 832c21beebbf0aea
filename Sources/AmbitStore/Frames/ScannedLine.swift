/// An unbroken run of the fixes that a query selects.
struct ScannedLine {
    /// The fixes, in the order in which they join. Their ids mostly count up, so they take little room as ranges.
    private(set) var ids: [ClosedRange<Int64>]
    private(set) var name: String?
    /// Whether it is another segment of the same track as the line before it.
    private(set) var continuesTrack = false

    /// The time of its first fix. Lines without one come last.
    private var start = Double.infinity
    /// What the segments of one track share. Recordings that were imported into format 1 lack it.
    private var track: Int64?

    /// Tracks come in order of time, each with its segments together.
    static func all(of part: QueryScope.Part, on connection: Connection) throws -> [ScannedLine] {
        var lines: [ScannedLine] = []
        try part.selection.forEachID { id, follows in
            if follows { lines[lines.count - 1].append(id) } else { lines.append(ScannedLine(ids: [id...id])) }
        }
        for index in lines.indices { try lines[index].describe(in: part.schema, on: connection) }
        lines.sort { $0.firstID < $1.firstID }
        return tracks(of: lines).map(inOrder).sorted(by: { $0[0].precedes($1[0]) }).flatMap { segments in
            var segments = segments
            for index in segments.indices.dropFirst() { segments[index].continuesTrack = true }
            return segments
        }
    }

    private static func tracks(of lines: [ScannedLine]) -> [[ScannedLine]] {
        var tracks: [[ScannedLine]] = []
        var numbers: [Int64: Int] = [:]
        for line in lines {
            if let number = line.track.flatMap({ numbers[$0] }) {
                tracks[number].append(line)
            } else if let previous = tracks.last?.last, line.seemsToFollow(previous) {
                tracks[tracks.count - 1].append(line)
            } else {
                if let track = line.track { numbers[track] = tracks.count }
                tracks.append([line])
            }
        }
        return tracks
    }

    /// Where a segment has no time, only the order of the source is known.
    private static func inOrder(_ segments: [ScannedLine]) -> [ScannedLine] {
        segments.allSatisfy(\.start.isFinite) ? segments.sorted { $0.precedes($1) } : segments
    }

    private var firstID: Int64 { ids[0].lowerBound }

    private func precedes(_ other: ScannedLine) -> Bool { (start, firstID) < (other.start, other.firstID) }

    /// Without their track, lines are taken for its segments if they have its name and start within half a day.
    private func seemsToFollow(_ other: ScannedLine) -> Bool {
        track == nil && other.track == nil && name != nil && name == other.name
            && (start == other.start || abs(start - other.start) < 12 * 3600)
    }

    private mutating func append(_ id: Int64) {
        if let last = ids.last, last.upperBound < id, last.upperBound + 1 == id {
            ids[ids.count - 1] = last.lowerBound...id
        } else {
            ids.append(id...id)
        }
    }

    private mutating func describe(in schema: LayerSchema, on connection: Connection) throws {
        let sql = """
            SELECT fix.time, r.name, r.track
            FROM (SELECT \(schema.sql(.time)) AS time, \(schema.sql("ambit_recording")) AS recording
                FROM \(schema.table) WHERE _rowid_ = ?) fix
            LEFT JOIN ambit_recordings r ON r.id = fix.recording AND r.layer = \(schema.id)
            """
        try connection.statement(sql).withRow(id: firstID) { row in
            (start, name, track) = (row.seconds(0) ?? .infinity, row.text(1), row.isNull(2) ? nil : row.integer(2))
        }
    }
}
