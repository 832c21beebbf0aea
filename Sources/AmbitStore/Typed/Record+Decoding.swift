import Foundation

extension Record {
    /// Reads the record as a value of an app's own type.
    ///
    /// - Throws: ``AmbitError`` that names a property whose value is of another type, or is missing and has no default.
    public func decoded<Row: Decodable>(as type: Row.Type = Row.self) throws -> Row {
        if let element = storage.element?.value as? Row { return element }
        do { return try value(of: type) } catch { throw AmbitError.unreadable(self, as: type, error) }
    }

    func value<Row: Decodable>(of type: Row.Type) throws -> Row {
        let layout = StatedLayout(of: type)
        // Which property is the position depends on the type's other properties, and only decoding reveals them. So a
        // trial decode offers the position to every candidate, and is repeated if that was ambiguous.
        let trial = RecordSource(self, of: type, layout: layout, position: storage.position?.renamed(by: layout))
        let outcome = Result { try Row(from: PropertyDecoder(source: trial)) }
        guard trial.hasGuessed else { return try outcome.get() }
        let position = try trial.candidates.inLayer(
            stored: storage.position, isImported: storage.isImported, layout: layout)
        if trial.candidates.map(\.path) == [position] { return try outcome.get() }
        let source = RecordSource(self, of: type, layout: layout, position: position)
        source.guesses = false
        return try Row(from: PropertyDecoder(source: source))
    }
}

extension AmbitError {
    static func unreadable(_ record: Record, as type: Any.Type, _ cause: any Error) -> AmbitError {
        AmbitError(
            .wrongType, about: record.id.description,
            "Record \(record.id) of \(record.layer.quoted) is not a \(type): \(cause).")
    }
}

/// The id of a record that another program added without one. It is made from the row, so the row can be found again.
enum SyntheticID {
    private static let prefix = "00000000-0000-0000-AB17-"

    static func candidates(forRow row: Int64) -> [FieldValue] {
        let digits = String(row, radix: 16, uppercase: true)
        return [.text(prefix + String(repeating: "0", count: max(0, 12 - digits.count)) + digits), .integer(0 &- row)]
    }

    static func row(of id: FieldValue) -> Int64? {
        if case .integer(let number) = id, number < 0 { return 0 &- number }
        return id.string.flatMap { $0.hasPrefix(prefix) ? Int64($0.dropFirst(prefix.count), radix: 16) : nil }
    }
}

private final class RecordSource: PropertySource {
    private let record: Record
    private let layout: StatedLayout
    private let position: PositionPath?
    private let context: DecodingContext

    /// Whether every property that could be the position receives it, so that decoding continues and reveals the other
    /// candidates.
    var guesses = true
    private(set) var hasGuessed = false
    private var coordinates: [PositionCandidate] = []
    private var axes: [String] = []
    /// The property that stands for the record's geometry. Unless the layer or the type names it, decoding finds it.
    private var shape: String?
    private let isShapeKnown: Bool

    init(_ record: Record, of type: Any.Type, layout: StatedLayout, position: PositionPath?) {
        (self.record, self.layout, self.position) = (record, layout, position)
        // The coordinates of a type that is saved as a shape are ordinary properties, and not the shape's middle.
        guesses = record.storage.shape?.property == nil
        shape = record.storage.shape.flatMap { $0.property.map { layout.newNames[$0] ?? $0 } ?? layout.shape }
        isShapeKnown = shape != nil
        context = DecodingContext(
            defaults: (type as? any DefaultsProviding.Type)?.defaults,
            position: position.flatMap { path in record.coordinate.map { (path, $0) } })
    }

    /// The properties that were given the position.
    var candidates: [PositionCandidate] {
        guard let latitude = axes.first(where: { axis(of: $0) == \.latitude }),
            let longitude = axes.first(where: { axis(of: $0) == \.longitude })
        else { return coordinates }
        let path = PositionPath(latitude: latitude, longitude: longitude)
        return [PositionCandidate(path: path)] + coordinates
    }

    func hasValue(named name: String) -> Bool {
        if name == shape { return true }
        if record.coordinate != nil, position?.passes(through: name) == true { return true }
        guard let stored = stored(name) else {
            return guesses && record.coordinate != nil && axis(of: name) != nil
                || context.property(named: name).defaultIsNotNil
        }
        return stored.cell != .null
    }

    func value<Value: Decodable>(named name: String, as type: Value.Type) throws -> Value? {
        try value(named: name, as: type, isOptional: true)
    }

    func requiredValue<Value: Decodable>(named name: String, as type: Value.Type) throws -> Value {
        if let value = try value(named: name, as: type, isOptional: false) { return value }
        // A record without a position must never turn up at a made-up one.
        guard record.coordinate != nil || !isPosition(name, as: type) else {
            throw PropertyFault(name, "it has no position for \(name.quoted)")
        }
        guard name == "id" else { return try context.property(named: name).fallback(as: type) }
        for cell in SyntheticID.candidates(forRow: record.id.row) {
            if let id = try? StoredValue(cell: cell).decoded(as: type) { return id }
        }
        throw PropertyFault(name, "it has no value for \"id\"")
    }

