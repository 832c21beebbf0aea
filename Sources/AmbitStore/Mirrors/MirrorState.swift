/// A mirror's row in `ambit_mirrors`, which is written in the same transaction as its records.
struct MirrorState: Equatable {
    /// Where in its source's history the mirror is, or nil if it must compare everything.
    var token: String?
    /// A hash of the fields that the layer was made for.
    var definition: Int64?
    /// Rises with each update, so that one which read its source before another's commit can tell.
    var revision: Int64 = 0

    init(of schema: LayerSchema?, _ connection: Connection) throws {
        try connection.statement("SELECT token, definition, revision FROM ambit_mirrors WHERE layer = ?").forEach([
            FieldValue(schema?.id)
        ]) { (token, definition, revision) = ($0.text(0), $0.isNull(1) ? nil : $0.integer(1), $0.integer(2)) }
    }

    /// Writes nothing if nothing has changed, so that an idle mirror wakes no view.
    mutating func save(after old: MirrorState, hasChangedRows: Bool, of schema: LayerSchema, _ connection: Connection)
        throws
    {
        guard hasChangedRows || self != old else { return }
        revision += 1
        try connection.run(
            """
            INSERT INTO ambit_mirrors VALUES (?1, ?2, ?3, ?4, NULL)
            ON CONFLICT DO UPDATE SET token = ?2, definition = ?3, revision = ?4
            """, FieldValue(schema.id), FieldValue(token),
            definition.map(FieldValue.integer) ?? .null, .integer(revision))
    }
}

extension RowWriter {
    /// Lets this transaction write a mirror's layer, and returns that layer if it exists.
    ///
    /// - Throws: ``AmbitError`` if the layer has records of its own, which mirroring would delete.
    func startMirroring(_ name: String) throws -> LayerSchema? {
        isMirroring = true
        guard let schema = try layers.catalogue.layer(named: name) else { return nil }
        guard try schema.isMirror || !connection.exists("SELECT 1 FROM \(schema.table)") else {
            throw AmbitError(
                .invalidRequest, about: name,
                "The layer \(name.quoted) has records of its own, so it cannot be a mirror. Drop it, or name another layer."
            )
        }
        return schema
    }

    /// Notes that these are all the mirrors of a file, and drops those of tables that it no longer has.
    func keepOnly(mirrors names: [String], ofFile fileName: String) throws {
        let kept = try names.map { try layers.catalogue.existingLayer(named: $0).id }
        for id in kept {
            try connection.run(
                "UPDATE ambit_mirrors SET file_name = ?1 WHERE layer = ?2 AND file_name IS NOT ?1", .text(fileName),
                FieldValue(id))
        }
        for id in try connection.integers("SELECT layer FROM ambit_mirrors WHERE file_name = ?", .text(fileName)).map(
            Int.init)
        where !kept.contains(id) {
            try layers.catalogue.layer(id: id).map(layers.drop)
        }
    }

    func markAsMirror(_ schema: LayerSchema) throws -> LayerSchema {
        guard !schema.isMirror else { return schema }
        return try layers.alter(schema) { _ in
            try connection.execute("ALTER TABLE \(schema.table) ADD COLUMN \(LayerSchema.digestColumn) INTEGER")
        }
    }
}
