import AmbitStore
import AmbitSupport
import Foundation

extension RecordForm {
    /// The form of a record, or an empty form for a new record in `layer`.
    init(for record: Record?, in layer: Layer, of resolved: ResolvedState) throws {
        let (zone, positions) = (resolved.state.zone, try resolved.positionFields(of: layer))
        let offsets = try record.map { try TimeOffsets(of: $0, in: layer, resolved.snapshot) }
        (id, self.layer) = (record?.id, layer.name)
        let (name, description) = (layer.roles[.name], layer.roles[.description])
        let fields = layer.fields.filter { field in
            switch field.column {
            case "latitude", "longitude": false
            // Every layer has these, but where another field plays their part, that one is what people edit.
            case "name": field.isFromSource || name == nil && (layer.bounds != nil || !layer.isImported)
            case "description": field.isFromSource || description == nil && !layer.isTable
            case "time": field.isFromSource || record?.time != nil && layer.roles[.time] == nil
            default: !positions.isOwn(field.name) && (record == nil || !layer.keyFields.contains(field.name))
            }
        }
        func precedence(_ field: Layer.Field) -> Int {
            let first = [name ?? "name", layer.roles[.subtitle], description ?? "description"]
            return first.firstIndex(of: field.name) ?? (field.column == "time" ? 4 : 3)
        }
        let own = try fields.sorted { precedence($0) < precedence($1) }.compactMap { field -> Entry? in
            let value = record?.value(of: field) ?? .null
            if case .data = value { return nil }
            let offset = field.type == .time ? offsets?.offset(of: field) : nil
            let text =
                value.date.map { date in
                    let clock = Timestamp(
                        seconds: date.timeIntervalSince1970.rounded(.down),
                        utcOffset: offset ?? zone.secondsFromGMT(for: date))
                    let isBareDay = offsets?.isBareDay(date, of: field) == true
                    return String(isBareDay ? Timestamp(date).iso.prefix(10) : clock.iso.prefix(19))
                } ?? value.asText
            // Names and descriptions are written, not picked, however few there are.
            let list = precedence(field) == 3 ? try resolved.pickList(of: field, in: layer) : nil
            return Entry(
                field: field.name, label: field.label, type: field.type,
                isLong: precedence(field) == 2 || text.contains(where: \.isNewline), choices: list?.choices,
                allowsOnlyChoices: list?.isDomain == true, original: text, utcOffset: offset,
                text: text)
        }
        entries = own + (layer.kind == .shapes || layer.isTable ? [] : Self.entries(for: record?.coordinate))
    }
}

extension ResolvedState {
    private static let (mostChoices, sampleSize) = (30, 300)

    /// Nil if the record has been deleted.
    func form(of id: RecordID) throws -> RecordForm? {
        guard let record = try snapshot.record(id), let layer = layer(of: id) else { return nil }
        return try RecordForm(for: record, in: layer, of: self)
    }

    /// The form of a new place or shape in the layer `wanted`, if that can hold it, or else in the user's own.
    func newForm(of kind: Layer.Kind, in wanted: String?) throws -> RecordForm {
        let fitting = layers.filter { ($0.kind == .shapes) == (kind == .shapes) && !$0.isTable }
        var own = kind == .shapes ? Self.shapeLayerName : pinLayer?.name ?? Self.pinLayerName
        // The name may be taken by a layer that cannot hold it.
        while layers.contains(where: { $0.name.isSameName(as: own) && ($0.kind != kind || $0.isTable) }) { own += " 2" }
        let layer = fitting.first { $0.name == wanted } ?? fitting.first { $0.name.isSameName(as: own) }
        var form = try layer.map { try RecordForm(for: nil, in: $0, of: self) } ?? RecordForm(inNewLayer: own, of: kind)
        form.layers = ([own] + fitting.map(\.name)).uniqued { $0.lowercased() }
        return form
    }

    /// A field's domain, or else its values if they are few and repeat.
    fileprivate func pickList(of field: Layer.Field, in layer: Layer) throws -> (choices: [String], isDomain: Bool)? {
        guard field.type == .text else { return nil }
        if let domain = domain(of: field.name, in: layer) { return (domain.map(\.label).uniqued(), true) }
        // A sample rules out most fields, which saves counting all their values.
        let sample = try cache.value(for: ["sample", layer.name], in: snapshot) {
            var query = Query(layers: [layer.name])
            query.limit = Self.sampleSize
            return try plan.rows(query)
        }
        guard Set(sample.map { $0.value(of: field) }).count <= Self.mostChoices + 1 else { return nil }
        let found = try values(of: field, in: layer).filter { !$0.value.asText.allSatisfy(\.isWhitespace) }
        guard (1...Self.mostChoices).contains(found.count), found.reduce(0, { $0 + $1.count }) >= 3 * found.count,
            !found.contains(where: { $0.value.asText.count > 80 || $0.value.asText.isJSONContainer })
        else { return nil }
        return (found.map(\.value).sorted { $0.isListed(before: $1) }.map(\.asText), false)
    }

    private func domain(of field: String, in layer: Layer) -> [CodedValue]? { saved(.domain(field: field), of: layer) }

    /// A new record's values, with the fields that repeat its position. It throws if another record has its key.
    func newRecord(with values: [String: FieldValue], at place: Coordinate?, in layerName: String) throws -> [String:
        FieldValue]
    {
        guard let layer = layer(named: layerName) else { return values }
        let key = layer.keyFields.compactMap { name in values[name].map { Filter(FieldName(name), in: [$0]) } }
        if let first = layer.field(layer.keyFields.first), key.count == layer.keyFields.count,
            try plan.rowCount(Query(layers: [layer.name], where: Filter(allOf: key))).get() > 0
        {
            throw AmbitError(
                .invalidRequest, about: first.name,
                "Another record has the \(first.label) \(values[first.name]?.asText.quoted ?? ""). Give this one its own, or leave it empty."
            )
        }
        var values = values
        for (name, copy) in try positionFields(of: layer).copies where layer.field(name)?.type == .number {
            values[name] = place.map { .number(copy.numbers(of: $0)[0]) }
        }
        return values
    }

    /// The changes with the codes that go with them, where an import has kept a domain's codes in a field of their own.
    func withCodes(_ changes: [String: FieldValue], in layerName: String) -> [String: FieldValue] {
        guard let layer = layer(named: layerName) else { return changes }
        var all = changes
        for (field, value) in changes {
            guard layer.field(field + "_code")?.type == .number, changes[field + "_code"] == nil,
                let domain = domain(of: field, in: layer)
            else { continue }
            // Subtypes may give one label several codes, and then none is known to be right.
            let codes = domain.filter { $0.label == value.string }.compactMap { Double($0.code) }
            all[field + "_code"] = codes.count == 1 ? FieldValue(numeric: codes[0]) : .null
        }
        return all
    }
}
