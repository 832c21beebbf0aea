import AmbitIndex

/// Streams all that a query selects in one layer, for an export. It is valid only inside the closure that receives it.
package struct LayerScan {
    /// A record with its values as they are in the table.
    package struct Row {
        package var coordinate: Coordinate?
        /// An unplaced record's position as it was written.
        package var badPosition: String?
        package var geometry: Geometry?
        /// The heights of a shape's vertices, as JSON.
        package var heights: String?
        package var name: String?
        package var description: String?
        package var time: Timestamp?
        /// One for each of the scan's fields. A time keeps its offset from UTC, as ISO 8601 text.
        package var values: [FieldValue] = []
        /// For a fix, 1 if it has been flagged as bad and 0 if it has been marked as good.
        package var flag = FieldValue.null
        /// For a fix, whether it follows the last one on the same line, with none left out between them.
        package var continuesLine = false
        /// Whether a fix's line is another segment of the same track as the line before.
        package var continuesTrack = false
        /// The name of the recording that a fix is part of.
        package var lineName: String?
        /// The sport that the recording states.
        package var lineSport: String?
    }

    package struct Field {
        package let name: String
        package let type: FieldType
        /// The built-in column that holds it, if one does.
        package let builtIn: String?
        /// Whether it is a built-in column whose role a user has given to another field.
        package let isDisplaced: Bool
        package let label: String?
        package let roles: [FieldRole]
        /// Those of its roles that a user chose.
        package let chosenRoles: [FieldRole]
        /// Whether its source gave it arrays or objects. Nil if no import has said.
        package let isJSON: Bool?
    }

    package var name: String { schema.name }
    package var kind: Layer.Kind { schema.kind }
    package var keyFields: [String] { schema.keyFields }
    /// Without the position, and without built-in fields that nothing has filled.
    package private(set) var fields: [Field] = []
    /// Whether any text is blank, which a reader takes for no value, or has control characters.
    package private(set) var needsVerbatimText = false
    /// How many of the query's records are left out, since they touch a private zone.
    package internal(set) var privateCount = 0
    package var hasNamedLines: Bool { lines.contains { $0.name != nil } }
    package var hasSegments: Bool { lines.contains(where: \.continuesTrack) }

    private let schema: LayerSchema
    private let selection: Selection
    private let connection: Connection
    private let columns: [LayerSchema.Column]
    private let lines: [ScannedLine]

    init(_ selection: Selection, of schema: LayerSchema, on connection: Connection) throws {
        (self.selection, self.schema, self.connection) = (selection, schema, connection)
        let builtIn = Set(schema.kind.builtInFields.map(\.name))
        let values = try schema.fieldColumns.filter { column in
            guard builtIn.contains(column.name) else { return true }
            return try column.name != "latitude" && column.name != "longitude"
                && (!column.fieldNames.isEmpty
                    || connection.exists("SELECT 1 FROM \(schema.table) WHERE \(column.name.sqlName) NOTNULL"))
        }
        // An import finds a column of exact values again by the name of its field.
        columns =
            values
            + values.compactMap { column in
                schema.exactColumn(of: column).map {
                    .init(name: $0, type: .text, fieldNames: [StoredValue.exactColumn(of: column.fieldName)])
                }
            }
        lines = schema.kind == .track ? try ScannedLine.all(selection, of: schema, on: connection) : []
        fields = try columns.map { try describe($0, isBuiltIn: builtIn.contains($0.name)) }
        let control = "'*[' || char(1, 45, 8, 14, 45, 31) || ']*'"
        let tests = values.filter { $0.type == .text }.map(\.name.sqlName).map {
            "trim(\($0), char(9, 10, 11, 12, 13, 32)) = '' OR typeof(\($0)) = 'text' AND (\($0) GLOB \(control) OR instr(CAST(\($0) AS BLOB), x'00'))"
        }
        needsVerbatimText = try hasRow(where: "1 IN (\(tests.joined(separator: ", ")))")
    }

    /// The positions among `fields` of those that may give a record its name, description or time.
    package func fields(playing role: FieldRole) -> [Int] {
        schema.columns(playing: role).compactMap(columns.firstIndex)
    }

    /// Whether any of the layer's records has a value in one of Ambit's own columns.
    package func hasValues(in column: String) throws -> Bool { try hasRow(where: "\(schema.sql(column)) NOTNULL") }

    /// Whether the layer has what an import would take for a mistake: a position of 0, 0, a carriage return, or a
    /// value that is not of its field's type.
    package func hasIrregularValues() throws -> Bool {
        let tests = columns.map { column in
            let sql = column.name.sqlName
            return column.type == .text ? "instr(\(sql), char(13))" : "typeof(\(sql)) = 'text'"
        }
        let isAtZero = kind == .shapes ? "0" : schema.positionSQL.map { "\($0) = 0" }.joined(separator: " AND ")
        // A list, unlike a chain of ORs, has no limit on its depth.
        return try hasRow(where: "1 IN (\((tests + [isAtZero]).map { "(\($0)) > 0" }.joined(separator: ", ")))")
    }

    /// Gives fixes line by line in order of time, and other records in the order that they were added.
    package func forEachRow(_ body: (Row) throws -> Void) throws {
        let own = kind == .track ? "ambit_flag" : kind == .shapes ? "ambit_heights" : "ambit_bad_position"
        let fixed =
            schema.positionSQL + [
                schema.sql(.name), schema.sql(.description), schema.sql(.time), schema.sql("ambit_utc_offset"),
                schema.sql(own),
            ]
        let list = (fixed + columns.map(\.name.sqlName)).joined(separator: ", ")
        let statement = try connection.statement("SELECT \(list) FROM \(schema.table) WHERE _rowid_ = ?")
        var row = Row()
        func send(_ id: Int64) throws {
            try statement.withRow(id: id) { found in
                if kind == .shapes { row.geometry = found.geometry(0) } else { row.coordinate = found.coordinate(0) }
                switch kind {
                case .places: row.badPosition = row.coordinate == nil ? found.text(6) : nil
                case .shapes: row.heights = found.text(6)
                case .track: row.flag = found.number(6).isNaN ? .null : .integer(found.number(6) == 0 ? 0 : 1)
                }
                (row.name, row.description) = (found.text(2), found.text(3))
                let offset = abs(found.number(5)) < 86_400 ? Int(found.number(5)) : nil
                row.time = Self.time(at: 4, in: found, utcOffset: offset)
                row.values = columns.indices.map { value(of: $0, at: fixed.count + $0, in: found, utcOffset: offset) }
                try body(row)
            }
        }
        for line in lines {
            (row.lineName, row.continuesTrack, row.continuesLine) = (line.name, line.continuesTrack, false)
            row.lineSport = line.sport
            for id in line.ids.joined() {
                try send(id)
                row.continuesLine = true
            }
        }
        guard kind != .track else { return }
        var ids: [Int64] = []
        try selection.forEachID { id, _ in ids.append(id) }
        ids.sort()
        try ids.forEach(send)
    }

    private func describe(_ column: LayerSchema.Column, isBuiltIn: Bool) throws -> Field {
        let layer = FieldValue(schema.id)
        let roles = FieldRole.allCases.filter(column.roles.contains)
        let chosen = try roles.filter { role in
            // A choice is not exported if a built-in column that only edits have filled takes precedence over it. On
            // import, the choice would displace that column.
            let isOutranked = role.hasColumn && columns.contains { $0.name == role.rawValue && !$0.isDisplaced }
            let sql = "SELECT 1 FROM ambit_roles WHERE layer = ? AND role = ? AND is_chosen"
            return try (!isOutranked || column.name == role.rawValue)
                && connection.exists(sql, layer, .text(role.rawValue))
        }
        let isJSON = try connection.integer(
            "SELECT is_json FROM ambit_fields WHERE layer = ? AND name = ? AND is_json NOTNULL", layer,
            .text(column.fieldName))
        return Field(
            name: column.fieldName, type: column.type, builtIn: isBuiltIn ? column.name : nil,
            isDisplaced: column.isDisplaced, label: column.label, roles: roles, chosenRoles: chosen,
            isJSON: isJSON.map { $0 != 0 })
    }

    private func hasRow(where condition: String) throws -> Bool {
        try connection.exists("SELECT 1 FROM \(schema.table) WHERE \(condition) LIMIT 1")
    }

    private func value(of field: Int, at column: Int, in row: Statement, utcOffset: Int?) -> FieldValue {
        let type = fields[field].type
        guard type == .time else { return row.value(column, as: type) }
        let (stored, isBuiltIn) = (row.value(column), fields[field].builtIn != nil)
        guard isBuiltIn || stored.string == nil else { return stored }
        return Self.time(at: column, in: row, utcOffset: isBuiltIn ? utcOffset : nil).map { .text($0.iso) } ?? stored
    }

    /// A time with its offset from UTC: the one in its text, or else the record's.
    private static func time(at column: Int, in row: Statement, utcOffset: Int?) -> Timestamp? {
        let written = row.number(column).isNaN ? row.text(column).flatMap { Timestamp(iso: $0) } : nil
        return row.seconds(column).map { Timestamp(seconds: $0, utcOffset: written?.utcOffset ?? utcOffset) }
    }
}

