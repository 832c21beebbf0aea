import Foundation

/// How the properties of a developer's type map onto a layer's columns, and what the layer lacks for that.
struct TypeMapping<Row: Codable & Identifiable> {
    let schema: LayerSchema
    let layout = StatedLayout(of: Row.self)
    /// A value of the type. Only it shows the type's properties.
    let example: Properties
    /// Those properties, and the id, which is stored even if it is computed.
    let properties: [Property]
    /// The property that the layer's positions stand for now, and the one that they should.
    private(set) var heldPosition: PositionPath?
    private(set) var position: PositionPath?
    /// By the property's name.
    private var columns: [String: Int] = [:]

    init(_ value: Row, onto schema: LayerSchema, _ connection: Connection) throws {
        (self.schema, example) = (schema, try Properties(of: value))
        let id = (value.id as? any Encodable).map { [Property(name: "id", value: $0)] } ?? []
        properties = id + example.all.filter { $0.name != "id" }
        let own = example.ownPositions.map {
            PositionCandidate(path: $0.path, hasColumn: ownColumn(named: $0.key) != nil)
        }
        let isPlaced = {
            try connection.integer("SELECT 1 FROM \(schema.table) WHERE \(schema.sql("latitude")) NOTNULL") != nil
        }
        if schema.positionPath != nil {
            heldPosition = try own.inLayer(noted: schema.positionPath, isImported: false, layout: layout)
        } else if !own.isEmpty, case let isImported = try schema.isImported(connection),
            isImported || own.contains(where: { !$0.hasColumn }), try isPlaced()
        {
            do { heldPosition = try own.inLayer(noted: nil, isImported: isImported, layout: layout) } catch {
                throw Self.refusal(about: own[0].key, "\(error)")
            }
        }
        position = try example.position(of: Row.self, keeping: heldPosition)
        for property in properties { columns[property.name] = findColumn(of: property) }
    }

    static func refusal(about subject: String, _ reason: String) -> AmbitError {
        AmbitError(.wrongType, about: subject, "\(Row.self) does not fit its layer: \(reason).")
    }

    /// The column of a property. One that is the position has none, but for a latitude and a longitude.
    func column(of property: Property) -> Int? { columns[property.name] }

    private func findColumn(of property: Property) -> Int? {
        if let axis = axisColumn(of: property) { return schema.position(ofColumn: axis) }
        guard !isPosition(property) else { return nil }
        // A built-in column serves only a property of its name and type.
        let builtIn = schema.kind.builtInFields.first { $0.name == property.name && $0.type != .number }
        if let own = ownColumn(named: property.name) { return own }
        return builtIn.flatMap {
            Self.fieldType(of: property) ?? $0.type == $0.type ? schema.position(ofColumn: $0.name) : nil
        }
    }

    func axisColumn(of property: Property) -> String? {
        property.name == position?.latitude ? "latitude" : property.name == position?.longitude ? "longitude" : nil
    }

    /// Whether the position's columns are all that stores it.
    func isPosition(_ property: Property) -> Bool {
        axisColumn(of: property) != nil
            || property.type == Coordinate.self && position == PositionPath(coordinate: property.name)
    }

    /// The column, other than a built-in one, that has a property's name.
    func ownColumn(named name: String) -> Int? {
        guard let found = schema.position(ofField: name), case let column = schema.columns[found] else { return nil }
        let isBuiltIn = schema.kind.builtInFields.contains { $0.name == column.name }
        // An import's "Name" fills the built-in column, and is found in any letter case.
        if isBuiltIn, column.name == name || column.type == .number { return nil }
        return column.fieldName == name || example[column.fieldName] == nil ? found : nil
    }

    /// The properties that need a new column, or that of an earlier name.
    var unmapped: [Property] {
        properties.filter { property in
            guard let column = column(of: property) else {
                return !isPosition(property) && Self.fieldType(of: property) != nil
            }
            return earlierColumn(of: property).map { $0 != column } ?? false
        }
    }

