import AmbitIndex

/// Reads whole records by id.
final class RecordReader {
    private struct Plan {
        let statement: Statement
        /// The columns that follow the position, the name and the time.
        let fields: [LayerSchema.Column]
        let storage: StorageColumns
    }

    private let connection: Connection
    private let schemas: [Int: LayerSchema]
    private var plans: [Int: Plan] = [:]
    private var labelStatements: [Int: Statement] = [:]

    init(_ connection: Connection, layers: [LayerSchema]) {
        self.connection = connection
        schemas = Dictionary(uniqueKeysWithValues: layers.map { ($0.id, $0) })
    }

    /// What a place's marker needs, or nil if there is no such place.
    func label(at address: RecordAddress) throws -> (name: String?, coordinate: Coordinate)? {
        guard let schema = schemas[address.layer] else { return nil }
        let statement =
            try labelStatements[schema.id]
            ?? connection.statement(
                "SELECT \(schema.sql(.name)), \(schema.sql("latitude")), \(schema.sql("longitude")) FROM \(schema.table) WHERE _rowid_ = ?"
            )
        labelStatements[schema.id] = statement
        var label: (String?, Coordinate)?
        try statement.withRow(id: address.id) { row in label = row.coordinate(1).map { (row.text(0), $0) } }
        return label
    }

    func record(at address: RecordAddress) throws -> Record? {
        guard let schema = schemas[address.layer] else { return nil }
        let plan = try plan(for: schema)
        var found: Record?
        try plan.statement.withRow(id: address.id) { row in
            var record = Record(id: RecordID(address), layer: schema.name)
            record.coordinate =
                schema.kind == .shapes
                ? row.geometry(0).map { UnwrappedGeometry($0).anchor.roundedCoordinate } : row.coordinate(0)
            record.name = row.text(2)
            record.time = row.seconds(3).map { Timestamp(seconds: $0).date }
            for (offset, column) in plan.fields.enumerated() {
                let value = row.value(4 + offset, as: column.type)
                // A built-in field that no source has filled would only be noise.
                if value != .null || !column.fieldNames.isEmpty { record.fields[column.fieldName] = value }
            }
            record.storage = plan.storage.read(row, from: 4 + plan.fields.count)
            found = record
        }
        return found
    }

    private func plan(for schema: LayerSchema) throws -> Plan {
        if let plan = plans[schema.id] { return plan }
        let position = schema.positionSQL
        let shownApart = Set(schema.kind.builtInFields.map(\.name)).intersection([
            "latitude", "longitude", "name", "time",
        ])
        let fields = schema.valueColumns.map { schema.columns[$0] }.filter {
            !shownApart.contains($0.name) || $0.isDisplaced
        }
        let storage = StorageColumns(of: schema)
        let columns = position + [schema.sql(.name), schema.sql(.time)] + fields.map(\.name.sqlName) + storage.sql
        let sql = "SELECT \(columns.joined(separator: ", ")) FROM \(schema.table) WHERE _rowid_ = ?"
        let plan = Plan(statement: try connection.statement(sql), fields: fields, storage: storage)
        plans[schema.id] = plan
        return plan
    }
}
