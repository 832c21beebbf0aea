import AmbitStore
import Foundation

/// One table of an SQLite database. A Core Data store's gets its entity's names, dates and ids back.
struct DatabaseTable {
    /// What the table holds: its name, or its entity's.
    let title: String
    let isCoreData: Bool
    let header: [String]
    private(set) var positions: PositionColumns?

    private let database: ForeignDatabase
    private let name: String
    private let columns: [ForeignDatabase.Column]
    /// Core Data's names for its entities, by number.
    private let entities: [Int64: String]

    static func all(in database: ForeignDatabase, options: ImportOptions) throws -> [DatabaseTable] {
        let names = try database.tables()
        guard names.contains("Z_PRIMARYKEY") else {
            return try names.map { try DatabaseTable($0, in: database, entities: nil, options: options) }
        }
        var entities: [Int64: String] = [:]
        try database.forEachRow(of: "Z_PRIMARYKEY", columns: ["Z_ENT", "Z_NAME"]) { row in
            if case .integer(let number) = row[0] { entities[number] = row[1].string }
        }
        // The other tables are Core Data's own bookkeeping.
        return try names.filter { $0.hasPrefix("Z") && !$0.hasPrefix("Z_") }.map {
            try DatabaseTable($0, in: database, entities: entities, options: options)
        }
    }

    private init(_ name: String, in database: ForeignDatabase, entities: [Int64: String]?, options: ImportOptions)
        throws
    {
        (self.name, self.database, self.entities) = (name, database, entities ?? [:])
        var columns = try database.columns(of: name)
        isCoreData = entities != nil || columns.contains { $0.name == "Z_PK" }
        title = entities?.values.first { "Z" + $0.uppercased() == name } ?? name
        if isCoreData {
            // Which entity a row is matters only where sub-entities share the table.
            var kinds = Set<FieldValue>()
            if columns.contains(where: { $0.name == "Z_ENT" }) {
                try database.forEachRow(of: name, columns: ["Z_ENT"]) { if $0[0] != .null { kinds.insert($0[0]) } }
            }
            columns.removeAll { $0.name == "Z_OPT" || $0.name == "Z_ENT" && kinds.count < 2 }
        }
        self.columns = columns
        header = FieldNames.distinct(
            columns.map { [isCoreData] column in
                guard isCoreData, column.name.hasPrefix("Z") else { return column.name }
                return ["Z_PK": "pk", "Z_ENT": "entity"][column.name] ?? column.name.dropFirst().lowercased()
            })
        var (sample, byteCount) = ([[ArraySlice<UInt8>]](), 0)
        do {
            try database.forEachRow(of: name, columns: columns.map(\.name)) { row in
                sample.append(row.map { Array(($0.string ?? $0.double?.asText ?? "").utf8.prefix(400))[...] })
                byteCount += sample[sample.count - 1].joined().count
                if sample.count == 200 || byteCount > TableSample.byteLimit { throw StopReading() }
            }
        } catch is StopReading {}
        positions = PositionColumns(among: header, sample: sample, options: options)
    }

    func read(into sink: RecordSink) throws {
        var table = try TableRows(header: header, positions: positions, sink: sink)
        if case let keys = columns.indices.filter({ columns[$0].isPrimaryKey }), keys.count == 1 {
            sink.names.hints[header[keys[0]], default: .init()].idRank = 0
        }
        // Sub-entities that each have a position get the columns latitude, latitude1 and so on.
        let twins = header.indices.compactMap { column -> (of: Int, at: Int)? in
            guard isCoreData, let axis = header[column].wholeMatch(of: /(latitude|longitude)\d/)?.1 else { return nil }
            return header.firstIndex(of: String(axis)).map { ($0, column) }
        }
        for twin in twins { sink.names.hints[header[twin.at], default: .init()].isDropped = true }
        var (row, number, leftOut) = (SourceRecord(), 0, Set<Int>())
        do {
            try database.forEachRow(of: name, columns: columns.map(\.name)) { stored in
                var values = stored
                for twin in twins where values[twin.of] == .null { values[twin.of] = values[twin.at] }
                number += 1
                row.reset()
                row.item = ("row", number)
                for (field, value) in values.enumerated() {
                    let (text, kind) = cell(for: value, in: columns[field])
                    if case .data = value, text.isEmpty { leftOut.insert(field) }
                    row.bytes += text.utf8
                    row.cells.append(
                        .init(field: field, kind: kind, range: row.bytes.count - text.utf8.count..<row.bytes.count))
                }
                try table.emit(&row)
            }
        } catch let error as AmbitError where error.kind == .storage && error.subject == sink.file.url.path {
            throw sink.file.error(at: "row \(number + 1)", "the database is damaged.")
        }
        if !leftOut.isEmpty {
            sink.note("the binary data in \(listing(leftOut.sorted().map { header[$0] })) is not imported.")
        }
    }

    private func cell(for value: FieldValue, in column: ForeignDatabase.Column) -> (String, SourceRecord.Cell.Kind) {
        switch value {
        case .integer(let number) where isCoreData && column.name == "Z_ENT": (entities[number] ?? "\(number)", .string)
        case .integer(let truth) where column.declaredType.hasPrefix("BOOL"): (String(truth != 0), .boolean)
        case .integer, .number:
            isCoreData && column.declaredType == "TIMESTAMP"
                ? (Timestamp(seconds: (value.double ?? 0) + Date.timeIntervalBetween1970AndReferenceDate).iso, .string)
                : (value.asText, .number)
        case .data(let bytes): (bytes.uuidText ?? "", .string)
        // The shell's .import makes every column text.
        default: (value.asText, isCoreData ? .string : .untyped)
        }
    }
}