    /// The column that has a property's values under an earlier name, unless they have moved.
    func earlierColumn(of property: Property) -> Int? {
        guard !layout.newNames.isEmpty, !isPosition(property), ownColumn(named: property.name) == nil else {
            return nil
        }
        return layout.earlierNames(of: property.name).lazy.compactMap { name in
            schema.position(ofField: name).flatMap { example[schema.columns[$0].fieldName] == nil ? $0 : nil }
        }.first
    }

    var movesPosition: Bool { position != nil && position != heldPosition }

    /// The property that should become the layer's time, unless it is that already.
    var newTime: Property? {
        get throws {
            let players = schema.columns(playing: .time).map(\.name)
            if let stated = layout.time {
                guard let property = example[stated], property.type == Date.self else {
                    throw Self.refusal(about: stated, "its time \(stated.quoted) is not a stored Date of its own")
                }
                let column = column(of: property).map { schema.columns[$0].name }
                return column == players.first && (column != "time" || players.count == 1) ? nil : property
            }
            guard let own = example["time"], own.type == Date.self else {
                return players.count > 1 ? nil : properties.first { $0.type == Date.self && column(of: $0) == nil }
            }
            // Another date that played the role must not show through where this one is nil.
            return players.count > 1 && schema.columns(playing: .time).first?.fieldNames.isEmpty == true
                && schema.uniqueKeys.contains { $0.map(\.name) == ["id"] } ? own : nil
        }
    }

    var isInStep: Bool {
        get throws { try unmapped.isEmpty && newTime == nil && (position == nil || position == schema.positionPath) }
    }

    /// The type of column that suits a property, or nil if it is nil and nothing shows what else it could be.
    static func fieldType(of property: Property) -> FieldType? {
        let defaults = DecodingContext(defaults: (Row.self as? any DefaultsProviding.Type)?.defaults)
        let example = property.example ?? defaults.property(named: property.name).defaults
        return example.flatMap { try? StoredValue(encoding: $0).cell.type }
    }

    /// A value's cells, and the columns that lack a second one for its exact values.
    func cells() throws -> (cells: Cells, lacking: [String]) {
        var cells = try position.map { try Cells(position: example.coordinate(at: $0), in: schema) } ?? [:]
        var lacking: [String] = []
        for property in properties {
            // First, so that a value which cannot be stored is refused even while it has no column.
            let stored = try example.stored(property)
            guard let column = column(of: property) else { continue }
            let exact = StoredValue.exactColumn(of: schema.columns[column].name)
            try cells.set(stored.cell, at: column, in: schema)
            if let present = schema.position(ofColumn: exact) {
                cells[schema.columns[present].name] = FieldValue(stored.exact)
            } else if stored.exact != nil {
                lacking.append(schema.columns[column].name)
            }
        }
        return (cells, lacking)
    }
}

extension Properties {
    /// The type's position: the one that it states, or else the one that its layer has, or else the clear choice.
    func position(of type: Any.Type, keeping held: PositionPath?) throws -> PositionPath? {
        let (layout, own) = (StatedLayout(of: type), ownPositions)
        if let stated = layout.position { return stated }
        guard let owner = layout.positionOwner else {
            if let held, own.contains(where: { $0.path == held }) { return held }
            if let held, let property = self[PositionCandidate(path: held).key], held.owner != nil,
                property.wrapped == nil || nestedPositions.contains(where: { $0.path == held })
            {
                return held
            }
            return own.isEmpty ? held == nil ? nestedPositions.clearChoice : nil : own.clearChoice
        }
        if let stated = own.stated(in: layout) ?? nestedPositions.stated(in: layout) { return stated }
        // Nothing may show what is inside a nil.
        if let property = self[String(owner.prefix { $0 != "." })], property.example == nil {
            return held?.owner == owner ? held : nil
        }
        throw AmbitError(
            .wrongType, about: owner,
            "\(owner.quoted) cannot be the position of \(type); expected a stored Coordinate, or a value with a latitude and a longitude."
        )
    }
}

extension LayerSchema {
    func isImported(_ connection: Connection) throws -> Bool {
        try connection.integer("SELECT 1 FROM ambit_sources WHERE layer = ?", FieldValue(id)) != nil
    }
}
