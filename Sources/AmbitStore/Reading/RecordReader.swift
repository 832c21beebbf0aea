import AmbitSupport

/// Reads whole records by id.
final class RecordReader {
    /// How one layer's records are selected. Working it out takes as long as reading a page of them.
    struct Layout {
        fileprivate let sql: String
        /// The columns that follow the position, the name and the time.
        fileprivate let fields: [LayerSchema.Column]
        fileprivate let storage: StorageColumns
    }

    /// What readers of the same committed state can share.
    struct Cache {
        fileprivate let layouts = Memo<Int, Layout>()
        /// Where large shapes are, which takes a pass over all their vertices to find.
        fileprivate let anchors = Memo<RecordID, Coordinate?>()
    }

    private let connection: Connection
    private let schemas: [Int: LayerSchema]
    private let cache: Cache
    private var statements: [Int: (statement: Statement, layout: Layout)] = [:]
    private var labelStatements: [Int: Statement] = [:]

    init(_ connection: Connection, layers: [LayerSchema], cache: Cache = Cache()) {
        (self.connection, self.cache) = (connection, cache)
        schemas = Dictionary(uniqueKeysWithValues: layers.map { ($0.id, $0) })
    }

    /// What a place's marker needs, or nil if there is no such place.
    func label(at id: RecordID) throws -> Record? {
        guard let schema = schemas[id.layer] else { return nil }
        let statement =
            try labelStatements[schema.id]
            ?? connection.statement(
                "SELECT \(schema.sql(.name)), \(schema.sql("latitude")), \(schema.sql("longitude")) FROM \(schema.table) WHERE _rowid_ = ?"
            )
        labelStatements[schema.id] = statement
        var label: Record?
        try statement.withRow(id: id.row) { row in
            label = Record(id: id, layer: schema.name)
            label?.name = row.text(0)
            label?.coordinate = row.coordinate(1)
        }
        return label
    }

    func record(at id: RecordID) throws -> Record? {
        guard let schema = schemas[id.layer] else { return nil }
        let (statement, layout) = try prepared(for: schema)
        var found: Record?
        try statement.withRow(id: id.row) { row in
            var record = Record(id: id, layer: schema.name)
            record.coordinate =
                try schema.kind != .shapes
                ? row.coordinate(0) : row.isNull(0) ? anchor(ofLarge: id, in: schema) : row.geometry(0)?.anchor
            record.name = row.text(2)
            record.time = row.seconds(3).map { Timestamp(seconds: $0).date }
            for (offset, column) in layout.fields.enumerated() {
                let value = row.value(4 + offset, as: column.type)
                // Leaves out an empty built-in field that no source has ever filled.
                if value != .null || !column.fieldNames.isEmpty { record.fields[column.fieldName] = value }
            }
            layout.storage.read(row, from: 4 + layout.fields.count, into: &record)
            found = record
        }
        return found
    }

    /// The record with all that it takes to decode it as an app's own type.
    func recordWithGeometry(at id: RecordID) throws -> Record? {
        var record = try record(at: id)
        if record?.storage.shape != nil {
            record?.storage.shape?.geometry = try schemas[id.layer]?.geometry(ofRow: id.row, connection)
        }
        return record
    }

    private func anchor(ofLarge id: RecordID, in schema: LayerSchema) throws -> Coordinate? {
        try cache.anchors.value(for: id, unless: nil) { try schema.geometry(ofRow: id.row, connection)?.anchor }
    }

    private func prepared(for schema: LayerSchema) throws -> (statement: Statement, layout: Layout) {
        if let prepared = statements[schema.id] { return prepared }
        let layout = try cache.layouts.value(for: schema.id, unless: nil) { Self.layout(of: schema) }
        let prepared = (try connection.statement(layout.sql), layout)
        statements[schema.id] = prepared
        return prepared
    }

    private static func layout(of schema: LayerSchema) -> Layout {

        var position = schema.positionSQL
        if schema.kind == .shapes { position[0] = "iif(length(\(position[0])) < 65536, \(position[0]), NULL)" }
        let shownApart = Set(schema.kind.builtInFields.map(\.name)).intersection([
            "latitude", "longitude", "name", "time",
        ])
        let fields = schema.fieldColumns.filter {
            !shownApart.contains($0.name) || $0.isDisplaced
        }
        let storage = StorageColumns(of: schema)
        let columns = position + [schema.sql(.name), schema.sql(.time)] + fields.map(\.name.sqlName) + storage.sql
        let sql = "SELECT \(columns.joined(separator: ", ")) FROM \(schema.table) WHERE _rowid_ = ?"
        return Layout(sql: sql, fields: fields, storage: storage)
    }
}

/// Reads a row's ``Record/Storage``.
private struct StorageColumns {
    /// The expressions to select.
    let sql: [String]
    private let position: PositionPath?
    private let shape: Record.Shape?
    private let exactFields: [String]
    private let sharedRoles: [String]

    init(of schema: LayerSchema) {
        let exact = schema.columns.compactMap { column in schema.exactColumn(of: column).map { (column, $0) } }
        let shared = [FieldRole.name, .time].filter { schema.columns(playing: $0).count > 1 }.map(\.rawValue)
        let source = "coalesce(\(schema.sql("ambit_source")), \(schema.sql(LayerSchema.digestColumn)))"
        sql = [source] + exact.map(\.1.sqlName) + shared.map { schema.sql($0) }
        (position, exactFields, sharedRoles) = (schema.positionPath, exact.map(\.0.fieldName), shared)
        shape = schema.kind == .shapes ? Record.Shape(property: schema.shapeProperty) : nil
    }

    func read(_ row: Statement, from first: Int, into record: inout Record) {
        var storage = record.storage
        (storage.position, storage.shape, storage.isImported) = (position, shape, !row.isNull(first))
        for (column, field) in zip((first + 1)..., exactFields) { storage.exact[field] = row.text(column) }
        for (column, role) in zip((first + 1 + exactFields.count)..., sharedRoles) where row.isNull(column) {
            storage.borrowed.insert(role)
        }
        record.storage = storage
    }
}

extension Geometry {
    /// The middle of a shape's main part.
    fileprivate var anchor: Coordinate { UnwrappedGeometry(self).anchor.roundedCoordinate }
}
