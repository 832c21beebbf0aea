import AmbitSupport
import Foundation

/// The fields of a mirror's source, and which of them fill the layer's built-in columns.
package struct MirrorLayout {
    package typealias Field = (name: String, type: FieldType)

    let kind: Layer.Kind
    package let fields: [Field]
    /// By the name of a built-in field, the position of the field that plays its part.
    private(set) var builtIn: [String: Int] = [:]

    private static let usualNames = [
        "name": ["name", "title"], "description": ["description"], "time": ["time", "timestamp", "date"],
        "accuracy": ["accuracy", "horizontalaccuracy"], "altitude": ["altitude"], "speed": ["speed"],
        "device": ["device"],
    ]

    /// `position` names the two fields of the position, where their names do not show it.
    package init(_ fields: [Field], kind: Layer.Kind, position: PositionPath? = nil) throws {
        (self.kind, self.fields) = (kind, fields)
        let names = fields.map { $0.name.lowercased().replacing("_", with: "") }
        func only(_ test: (String) -> Bool) -> Int? {
            names.count(where: test) == 1 ? names.firstIndex(where: test) : nil
        }
        var pairs = PositionPath.axisNames.map {
            (names.firstIndex(of: $0.latitude), names.firstIndex(of: $0.longitude))
        }
        pairs.append((only { $0.hasSuffix("latitude") }, only { $0.hasSuffix("longitude") }))
        if let position {
            let found = try [position.latitude, position.longitude].map { name in
                if let found = fields.firstIndex(where: { $0.name.isSameName(as: name) }) { return found }
                throw AmbitError.unknownField(name, among: fields.map(\.name))
            }
            pairs = [(found[0], found[1])]
        }
        if let pair = pairs.first(where: { $0.0 != nil && $0.1 != nil }) {
            (builtIn["latitude"], builtIn["longitude"]) = pair
        }
        for (column, type) in kind.builtInFields where builtIn[column] == nil {
            builtIn[column] = Self.usualNames[column]?.lazy.compactMap(names.firstIndex).first {
                fields[$0].type == type
            }
        }
        builtIn["time"] = builtIn["time"] ?? fields.firstIndex { $0.type == .time }
        guard kind != .shapes else {
            throw AmbitError(
                .invalidRequest, "Only a mirror of your own type can hold shapes; expected places or a track.")
        }
        // Without this, a layer whose position was not recognised would be an empty map.
        guard hasPosition || kind == .places && !names.contains(where: { $0.hasSuffix("latitude") }) else {
            throw AmbitError(
                .unknownField, about: "latitude",
                "The mirror's position is not clear among \(listing(fields.map(\.name))); expected a field called latitude and one called longitude. A SELECT can rename them, with AS."
            )
        }
    }

    /// For objects whose ids their framework makes. The id is the first field: `id`, or `objectID` if they have an `id`.
    package init(ofObjectsWith fields: [Field], kind: Layer.Kind) throws {
        let hasID = fields.contains { $0.name.isSameName(as: "id") }
        try self.init([(hasID ? "objectID" : "id", .text)] + fields, kind: kind)
    }

    var hasPosition: Bool { builtIn["latitude"] != nil }

    /// A hash of all that decides how a row is stored.
    var definition: Int64 {
        let spelt = fields.map { "\($0.name) \($0.type)" } + builtIn.map { "\($0) \($1)" }.sorted()
        return Int64(bitPattern: StableHash(spelt.joined(separator: "\n")).value)
    }

    /// As in an import, a place's name or time that is called something else keeps a column of its own, with that role.
    /// So it can be read under its own name.
    func builtInColumn(of field: Int) -> String? {
        guard let column = builtIn.first(where: { $0.value == field })?.key else { return nil }
        return kind == .track || FieldRole(rawValue: column)?.hasColumn != true
            || column.isSameName(as: fields[field].name) ? column : nil
    }

    /// Gives the table a column for each field, and drops those of fields that have gone or have another type.
    func fit(_ table: inout LayerTable, _ connection: Connection) throws {
        let schema = table.schema
        let own = fields.indices.filter { builtInColumn(of: $0) == nil }.map { fields[$0] }
        let kept = schema.fieldColumns.filter { column in
            !kind.isBuiltInField(column.name) && own.contains { $0 == (column.fieldName, column.type) }
        }
        try connection.execute("DROP INDEX IF EXISTS ambit_\(schema.id)_ids")
        for column in schema.fieldColumns where !kept.contains(column) {
            if !kind.isBuiltInField(column.name) {
                try connection.execute("ALTER TABLE \(schema.table) DROP COLUMN \(column.name.sqlName)")
            }
            try connection.run(
                "DELETE FROM ambit_fields WHERE layer = ? AND column_name = ?", FieldValue(schema.id),
                .text(column.name))
        }
        try connection.run("DELETE FROM ambit_roles WHERE layer = ? AND NOT is_chosen", FieldValue(schema.id))
        try table.reload()
        for (position, field) in fields.enumerated() {
            let column = try table.column(for: field.name, type: field.type, builtIn: builtInColumn(of: position))
            for role in [FieldRole.name, .time]
            where builtIn[role.rawValue] == position && builtInColumn(of: position) == nil {
                try table.suggest(role, for: column)
            }
        }
    }
}
