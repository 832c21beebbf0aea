import AmbitSupport
import Foundation

extension Store {
    /// Returns every layer with its fields and counts, in the order that the layers were made.
    public func layers() async throws -> [Layer] { try await asyncRead { try $0.layers() } }

    /// A layer's name as the store spells it.
    package func nameOfLayer(_ name: String) throws -> String {
        try read { try $0.catalogue.existingLayer(named: name).name }
    }

    package func readLayers() throws -> [Layer] { try read { try $0.layers() } }
}

extension [Layer] {
    /// The box around every layer's positions. It never crosses the antimeridian.
    package var bounds: Bounds? { Bounds(enclosing: compactMap(\.bounds)) }

    /// How many records with a position the layers of one kind hold.
    package func placedCount(of kind: Layer.Kind) -> Int {
        filter { $0.kind == kind }.reduce(0) { $0 + $1.count - $1.unplacedCount }
    }

    /// How many places have no position.
    package var unplacedCount: Int { filter { $0.kind == .places }.reduce(0) { $0 + $1.unplacedCount } }
}

extension Store {
    /// Updates the given settings, where nil deletes one. Unless `waits` is true, a busy store throws at once.
    package func saveSettings(_ changes: [String: String?], waits: Bool = true) throws {
        try writer.write(since: waits ? Date() : .distantPast) { try $0.saveSettings(changes) }
    }

    /// Chooses the field that plays a role in a layer, or none. Later imports keep to the choice.
    ///
    /// - Throws: ``AmbitError`` for an unknown layer or field, or a field of the wrong type for the role.
    public func setRole(_ role: FieldRole, to field: String?, in layer: String) async throws {
        try await writer.queue.run { try self.setRolesNow([(role, field)], in: layer) }
    }

    package func setRolesNow(_ choices: [(role: FieldRole, field: String?)], in layer: String) throws {
        try writer.write { connection in
            let schema = try Catalogue(reading: connection).existingLayer(named: layer)
            for (role, field) in choices {
                let column = try field.map { try schema.column(ofField: $0, toPlay: role) }
                try schema.choose(column ?? "", forRole: role.rawValue, connection)
            }
            // Recreating the triggers raises `schema_version`, which makes readers reload the catalogue.
            try schema.installTriggers(connection)
            try IndexWriter(connection: connection, options: configuration).ensureIndex(
                Catalogue.layer(named: layer, connection), isLogComplete: schema.logsChanges)
        }
    }

    /// Makes a field of text one of numbers, and returns how many of its values stay text.
    ///
    /// - Parameters:
    ///   - field: The field's name.
    ///   - layer: The layer's name.
    ///   - reader: Takes the field's distinct texts, and returns a function that parses one as a number.
    ///   - options: Takes a source's import options and the field's names, and returns the new options.
    package func retypeAsNumbers(
        field: String, in layer: String, reader: ([String]) -> (String) -> FieldValue,
        options: (String, [String]) -> String
    ) throws -> Int {
        try writer.write { connection in
            let schema = try Catalogue(reading: connection).existingLayer(named: layer)
            guard let column = schema.column(ofField: field) else {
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
            let read = reader(try connection.texts("SELECT DISTINCT \(name) \(textual) LIMIT 10000"))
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
                    guard case let value = read(text), value.double != nil, value.asText != text else { continue }
                    try connection.run(
                        "UPDATE \(schema.table) SET \(name) = ? WHERE _rowid_ = ?", .text(value.asText), .integer(row))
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
            try IndexWriter(connection: connection, options: configuration).ensureIndex(
                Catalogue.layer(named: layer, connection), isLogComplete: false)
            return Int(try connection.integer("SELECT count(*) \(textual)") ?? 0)
        }
    }
}