/// An unbroken run of the fixes that a query selects.
private struct ScannedLine {
    /// The fixes, in the order in which they join. Their ids mostly count up, so they take little room as ranges.
    private(set) var ids: [ClosedRange<Int64>]
    private(set) var name: String?
    private(set) var sport: String?
    /// Whether it is another segment of the same track as the line before it.
    private(set) var continuesTrack = false

    /// The time of its first fix. Lines without one come last.
    private var start = Double.infinity
    /// What the segments of one track share. Recordings that were imported into format 1 lack it.
    private var track: Int64?

    /// Tracks come in order of time, each with its segments together.
    static func all(_ selection: Selection, of schema: LayerSchema, on connection: Connection) throws -> [ScannedLine] {
        var lines: [ScannedLine] = []
        try selection.forEachID { id, follows in
            if follows { lines[lines.count - 1].append(id) } else { lines.append(ScannedLine(ids: [id...id])) }
        }
        for index in lines.indices { try lines[index].describe(in: schema, on: connection) }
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

    /// Lines with no stored track count as segments of one track if they have the same name and start within 12 hours.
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
            SELECT fix.time, r.name, r.track, r.sport
            FROM (SELECT \(schema.sql(.time)) AS time, \(schema.sql("ambit_recording")) AS recording
                FROM \(schema.table) WHERE _rowid_ = ?) fix
            LEFT JOIN ambit_recordings r ON r.id = fix.recording AND r.layer = \(schema.id)
            """
        try connection.statement(sql).withRow(id: firstID) { row in
            (start, name, track) = (row.seconds(0) ?? .infinity, row.text(1), row.isNull(2) ? nil : row.integer(2))
            sport = row.text(3)
        }
    }
}
