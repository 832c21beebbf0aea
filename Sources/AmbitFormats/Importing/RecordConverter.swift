import AmbitStore
import AmbitSupport
import Foundation

/// Turns the records of one type into typed, keyed rows of one layer, during the second pass.
final class RecordConverter {
    private let schema: InferredSchema
    private let plan: LayerPlan
    private let file: SourceFile
    private let loader: LayerLoader
    /// Whether a place without a position is worth a warning.
    private let expectsPositions: Bool
    /// Each field's place among the plan's and how it is read, by the field's number. Nil for a position's columns.
    @exclusivity(unchecked) private var slots: [(index: Int, parser: FieldParser, nameHash: UInt64)?]
    private let timeSlot: Int?
    private let deviceSlot: Int?
    /// A converted table's primary key. It is left out of the content hash, which must match that in stores of format
    /// 1, where the field is missing.
    private let convertedKey: Int?
    private let keySlots: [Int]
    /// The fields that fill Ambit's own columns, such as a fix's flag. They are not part of a key.
    private let ownSlots: [Int]
    @exclusivity(unchecked) private var incoming = IncomingRecord()
    private var skipped = 0
    private var positionWarnings = WarningList()
    private var timeWarnings = WarningList()

    init(_ schema: InferredSchema, plan: LayerPlan, loader: LayerLoader, file: SourceFile, expectsPositions: Bool) {
        (self.schema, self.plan, self.loader, self.file, self.expectsPositions) = (
            schema, plan, loader, file, expectsPositions
        )
        slots = schema.parsers.map { _ in nil }
        for (index, number) in schema.fields.enumerated()
        where !["latitude", "longitude"].contains(plan.fields[index].builtIn) {
            // A column that holds text already takes these values as they were written.
            let parser = loader.fieldTypes[index] == .text ? .text : schema.parsers[number] ?? .text
            slots[number] = (index, parser, StableHash(schema.statistics.fields[number].name.lowercased()).value)
        }
        timeSlot = schema.timeField.flatMap(schema.fields.firstIndex)
        convertedKey = schema.statistics.fields.firstIndex(where: \.hint.isConvertedKey)
        deviceSlot = plan.fields.firstIndex { $0.builtIn == "device" }
        ownSlots = plan.fields.indices.filter { plan.fields[$0].builtIn?.hasPrefix("ambit_") == true }
        keySlots = plan.keyFields.compactMap { name in plan.fields.firstIndex { $0.name == name } }
        incoming.values = plan.fields.map { _ in .null }
    }

    func add(_ record: SourceRecord) throws {
        guard place(record) else {
            skipped += 1
            return try keep(skipped: record)
        }
        for index in incoming.values.indices { incoming.values[index] = .null }
        for cell in record.cells where cell.field != schema.timeField && cell.field < slots.count {
            guard let slot = slots[cell.field] else { continue }
            incoming.values[slot.index] =
                cell.kind == .verbatim ? .text(String(utf8: record[cell])) : slot.parser.value(record[cell])
        }
        let time = schema.timestamp(of: record)
        incoming.utcOffset = time?.utcOffset
        if let timeSlot, let field = schema.timeField {
            incoming.values[timeSlot] = timeValue(time, field: field, of: record)
        }
        incoming.key = ownKey() ?? contentKey(of: record, time: time)
        if loader.hasEarlierRecords { incoming.format1Key = format1Key(of: record, time: time) }
        try loader.add(incoming)
    }