    private func value<Value: Decodable>(named name: String, as type: Value.Type, isOptional: Bool) throws -> Value? {
        if type == Geometry.self, let geometry = try geometry(named: name) { return geometry as? Value }
        var stored = stored(name)
        if isPosition(name, as: type) {
            guard let coordinate = record.coordinate else { return nil }
            hasGuessed = hasGuessed || position?.passes(through: name) != true
            guard type != Coordinate.self else {
                coordinates.append(PositionCandidate(path: PositionPath(coordinate: name)))
                return coordinate as? Value
            }
            axes.append(name)
            let axis = axis(of: name) ?? \.latitude
            let exact =
                record.storage.exact[name] ?? record.storage.exact[axis == \.latitude ? "latitude" : "longitude"]
            stored = StoredValue(cell: .number(coordinate[keyPath: axis]), exact: exact)
        }
        guard let stored else {
            return name == "id" || !isOptional ? nil : context.property(named: name).defaults.flatMap { $0 as? Value }
        }
        // Most properties are plain, and working out their defaults would take longer than reading them.
        let isPlain = StoredProperty.isPlain(type)
        let inner = isPlain ? DecodingContext(path: name) : context.property(named: name)
        guard stored.cell != .null else { return inner.holdsPosition ? try inner.fallback(as: type) : nil }
        return try stored.decoded(as: type, in: inner)
    }

    /// The record's geometry, if the property is its shape.
    private func geometry(named name: String) throws -> Geometry? {
        guard let held = record.storage.shape,
            isShapeKnown ? name == shape : stored(name)?.cell.string?.isJSONContainer != true
        else { return nil }
        if let shape, shape != name { throw PropertyFault(name, Properties.ambiguity(among: [shape, name])) }
        shape = name
        guard let geometry = held.geometry else {
            let reason =
                record.coordinate == nil
                ? "its geometry cannot be read" : "a Record has no geometry. Query the type itself"
            throw PropertyFault(name, "it has no value for \(name.quoted), since \(reason)")
        }
        return geometry
    }

    /// Whether a property's value is the record's position, or one number of it.
    private func isPosition(_ name: String, as type: Any.Type) -> Bool {
        if let position, [position.latitude, position.longitude].contains(name) { return true }
        if type == Coordinate.self, position == PositionPath(coordinate: name) { return true }
        guard guesses, type == Coordinate.self || type is any Numeric.Type && axis(of: name) != nil else {
            return false
        }
        guard let stored = stored(name) else { return record.coordinate != nil || position == nil }
        // An imported field may have the name of the type's coordinate by chance, as a "location" of "Bed 4" does.
        return type == Coordinate.self && position == nil && record.storage.isImported
            && stored.cell.string?.isJSONContainer != true
    }

    private func axis(of name: String) -> KeyPath<Coordinate, Double>? {
        if let stated = [position, layout.position].lazy.compactMap({ $0 }).first(where: { $0.passes(through: name) }) {
            return name == stated.latitude ? \.latitude : name == stated.longitude ? \.longitude : nil
        }
        let name = name.lowercased()
        if PositionPath.axisNames.contains(where: { $0.latitude == name }) { return \.latitude }
        return PositionPath.axisNames.contains { $0.longitude == name } ? \.longitude : nil
    }

    /// The property's cell under its name or an earlier one, or nil if the layer has no column for it.
    private func stored(_ name: String) -> StoredValue? {
        func field(_ name: String) -> StoredValue? {
            record.fields[name].map { StoredValue(cell: $0, exact: record.storage.exact[name]) }
        }
        if let own = field(name) { return own }
        let builtIn = builtIn(name)
        if builtIn?.cell ?? .null == .null,
            let earlier = layout.earlierNames(of: name).lazy.compactMap({ field($0) ?? self.builtIn($0) }).first
        {
            return earlier
        }
        return builtIn ?? record.fields.keys.first { $0.lowercased() == name.lowercased() }.flatMap(field)
    }

    private func builtIn(_ name: String) -> StoredValue? {
        switch name {
        case _ where record.storage.borrowed.contains(name) && !record.storage.isImported: .null
        case "name": StoredValue(cell: FieldValue(record.name))
        case "time": StoredValue(cell: record.time.map(FieldValue.time) ?? .null, exact: record.storage.exact[name])
        case "description": StoredValue(cell: record.fields.first { $0.key.lowercased() == name }?.value ?? .null)
        default: nil
        }
    }
}

extension DecodingContext {
    fileprivate var defaultIsNotNil: Bool { defaults.flatMap { Property(name: path, value: $0).wrapped } != nil }
}
