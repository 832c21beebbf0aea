import AmbitSupport
import Foundation

extension Store {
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
                let (layer, name) = (FieldValue(schema.id), FieldValue.text(role.rawValue))
                try connection.run("DELETE FROM ambit_roles WHERE layer = ? AND role = ?", layer, name)
                try connection.run("INSERT INTO ambit_roles VALUES (?, ?, ?, 1)", layer, name, .text(column ?? ""))
            }
            // Readers look at the catalogue again only once the schema has changed, which this makes sure of.
            try schema.installTriggers(connection)
            try IndexWriter(connection: connection, options: options).restore(
                Catalogue(reading: connection).existingLayer(named: layer), wasWatched: schema.isWatched)
        }
    }
}

extension LayerSchema {
    /// The field that plays each role. A built-in column plays its own only if something has been put there.
    var roles: [FieldRole: String] {
        FieldRole.allCases.reduce(into: [:]) { roles, role in
            let players = columns(playing: role)
            roles[role] =
                (players.first { $0.roles.contains(role) && !$0.fieldNames.isEmpty }
                ?? players.first { $0.roles.contains(role) || !$0.fieldNames.isEmpty })?.fieldName
        }
    }

    fileprivate func column(ofField field: String, toPlay role: FieldRole) throws -> String {
        guard let column = position(ofField: field).map({ columns[$0] }) else {
            throw AmbitError.unknownField(field, among: self.fieldNames)
        }
        if let type = role.requiredType, type != column.type {
            throw AmbitError(
                .wrongType, about: field,
                "The field \(column.fieldName.quoted) holds \(column.type.noun), so it cannot be the \(role); expected \(type.noun)."
            )
        }
        guard kind != .track || role != .time || column.name == "time" else {
            throw AmbitError(.invalidRequest, about: field, "A track's time is always its own time field.")
        }
        return column.name
    }
}