    /// Writes what is left, and adds this layer's figures to `report`.
    func finish(into report: inout ImportReport, format: String) throws {
        let counts = try loader.finish()
        switch plan.kind {
        case .places:
            (report.places, report.unplaced) = (
                report.places + counts.added - counts.unplaced, report.unplaced + counts.unplaced
            )
        case .track: report.fixes += counts.added
        case .shapes: report.shapes += counts.added
        }
        report.updated += counts.updated
        report.unchanged += counts.unchanged
        report.skipped += skipped + counts.deleted
        report.parts.append(
            ImportReport.Part(
                source: file.name, format: format, layer: loader.name,
                isTable: !expectsPositions && !schema.statistics.hasPosition, kind: plan.kind,
                records: schema.statistics.count,
                positionFields: ["latitude", "longitude"].compactMap { axis in
                    plan.fields.first { $0.builtIn == axis }?.name
                },
                timeField: timeSlot.map { plan.fields[$0].name }, keyFields: plan.keyFields,
                choices: schema.choices(for: plan.kind)))
        report.warnings += schema.notes
        if schema.statistics.recordType == .row {
            report.warnings += schema.choices(for: plan.kind).filter { $0.isDoubtful && $0.subject == .time }.map {
                file.note("\(listing($0.columns)) is taken as the time, but \($0.doubt)")
            }
        }
        report.warnings += positionWarnings.all { file.note("\($0) more records have no usable position.") }
        report.warnings += timeWarnings.all { file.note("\($0) more records have a time that cannot be read.") }
        if counts.deleted > 0 {
            report.warnings.append(
                file.note(
                    "skipped \(counts.deleted.counting("record")) that had been deleted from \(loader.name.quoted)."))
        }
        // Google revises its own visits and activities from one export to the next.
        if counts.takenOver > 0, schema.statistics.recordType != .visit, schema.statistics.recordType != .activity {
            report.warnings.append(
                file.note(
                    "its \(listing(plan.keyFields)) matched and updated \(counts.takenOver.counting("record")) from another file."
                ))
        }
        report.warnings += loader.retyped.map {
            file.note("its values do not fit the field \($0.quoted) of \(loader.name.quoted), which is now text.")
        }
        if counts.repeatedIDs > 0 {
            report.warnings.append(
                file.note(
                    "the key \(listing(plan.keyFields)) repeats in \(counts.repeatedIDs.counting("record")). All are kept."
                ))
        }
    }

    /// Stores a record that its layer cannot hold in the table of skipped records, with all its values.
    private func keep(skipped record: SourceRecord) throws {
        var json = JSONWriter()
        json.object { json in
            if let geometry = record.geometry {
                json.member(
                    "vertices", geometry.paths.map { $0.map { "\($0.latitude.asText), \($0.longitude.asText)" } })
            } else {
                json.member("position", record.position.badText)
            }
            json.key("fields")
            json.object { json in
                for cell in record.cells where cell.field < slots.count && !cell.range.isEmpty {
                    json.member(
                        schema.statistics.fields[cell.field].name, String(decoding: record[cell], as: UTF8.self))
                }
            }
        }
        let skipped = SkippedRecord(
            layer: loader.name, source: file.name, place: record.place,
            reason: record.geometry?.fault ?? record.position.fault,
            content: String(decoding: json.bytes, as: UTF8.self))
        try loader.skip(skipped, time: schema.timestamp(of: record)?.seconds)
    }

    /// Fills in where the record is, and returns whether it can be kept.
    private func place(_ record: SourceRecord) -> Bool {
        if let geometry = record.geometry {
            if let fault = geometry.fault {
                positionWarnings.add(file.note(at: record.place, "\(fault); the shape is skipped."))
                return false
            }
            incoming.geometry = geometry.normalized
            return true
        }
        var position = record.position
        // A place at 0, 0 may count as unplaced. In a track such a fix is flagged instead.
        if case .given(let given) = position, given.latitude == 0, given.longitude == 0, plan.kind == .places,
            schema.statistics.isZeroUnplaced
        {
            position = .unreadable(SourceRecord.Position.zeroText)
        }
        incoming.coordinate = position.coordinate
        incoming.recording = plan.kind == .track ? record.recording : nil
        incoming.badPosition = incoming.coordinate == nil ? position.badText : nil
        guard incoming.coordinate == nil else { return true }
        if expectsPositions || incoming.badPosition != nil {
            let name =
                schema.nameField.map {
                    String(utf8: record.text(ofField: $0))
                } ?? ""
            let outcome =
                plan.kind == .track ? "the fix is skipped" : "\(name.isEmpty ? "it" : name.quoted) is kept as unplaced"
            positionWarnings.add(file.note(at: record.place, "\(position.fault); \(outcome)."))
        }
        return plan.kind != .track
    }

