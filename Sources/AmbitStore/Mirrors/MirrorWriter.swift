import AmbitSupport
import Foundation

/// Makes a layer equal to the rows that a source hands it, inside one write transaction.
///
/// A row is known by a key made from its id, and is written only if its digest differs from the one saved with it.
package final class MirrorWriter {
    private(set) var schema: LayerSchema
    @exclusivity(unchecked) private(set) var report = UpdateReport()
    /// Whether the layer has just been given other columns, so that every row must be written.
    let isRedefined: Bool

    private let rows: RowWriter
    private let layout: MirrorLayout
    private let seed: UInt64
    private let columns: [String]
    private let insert: Statement
    private let update: Statement
    private let erased: ErasedKeys?
    /// The position of each field among the statements' values, after the key and the digest.
    private let slots: [Int]

    /// The positions of the fields that fill these built-in columns.
    private let latitude: Int?
    private let longitude: Int?
    private let time: Int?
    @exclusivity(unchecked) private var known = KnownRows()
    /// For an empty layer, which takes its rows in batches on a second core.
    private var loader: BatchInserter?

    init(_ name: String, layout: MirrorLayout, rows: RowWriter) throws {
        let connection = rows.connection
        // A mirror can be made again at any time, and a layer cannot change its kind.
        if let old = try rows.startMirroring(name), old.kind != layout.kind { try rows.layers.drop(old) }
        var schema = try rows.markAsMirror(rows.layers.layer(named: name, kind: layout.kind))
        isRedefined = try MirrorState(of: schema, connection).definition != layout.definition
        if isRedefined {
            // Building the index afterwards is quicker than logging every row.
            try schema.dropTriggers(connection)
            var table = try LayerTable(schema, on: connection)
            try table.dropKeyIndex()
            try layout.fit(&table, connection)
            schema = try Catalogue.layer(named: name, connection)
        }
        let filled = layout.fields.indices.map { field in
            layout.builtInColumn(of: field)
                ?? schema.columns.first { $0.fieldNames.contains(layout.fields[field].name) }?.name
                ?? layout.fields[field].name
        }
        // A built-in column that no field fills is set to null, since an earlier field may have filled it.
        let columns = (["ambit_key", LayerSchema.digestColumn] + filled + layout.kind.builtInFields.map(\.name))
            .uniqued()
        let (names, marks) = (
            columns.map(\.sqlName).joined(separator: ", "), columns.map { _ in "?" }.joined(separator: ", ")
        )
        insert = try connection.statement(schema.sqlToInsert(rows: 1, into: columns))
        update = try connection.statement("UPDATE \(schema.table) SET (\(names)) = (\(marks)) WHERE _rowid_ = ?")
        let erased = ErasedKeys(layer: schema.id, connection: connection)
        self.erased = try erased.isEmpty ? nil : erased
        (slots, self.columns) = (filled.compactMap(columns.firstIndex), columns)
        (latitude, longitude, time) = (
            layout.builtIn["latitude"], layout.builtIn["longitude"], filled.firstIndex(of: "time")
        )
        (self.schema, self.rows, self.layout, seed) = (schema, rows, layout, UInt64(bitPattern: layout.definition))
    }

    static func key(ofID id: FieldValue) -> Int64 {
        if case .integer(let number) = id { return number }
        return Int64(bitPattern: StableHash(id.asText).value)
    }

    /// Starts an update of the rows with these ids, or of all. Those of them that do not come are deleted.
    func expect(_ ids: [FieldValue]?) throws {
        var sql = "SELECT _rowid_, ambit_key, \(LayerSchema.digestColumn) FROM \(schema.table)"
        if ids != nil { sql += " WHERE ambit_key IN (SELECT value FROM json_each(?))" }
        try rows.connection.statement(sql).forEach(ids.map { [FieldValue(listing: $0.map(Self.key))] } ?? []) { row in
            known.append(row: row.integer(0), key: row.isInteger(1) ? row.integer(1) : nil, digest: row.integer(2))
        }
        if ids == nil, known.isEmpty, erased == nil {
            loader = try BatchInserter(into: schema, columns: columns, on: rows.connection)
        }
    }

    /// Takes a row whose values are in the order of the layout's fields.
    package func put(id: FieldValue, _ values: [FieldValue]) throws {
        var digest = StableHash()
        for value in values {
            digest.add(value.type?.rawValue ?? "")
            digest.add(value.asText)
        }
        try put(key: Self.key(ofID: id), digest: digest, id: id.asText) { values }
    }

    /// `values` is called only if the row is new or has changed.
    @inline(__always)
    func put(key: Int64, digest: StableHash, id: @autoclosure () -> String, values: () -> [FieldValue]) throws {
        let digest = Int64(bitPattern: digest.value ^ seed)
        var row: Int64?
        switch known.visit(key) {
        case .new: break
        case .found(let found, let saved):
            if saved == digest { return }
            row = found
        case .repeated:
            throw AmbitError(
                .badSource, about: schema.name,
                "Two rows for \(schema.name.quoted) have the id \(id().quoted); expected each id once.")
        }
        guard var cells = try cells(of: values(), id: id), try erased?.contains(.integer(key)) != true else {
            try row.map(remove)
            return
        }
        (cells[0], cells[1]) = (.integer(key), .integer(digest))
        if let row {
            try update.run(cells + [.integer(row)])
            report.updated += 1
        } else {
            try loader?.add(cells) ?? insert.run(cells)
            report.added += 1
        }
    }

    /// Deletes the expected rows that have not come, and leaves the layer with its triggers and its index.
    func finish() throws {
        try loader?.finish()
        try known.unvisited.forEach(remove)
        guard isRedefined else { return }
        // With no saved index, no change can be missing from the log. That saves a search for repeated keys.
        try SavedIndex.discard(layer: schema.id, rows.connection)
        schema.logsChanges = true
        schema = try rows.layers.alter(schema) { _ in }
    }

    /// Waits for the second core, which must have left the connection before the transaction is rolled back.
    func abandon() { loader?.abandon() }

    func note(_ problem: String) {
        if report.problems.count < 20 { report.problems.append("\(schema.name.printable): \(problem)") }
    }

    private func remove(_ row: Int64) throws {
        try rows.connection.run("DELETE FROM \(schema.table) WHERE _rowid_ = ?", .integer(row))
        report.removed += 1
    }

    /// The statements' values, or nil for a fix without a position.
    ///
    /// One bad value must not stop a mirror, since its app may never mend it. It is left out and reported.
    private func cells(of values: [FieldValue], id: () -> String) throws -> [FieldValue]? {
        func note(_ problem: String) { self.note("for the id \(id().quoted), \(problem)") }
        var cells = [FieldValue](repeating: .null, count: columns.count)
        for field in values.indices where field != latitude && field != longitude {
            if let cell = Self.cell(values[field], as: layout.fields[field].type, inSeconds: field == time) {
                cells[slots[field]] = cell
            } else {
                let (name, type) = layout.fields[field]
                note("\(name.quoted) is \(values[field].asText.quoted); expected \(type.noun).")
            }
        }
        guard let latitude, let longitude else { return cells }
        func degrees(_ value: FieldValue) -> Double { value.double ?? value.string.flatMap(Double.init) ?? .nan }
        let place = Coordinate(latitude: degrees(values[latitude]), longitude: degrees(values[longitude]))
        if place.isValid {
            (cells[slots[latitude]], cells[slots[longitude]]) = (.number(place.latitude), .number(place.longitude))
        } else if !values[latitude].asText.isEmpty || !values[longitude].asText.isEmpty {
            note(
                "the position is \(values[latitude].asText.quoted), \(values[longitude].asText.quoted); expected a latitude in -90...90 and a longitude in -180...180."
            )
        }
        return place.isValid || layout.kind == .places ? cells : nil
    }

    /// Nil if the value is not of the type.
    private static func cell(_ value: FieldValue, as type: FieldType, inSeconds: Bool) -> FieldValue? {
        func cell(of time: Timestamp) -> FieldValue { inSeconds ? FieldValue(numeric: time.seconds) : .text(time.iso) }
        switch (type, value) {
        case (_, .null), (.text, .text), (.number, .integer), (.boolean, .boolean): return value
        case (_, .data), (_, .text("")): return .null
        case (.text, _): return .text(value.asText)
        case (.number, .number(let number)): return number.isFinite ? value : nil
        case (.number, .boolean): return value.asStored
        case (.number, .text(let text)): return Double(text).flatMap { $0.isFinite ? FieldValue(numeric: $0) : nil }
        case (.boolean, .integer(let number)): return .boolean(number != 0)
        case (.boolean, .text(let text)): return Bool(text.lowercased()).map(FieldValue.boolean)
        case (.time, .time(let date)) where Timestamp.range.contains(date.timeIntervalSince1970):
            return cell(of: Timestamp(date))
        case (.time, .text(let text)): return Timestamp(iso: text).map(cell)
        default: return nil
        }
    }
}
