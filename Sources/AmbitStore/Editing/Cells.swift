import Foundation

/// Some of a row's values as they are stored, by the names of their columns.
typealias Cells = [String: FieldValue]

extension Cells {
    init(position: Coordinate?, in schema: LayerSchema) throws {
        guard schema.kind != .shapes else {
            throw AmbitError(.invalidRequest, about: schema.name, "A shape has no single position to set.")
        }
        self = [
            "latitude": position.map { .number($0.latitude) } ?? .null,
            "longitude": position.map { .number($0.longitude) } ?? .null,
        ]
        try checkPosition(in: schema)
    }

    /// A timed fix gets the key that an import would give it.
    init(_ fix: Fix, in schema: LayerSchema) throws {
        try self.init(position: fix.coordinate, in: schema)
        let numbers = ["accuracy": fix.accuracy, "altitude": fix.altitude, "speed": fix.speed]
        try set(numbers.compactMapValues { $0.map(FieldValue.number) }, in: schema)
        try set(["time": fix.time.map(FieldValue.time) ?? .null, "device": FieldValue(fix.device)], in: schema)
        if let time = fix.time {
            self["ambit_key"] = .integer(
                Fix.key(at: fix.coordinate, seconds: Timestamp(time).seconds, device: fix.device))
        }
    }

    mutating func set(_ fields: [String: FieldValue], in schema: LayerSchema) throws {
        for (name, value) in fields.sorted(by: { $0.key < $1.key }) {
            guard let position = schema.position(ofField: name) else {
                throw AmbitError.unknownField(name, among: schema.fieldNames)
            }
            try set(value, at: position, in: schema)
        }
        try checkPosition(in: schema)
    }

    /// Checks a value against its column's type, and puts it in the form in which the column stores it.
    mutating func set(_ value: FieldValue, at position: Int, in schema: LayerSchema) throws {
        let column = schema.columns[position]
        var time: Timestamp?
        switch (column.type, value) {
        case (_, .null), (.text, .text), (.text, .data), (.boolean, .boolean), (.number, .integer): break
        // A table that another tool has made or copied may declare booleans as numbers, and times as text.
        case (.number, .boolean), (.text, .time): break
        case (.number, .number(let number))
        where number.isFinite || column.name == "latitude" || column.name == "longitude": break
        case (.time, .time(let date)) where Timestamp.range.contains(date.timeIntervalSince1970): time = Timestamp(date)
        case (.time, .text(let text)) where Timestamp(iso: text) != nil: time = Timestamp(iso: text)
        default:
            let found =
                value.type == .time && column.type == .time
                ? "a time outside the years 0 to 9999" : value.string?.quoted ?? value.asText
            throw AmbitError(
                .wrongType, about: column.fieldName,
                "The field \(column.fieldName.quoted) of \(schema.name.quoted) holds \(column.type.noun), so it cannot be \(found)."
            )
        }
        self[column.name] =
            time.map { column.name == "time" ? FieldValue(numeric: $0.seconds) : .text($0.iso) } ?? value.asStored
        // A plain `Date` has no offset from UTC, so the record keeps the offset that it has.
        if column.name == "time", let offset = time?.utcOffset { self["ambit_utc_offset"] = FieldValue(offset) }
    }

    /// The cells that differ from `old`. Latitude and longitude are included together, so that two writers' positions
    /// never mix.
    func changes(from old: Cells) -> Cells {
        let axes = ["latitude", "longitude"]
        let moves = axes.contains { self[$0] != nil && self[$0] != old[$0] }
        return filter { old[$0] != $1 || moves && axes.contains($0) }
    }

    func checkPosition(in schema: LayerSchema) throws {
        guard schema.kind != .shapes, self["latitude"] != nil || self["longitude"] != nil else { return }
        let (latitude, longitude) = (self["latitude"] ?? .null, self["longitude"] ?? .null)
        if latitude == .null, longitude == .null, self["latitude"] == self["longitude"], schema.kind == .places {
            return
        }
        try Coordinate(latitude: latitude.double ?? .nan, longitude: longitude.double ?? .nan).check()
    }
}
