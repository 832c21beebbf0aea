extension Store {
    /// Makes a field of text one of numbers, and returns how many of its values stay text.
    ///
    /// - Parameters:
    ///   - field: The field's name.
    ///   - layer: The layer's name.
    ///   - reader: Is given the field's distinct texts, and returns what reads one as a number.
    ///   - options: Is given the options that a source was imported with, and the field's names, and returns new ones.
    package func retypeAsNumbers(
        field: String, in layer: String, reader: ([String]) -> (String) -> FieldValue,
        options: (String, [String]) -> String
    ) throws -> Int {
        try writer.write { connection in
            let schema = try Catalogue(reading: connection).existingLayer(named: layer)
            guard let column = schema.position(ofField: field).map({ schema.columns[$0] }) else {
                throw AmbitError(
                    .unknownField, about: field,
                    "The layer \(schema.name.quoted) has no field \(field.quoted). \(suggestion(for: field, among: schema.fieldNames))"
                )
            }
            let isBuiltIn = schema.kind.builtInColumns.contains { $0.name == column.name }
            guard column.type == .number || column.type == .text && !isBuiltIn else {
                throw AmbitError(
                    .wrongType, about: field,
                    "The field \(field.quoted) always holds \(column.type.noun), and cannot hold numbers.")
            }
            let name = column.name.sqlName
            let textual = "FROM \(schema.table) WHERE typeof(\(name)) = 'text'"
            let read = reader(try connection.all("SELECT DISTINCT \(name) \(textual) LIMIT 10000") { $0.text(0) ?? "" })
            // Without the triggers, the change does not count as the user's edit of every record.
            try schema.dropTriggers(connection)
            try SavedIndex.discard(layer: schema.id, connection)
            var last = Int64.min
            let page = "SELECT _rowid_, \(name) \(textual) AND _rowid_ > ? ORDER BY _rowid_ LIMIT 10000"
            while case let rows = try connection.all(page, .integer(last), read: { ($0.integer(0), $0.text(1) ?? "") }),
                !rows.isEmpty
            {
                for (row, text) in rows {
                    last = row
                    guard case let value = read(text), value.double != nil, value.spelled != text else { continue }
                    try connection.run(
                        "UPDATE \(schema.table) SET \(name) = ? WHERE _rowid_ = ?", .text(value.spelled), .integer(row))
                }
            }
            var table = try LayerTable(schema, on: connection)
            try table.retype(column: column.name, as: .number)
            let sources = try connection.all(
                "SELECT id, options FROM ambit_sources WHERE layer = ?", FieldValue(schema.id)
            ) {
                ($0.integer(0), $0.text(1) ?? "")
            }
            for (id, old) in sources {
                try connection.run(
                    "UPDATE ambit_sources SET options = ? WHERE id = ?", .text(options(old, column.fieldNames)),
                    .integer(id))
            }
            try table.schema.installTriggers(connection)
            try IndexWriter(connection: connection, options: self.options).restore(
                Catalogue(reading: connection).existingLayer(named: layer), wasWatched: false)
            return Int(try connection.integer("SELECT count(*) \(textual)") ?? 0)
        }
    }
}
