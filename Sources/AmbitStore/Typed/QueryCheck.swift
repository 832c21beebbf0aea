import AmbitSupport
import Foundation

/// Validates a query of an app's own type against its layer, and finds what must be migrated before it can be answered.
struct QueryCheck<Row: Codable & Identifiable> {
    let example: Row
    private(set) var needsMigration = false
    /// The properties that are NULL in some rows but decode to a default, which must be written before a query can see
    /// it.
    private(set) var lacking: [String] = []

    /// Returns nil if there is no layer, or no example value from which to learn the type's properties.
    init?(_ query: Query<Row>, needsPosition: Bool, layer: String, in snapshot: StoreSnapshot) throws {
        let schema = snapshot.catalogue.layer(named: layer)
        guard let example = try ExampleValues.value(of: Row.self, orFrom: schema, snapshot.connection) else {
            return nil
        }
        self.example = example
        let properties = try Properties(of: example)
        let known =
            ["id"] + properties.all.map(\.name) + (schema?.fieldNames ?? Layer.Kind.places.builtInFields.map(\.name))
        for name in query.parsedFieldNames
        where !known.contains(where: { [name, name.outerFieldName].map { $0.lowercased() }.contains($0.lowercased()) })
            && schema?.position(ofField: name) == nil
        {
            throw AmbitError.unknownField(name, among: known)
        }
        let kind = try properties.layerKind(of: Row.self, existing: schema?.kind)
        if kind == .shapes {
            let shape = try properties.shape(of: Row.self, keeping: schema?.shapeProperty)
            guard !query.fieldNames.contains(where: { $0.outerFieldName == shape }) else {
                throw AmbitError(
                    .wrongType, about: shape,
                    "The property \(shape.quoted) is the shape of \(Row.self), so it cannot be compared. Use a viewport or a region."
                )
            }
        }
        guard let schema else {
            if needsPosition, kind == .places, try properties.position(of: Row.self, keeping: nil) == nil {
                throw Self.noPosition(properties)
            }
            return nil
        }
        if kind == .shapes, schema.kind != .shapes {
            throw TypeMapping<Row>.refusal(
                about: layer, "\(layer.quoted) is of the kind \(schema.kind); expected shapes")
        }
        guard schema.kind == kind else { return nil }
        let (mapping, index) = try (
            TypeMapping(example, onto: schema, snapshot.connection), snapshot.index(of: schema)
        )
        let used = mapping.properties.filter { property in
            query.fieldNames.contains {
                [$0, $0.outerFieldName].map { $0.lowercased() }.contains(property.name.lowercased())
            }
        }
        let usesPosition =
            needsPosition
            || used.contains { mapping.isPosition($0) || mapping.currentPosition?.passes(through: $0.name) == true }
        if needsPosition, kind == .places, mapping.position == nil, index.extent.placed == 0 {
            throw Self.noPosition(properties)
        }
        let usesTime = query.from != nil || query.to != nil || query.fieldNames.contains("time")
        needsMigration = try usesPosition && mapping.movesPosition || usesTime && mapping.newTime != nil

        let unmapped = Set(mapping.unmapped.map(\.name))
        for property in used where property.name != "id" {
            if let axis = mapping.axisColumn(of: property) {
                needsMigration =
                    needsMigration || schema.position(ofField: property.name) != schema.position(ofColumn: axis)
            } else if unmapped.contains(property.name) {
                // A filter takes a coordinate that has no column for the position.
                needsMigration =
                    needsMigration || property.type == Coordinate.self || mapping.earlierColumn(of: property) != nil
                    || AbsentValue(of: property.name, in: Row.self, like: properties) != .constant(.null)
            } else if !property.isOptional, let column = mapping.column(of: property),
                try index.summary(of: schema.key(ofColumn: column)).numbers.count < index.extent.count,
                AbsentValue(of: property.name, in: Row.self, like: properties) != .refused
            {
                // Filling them in would put values into someone else's data.
                guard try !schema.isImported(snapshot.connection) else {
                    throw TypeMapping<Row>.refusal(
                        about: property.name,
                        "some imported records have no \(property.name.quoted), so a query can use it only if it is optional"
                    )
                }
                lacking.append(property.name)
            }
        }
    }

    private static func noPosition(_ properties: Properties) -> AmbitError {
        let candidates = properties.ownPositions.isEmpty ? properties.nestedPositions : properties.ownPositions
        let reason =
            candidates.isEmpty
            ? "it has no position. Give it a Coordinate, or name its latitude and longitude in its recordLayout"
            : candidates.ambiguity
        return AmbitError(.invalidRequest, about: "\(Row.self)", "\(Row.self) cannot be shown on a map: \(reason).")
    }
}

/// One value of each type, from which its properties are learnt when none is being saved.
private enum ExampleValues {
    private static let values = Locked<[ObjectIdentifier: Any]>([:])

    static func value<Row: Codable>(of type: Row.Type, orFrom schema: LayerSchema?, _ connection: Connection) throws
        -> Row?
    {
        if let known = values.withLock({ $0[ObjectIdentifier(type)] }) { return known as? Row }
        // Every optional is filled in, so that a custom encoder that skips nil shows them all.
        let filled = try? Row(from: PropertyDecoder(source: PlaceholderValue.Source { _ in true }))
        guard let example = filled ?? (type as? any DefaultsProviding.Type)?.defaults as? Row else {
            return try schema.flatMap { try latestRecord(of: $0, as: type, connection) }
        }
        values.withLock { $0[ObjectIdentifier(type)] = example }
        return example
    }

    /// Decodes a stored record, for a type whose initialiser rejects placeholder values.
    private static func latestRecord<Row: Codable>(of schema: LayerSchema, as type: Row.Type, _ connection: Connection)
        throws -> Row?
    {
        let reader = RecordReader(connection, layers: [schema])
        let rows = try connection.integers("SELECT _rowid_ FROM \(schema.table) ORDER BY _rowid_ DESC LIMIT 20")
        var fault: AmbitError?
        for row in rows {
            do {
                return try reader.recordWithGeometry(at: RecordID(layer: schema.id, row: row))?.decoded(as: type)
            } catch {
                fault = AmbitError(error)
            }
        }
        // With nothing to check the query against, an empty answer could hide records.
        if let fault { throw fault }
        return nil
    }
}