    private func timeValue(_ time: Timestamp?, field: Int, of record: SourceRecord) -> FieldValue {
        guard let time else {
            let written = record.text(ofField: field)
            guard let text = FieldParser.text.value(written).string else { return .null }
            // A bare number in a column of times is read as seconds since 1970.
            let isNumber = written.contains(where: \.isDigit) && Double(String(utf8: written.trimmed)) != nil
            if !isMissingMarker(written.trimmed) {
                let form = isNumber ? "after an apostrophe" : "as written"
                timeWarnings.add(
                    file.note(
                        at: record.place,
                        "\(text.quoted) is not a time; it is kept \(form), and the record counts as untimed."))
            }
            return .text(isNumber ? "'" + text : text)
        }
        if plan.fields[timeSlot ?? 0].builtIn != nil { return FieldValue(numeric: Timestamp(time.date).seconds) }
        return !schema.time.isAssembled
            ? schema.parsers[field]?.value(record.text(ofField: field)) ?? .null : .text(time.iso)
    }

    private var device: String? { deviceSlot.flatMap { incoming.values[$0].string } }

    private func ownKey() -> IncomingRecord.Key? {
        guard keySlots.contains(where: { incoming.values[$0] != .null }) else { return nil }
        if keySlots.count > 1 || device != nil {
            return .own(
                .text(
                    ([device].compactMap { $0 } + keySlots.map { incoming.values[$0].asText }).joined(
                        separator: "\u{1F}")))
        }
        return .own(incoming.values[keySlots[0]].asID)
    }

    /// The key that a store of format 1 may have for the record, if that can be another. It hashed Windows-1252 text
    /// as it was written, and took 0, 0 for a position.
    private func format1Key(of record: SourceRecord, time: Timestamp?) -> IncomingRecord.Key? {
        guard case .content = incoming.key,
            incoming.badPosition == SourceRecord.Position.zeroText || record.bytes.contains(where: { $0 >= 0x80 })
        else { return nil }
        return contentKey(of: record, time: time, asInFormat1: true)
    }

    /// A hash of the values, which neither the order of the columns nor the spelling of a number changes.
    private func contentKey(of record: SourceRecord, time: Timestamp?, asInFormat1: Bool = false) -> IncomingRecord.Key
    {
        if plan.kind == .track, let time, let coordinate = incoming.coordinate {
            return .fix(at: coordinate, seconds: time.seconds, device: device)
        }
        let wasPlaced = asInFormat1 && incoming.badPosition == SourceRecord.Position.zeroText
        var whole = StableHash(wasPlaced ? "" : incoming.badPosition ?? "")
        whole.add(incoming.recording?.key ?? 0)
        func add(_ vertex: Coordinate) {
            whole.add(vertex.latitude)
            whole.add(vertex.longitude)
        }
        if let coordinate = wasPlaced ? record.position.coordinate : incoming.coordinate { add(coordinate) }
        incoming.geometry?.paths.joined().forEach(add)
        var sum: UInt64 = 0
        for cell in record.cells where cell.field < slots.count {
            guard let slot = slots[cell.field], !ownSlots.contains(slot.index), cell.field != convertedKey,
                case let text = record[cell].trimmed,
                !text.isEmpty
            else { continue }
            var hash = StableHash()
            hash.add(slot.nameHash)
            if let number = Self.numericValue(of: text) {
                hash.add(number)
            } else if asInFormat1, let bytes = String(utf8: text).data(using: .windowsCP1252) {
                hash.add(ArraySlice(bytes))
            } else {
                hash.add(text)
            }
            sum &+= hash.value
        }
        whole.add(sum)
        return .content(whole.value)
    }

    /// A cell's value as a number for hashing, whatever its field's type. A later row may change the type, and that
    /// must not change the key.
    private static func numericValue(of text: ArraySlice<UInt8>) -> Double? {
        guard let first = text.first, first.isDigit || first == UInt8(ascii: "-") else {
            return truthValue(text).map { $0 ? .infinity : -.infinity }
        }
        return NumberFormat.decimalPoint.number(text) ?? NumberFormat.decimalComma.number(text)
            ?? Timestamp(iso: text)?.seconds
    }
}
