import Foundation

/// How the properties of an app's own type map onto a layer's columns, and what the layer lacks for that.
struct TypeMapping<Row: Codable & Identifiable> {
    let schema: LayerSchema
    let layout = StatedLayout(of: Row.self)
    /// The properties of an example value. `Codable` reveals a type's properties only by encoding a value.
    let example: Properties
    /// Those properties, and the id, which is stored even if it is computed.
    let properties: [Property]
    /// The property that the layer's position columns hold now, and the one that they should hold.
    private(set) var currentPosition: PositionPath?
    private(set) var position: PositionPath?
    /// In a layer of shapes, the name of the property that the geometry column holds.
    private(set) var shape: String?
    /// Each property's column, by the property's name.
    private var columns: [String: Int] = [:]

    init(_ value: Row, onto schema: LayerSchema, _ connection: Connection) throws {
        (self.schema, example) = (schema, try Properties(of: value))
        let id = (value.id as? any Encodable).map { [Property(name: "id", value: $0)] } ?? []
        properties = id + example.all.filter { $0.name != "id" }
        if schema.kind == .shapes {
            shape = try example.shape(of: Row.self, keeping: schema.shapeProperty)
        } else {
            try findPosition(connection)
        }
        for property in properties { columns[property.name] = findColumn(of: property) }
    }

    private mutating func findPosition(_ connection: Connection) throws {
        let own = example.ownPositions.map {
            PositionCandidate(path: $0.path, hasColumn: ownColumn(named: $0.path.key) != nil)
        }
        let isPlaced = { [schema] in
            try connection.exists("SELECT 1 FROM \(schema.table) WHERE \(schema.sql("latitude")) NOTNULL")
        }
        if schema.positionPath != nil {
            currentPosition = try own.inLayer(stored: schema.positionPath, isImported: false, layout: layout)
        } else if !own.isEmpty, case let isImported = try schema.isImported(connection),
            isImported || own.contains(where: { !$0.hasColumn }), try isPlaced()
        {
            do { currentPosition = try own.inLayer(stored: nil, isImported: isImported, layout: layout) } catch {
                throw Self.refusal(about: own[0].path.key, "\(error)")
            }
        }
        position = try example.position(of: Row.self, keeping: currentPosition)
    }

    static func refusal(about subject: String, _ reason: String) -> AmbitError {
        AmbitError(.wrongType, about: subject, "\(Row.self) does not fit its layer: \(reason).")
    }

    /// The column of a property. A `Coordinate` that is the position has none, since it is split into two columns.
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

    /// Whether the property is stored only in the position columns, or in the geometry column.
    func isPosition(_ property: Property) -> Bool {
        axisColumn(of: property) != nil || property.name == shape
            || property.type == Coordinate.self && position == PositionPath(coordinate: property.name)
    }

    /// The column, other than a built-in one, that has a property's name.
    func ownColumn(named name: String) -> Int? {
        guard let found = schema.position(ofField: name), case let column = schema.columns[found] else { return nil }
        let isBuiltIn = schema.kind.isBuiltInField(column.name)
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

    var movesPosition: Bool { position != nil && position != currentPosition }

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
            // If another date had the role before, it must lose it, or it would be used wherever `time` is nil.
            return players.count > 1 && schema.columns(playing: .time).first?.fieldNames.isEmpty == true
                && schema.uniqueKeys.contains { $0.map(\.name) == ["id"] } ? own : nil
        }
    }

    var isUpToDate: Bool {
        get throws {
            try unmapped.isEmpty && newTime == nil && (position == nil || position == schema.positionPath)
                && shape == schema.shapeProperty
        }
    }

    /// The column type for a property, or nil if its value is nil and no example or default shows its type.
    static func fieldType(of property: Property) -> FieldType? {
        let defaults = DecodingContext(defaults: (Row.self as? any DefaultsProviding.Type)?.defaults)
        let example = property.example ?? defaults.property(named: property.name).defaults
        return example.flatMap { try? StoredValue(encoding: $0).cell.type }
    }

    /// The example's cells, and the columns that still need a companion column for its exact values.
    func cells() throws -> (cells: Cells, lacking: [String]) {
        var cells = try position.map { try Cells(position: example.coordinate(at: $0), in: schema) } ?? [:]
        if let shape {
            guard let geometry = example[shape]?.wrapped as? Geometry else {
                throw AmbitError(
                    .invalidGeometry, about: shape,
                    "\(shape.quoted) is the shape of \(Row.self), and is nil; expected a line or a polygon.")
            }
            cells = try Cells(geometry, named: shape, in: schema)
        }
        var lacking: [String] = []
        for property in properties where property.name != shape {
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

/// The value that a property decodes to in a record that lacks it.
enum AbsentValue: Equatable {
    /// Such a record cannot be read.
    case refused
    /// Nil, or the type's default.
    case constant(StoredValue)
    /// A custom initialiser decides, perhaps from the record's other values.
    case computed

    /// Finds out by decoding `example` again without that property.
    init<Row: Codable>(of name: String, in type: Row.Type, like example: Properties) {
        let defaults = DecodingContext(defaults: (type as? any DefaultsProviding.Type)?.defaults).property(named: name)
        let source = Source(example: example, absent: name, context: defaults)
        let decoded = try? Properties(of: Row(from: PropertyDecoder(source: source)))
        let value = decoded?[name].flatMap { try? StoredValue(encoding: $0.value) }
        if source.wasAskedForOthers {
            self = .computed
        } else if let value {
            // A set encodes its members in any order, so the value cannot be compared with the default. It counts as
            // constant if it is nil or the type provides a default.
            self = value == .null || defaults.defaults != nil ? .constant(value) : .computed
        } else {
            self = example[name]?.isOptional == true ? .constant(.null) : .refused
        }
    }

    private final class Source: PropertySource {
        private let example: Properties
        private let absent: String
        private let context: DecodingContext
        /// Whether the type looks for a key that it does not write, such as a property's earlier name.
        private(set) var wasAskedForOthers = false

        init(example: Properties, absent: String, context: DecodingContext) {
            (self.example, self.absent, self.context) = (example, absent, context)
        }

        func hasValue(named name: String) -> Bool { found(name) != nil }

        func value<Value: Decodable>(named name: String, as type: Value.Type) -> Value? {
            found(name).flatMap { $0 as? Value ?? (try? StoredValue(encoding: $0).decoded(as: type)) }
        }

        func requiredValue<Value: Decodable>(named name: String, as type: Value.Type) throws -> Value {
            guard let value = value(named: name, as: type) else { throw PropertyFault.missing(name) }
            return value
        }

        private func found(_ name: String) -> (any Encodable)? {
            if name == absent { return context.defaults.flatMap { Property(name: name, value: $0).wrapped } }
            if example[name] == nil { wasAskedForOthers = true }
            return example[name]?.wrapped
        }
    }
}
