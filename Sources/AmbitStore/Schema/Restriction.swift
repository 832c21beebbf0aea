import AmbitIndex

/// What a read-only store shows of its file. It answers as a store would that had nothing else in it.
package struct Restriction: Hashable, Sendable {
    /// The names of the layers that it shows. Nil means all but location history.
    package var layers: [String]?
    /// The fields that it shows, each as `FIELD` or `LAYER:FIELD`. Nil means all. Positions are always shown, and so are
    /// the times of fixes.
    package var fields: [String]?
    /// The names of the settings that it shows, as patterns for SQLite's `GLOB`.
    package var settings: [String] = []

    package init(layers: [String]? = nil, fields: [String]? = nil) { (self.layers, self.fields) = (layers, fields) }

    static func zones(on connection: Connection) throws -> [PrivateZone] {
        try PrivateZone.all(on: connection, in: "main." + PrivateZone.table)
    }

    /// The layers that it shows, with the fields that it shows.
    func applied(to catalogue: Catalogue, _ connection: Connection) throws -> Catalogue {
        let visitsAndJourneys = try catalogue.layersOfVisitsAndJourneys(connection)
        let hasZones = try !Self.zones(on: connection).isEmpty
        let shown = catalogue.layers.filter { layer in
            let hasVisitsOrJourneys = visitsAndJourneys.contains(layer.id)
            // A journey has its ends in its fields, and a timeline reads both kinds straight from their tables. So taking
            // a zone's records out of the index would not hide them.
            if hasVisitsOrJourneys, hasZones { return false }
            return layers?.contains(where: layer.name.isSameName) ?? !(layer.kind == .track || hasVisitsOrJourneys)
        }
        return Catalogue(shown.map(applied))
    }

    /// Throws for a name that shows nothing, which is surely a mistake.
    func check(_ catalogue: Catalogue, _ connection: Connection) throws {
        let shown = try applied(to: catalogue, connection).layers
        for name in layers ?? [] {
            guard case let id = try catalogue.existingLayer(named: name).id, !shown.contains(where: { $0.id == id })
            else { continue }
            throw AmbitError(
                .invalidRequest, about: name,
                "The layer \(name.quoted) has a phone's visits or journeys, which cannot be shown from a store with private zones."
            )
        }
        let whole = shown.compactMap { catalogue.layer(id: $0.id) }
        for name in fields ?? [] where !shown.contains(where: { $0.position(ofListedField: name) != nil }) {
            // The field with the most similar name could be another one, and not meant to be public.
            if let labelled = whole.flatMap(\.columns).first(where: { $0.label?.isSameName(as: name) == true }),
                !labelled.fieldName.isSameName(as: name)
            {
                throw AmbitError(
                    .invalidRequest, about: name,
                    "\(name.quoted) is a field's label; expected its name, \(labelled.fieldName.quoted).")
            }
            guard let layer = whole.first(where: { $0.position(ofListedField: name) != nil }),
                let role = layer.position(ofListedField: name).flatMap({ FieldRole(rawValue: layer.columns[$0].name) })
            else {
                guard let other = catalogue.layers.first(where: { $0.position(ofListedField: name) != nil }),
                    !whole.contains(where: { $0.id == other.id })
                else { throw AmbitError.unknownField(name, among: whole.flatMap(\.fieldNames)) }
                throw AmbitError(
                    .invalidRequest, about: name,
                    "\(name.quoted) is a field of the layer \(other.name.quoted), which is not shown.")
            }
            let others = layer.columns(playing: role).filter { $0.name != role.rawValue }.map(\.fieldName)
            throw AmbitError(
                .invalidRequest, about: name,
                "The field \(name.quoted) of \(layer.name.quoted) takes its values from \(listing(others)); expected that field to be shown too, or in its place."
            )
        }
    }

    /// A hidden column keeps its place, by which the index knows the others, but loses its name and its roles. So no
    /// query can name it, and no SQL that is made from the schema can read it.
    private func applied(to layer: LayerSchema) -> LayerSchema {
        guard let fields else { return layer }
        let always =
            ["latitude", "longitude"].filter(layer.kind.isBuiltInField) + (layer.kind == .track ? ["time"] : [])
        var shown = Set(
            fields.compactMap(layer.position(ofListedField:)) + always.compactMap(layer.position(ofColumn:)))
        func showsAll(playing role: FieldRole) -> Bool {
            layer.columns(playing: role).allSatisfy { layer.position(ofColumn: $0.name).map(shown.contains) == true }
        }
        let showsTime = showsAll(playing: .time)
        // In the index, a built-in column also has the values of the fields that stand in for it.
        for role in FieldRole.allCases where role.hasColumn && !showsAll(playing: role) {
            if let own = layer.position(ofColumn: role.rawValue), !layer.columns[own].isDisplaced { shown.remove(own) }
        }
        let hidden = layer.valueColumns.filter { !shown.contains($0) }
        let copies =
            ["ambit_key", "ambit_bad_position"] + hidden.compactMap { layer.exactColumn(of: layer.columns[$0]) }

        var result = LayerSchema(
            id: layer.id, name: layer.name, kind: layer.kind,
            keyFields: layer.keyFields.filter { layer.position(ofField: $0).map(shown.contains) == true },
            rootPage: layer.rootPage, columns: layer.columns)
        for position in hidden + copies.compactMap(layer.position(ofColumn:)) {
            result.columns[position] = LayerSchema.Column(name: "ambit_hidden", type: .text)
        }
        if !showsTime {
            let standIn = result.columns(playing: .time).first.flatMap { result.position(ofColumn: $0.name) }
            result.timeKey = standIn.map(ColumnKey.field) ?? LayerSchema.noColumn
        }
        return result
    }
}

extension Catalogue {
    /// The ids of the layers that have a phone's visits or journeys.
    func layersOfVisitsAndJourneys(_ connection: Connection) throws -> [Int] {
        let imported = try connection.integers(
            "SELECT layer FROM main.ambit_sources WHERE part IN ('visit', 'activity')")
        return layers.filter { $0.holdsJourneys || $0.name.contains("_visits") || imported.contains(Int64($0.id)) }
            .map(\.id)
    }
}

extension LayerSchema {
    /// The key of a column that no table has, so that it has no values.
    static let noColumn = ColumnKey.field(1 << 15)

    /// Finds a field that is written as `FIELD` or `LAYER:FIELD`.
    fileprivate func position(ofListedField text: String) -> Int? {
        let isOwn = String(text.prefix(name.count + 1)).isSameName(as: name + ":")
        return position(ofField: isOwn ? String(text.dropFirst(name.count + 1)) : text)
    }
}
