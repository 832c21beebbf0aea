import AmbitStore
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
        let own = fields.sorted { precedence($0) < precedence($1) }.compactMap { field -> Entry? in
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
            return Entry(
                field: field.name, label: field.label, type: field.type,
                isLong: precedence(field) == 2 || text.contains(where: \.isNewline), original: text, utcOffset: offset,
                text: text)
        }
        entries = own + (layer.kind == .shapes || layer.isTable ? [] : Self.entries(for: record?.coordinate))
    }
}
