import AmbitStore
import AmbitSupport
import Foundation

/// One of Ambit's own exports, which is imported as the layers that its schema describes.
final class ExportFile {
    private typealias Table = ExportSchema.Table

    private let file: SourceFile
    private let format: ExportFormat.Writer
    private let schema: ExportSchema
    private let options: ImportOptions
    /// The context of the format's reader. Its fields have the names that they have in the file.
    private let context: ReaderContext
    /// The numbers of the schema's layers, for each type of record and then by name.
    private let numbers: [SourceRecord.RecordType: [String: Int]]
    /// Whether a spreadsheet has rewritten the times. The fields are then worked out from their values, as any table's are.
    private var hasReformattedTimes = false

    /// Nil if the file has no schema, or if the user has said where its positions are.
    init?(_ file: SourceFile, options: ImportOptions, tools: ImportTools) throws {
        guard options.positionFields == nil, let (format, schema) = try ExportSchema.find(in: file) else { return nil }
        (self.file, self.format, self.schema, self.options) = (file, format, schema, options)
        context = try ReaderContext(of: file, options: ImportOptions(), tools: tools)
        numbers = schema.layers.enumerated().reduce(into: [:]) {
            $0[$1.element.recordType, default: [:]][$1.element.title] = $1.offset
        }
    }

    /// One for each layer that has records. Records that someone has added outside any layer make one more.
    func datasets(isOptional: Bool, job: ImportJob) throws -> [Dataset] {
        guard schema.layers.count > 1 else { return [whole(as: schema.layers.first, isOptional: isOptional)] }
        let spool = Spool()
        let places = try divide(into: spool, job: job)
        guard !places.isEmpty else { return [whole(as: nil, isOptional: isOptional)] }
        let present = places.keys.sorted { $0 ?? .max < $1 ?? .max }
        let stems = stems(of: present.compactMap { $0 })
        return try present.map { number in
            let table = number.map { schema.layers[$0] }
            var member = try table.map { try file.member($0.title, at: file.url) } ?? file
            member.stem = number.flatMap { stems[$0] } ?? file.stem
            return dataset(member, isOptional: isOptional) { [self] sink in
                let mapper = try mapper(for: table, into: sink)
                guard spool.isComplete else {
                    return try parse(sink.text()) { if self.layerNumber(of: $0) == number { try mapper.add($0) } }
                }
                for place in places[number] ?? [] { try RecordBatch(at: place, in: spool).forEachRecord(mapper.add) }
            }
        }
    }

    private func whole(as table: Table?, isOptional: Bool) -> Dataset {
        dataset(file, isOptional: isOptional) { [self] sink in
            try parse(sink.text(), body: mapper(for: table, into: sink).add)
        }
    }

    private func dataset(_ file: SourceFile, isOptional: Bool, read: @escaping (RecordSink) throws -> Void) -> Dataset {
        let name = format == .geojson ? "GeoJSON" : format.rawValue.uppercased()
        let format = SourceFormat.exported(name: name, isRecorded: format == .gpx && schema.layers.count == 1) {
            [self] sink in
            do { try read(sink) } catch is ExportRecordMapper.ReformattedTime {
                (hasReformattedTimes, sink.context.declared) = (true, [:])
                throw RestartRead()
            }
            sink.context.jsonFields = context.jsonFields
        }
        return Dataset(file: file, format: format, isOptional: isOptional)
    }

    private func mapper(for table: Table?, into sink: RecordSink) throws -> ExportRecordMapper {
        // Where all go into one layer, only this field still tells them apart.
        let isMarked = table.flatMap { numbers[$0.recordType] }?.count ?? 0 > 1 && options.layer == nil
        let mapper = try ExportRecordMapper(
            table, layerField: isMarked ? schema.layerField : nil, from: context.names, into: sink)
        if options.tableKind == nil, !hasReformattedTimes { try mapper.declareFields(checkingTimes: format == .csv) }
        return mapper
    }

    /// Reads the file once for all its layers, and returns where the spool has the records of each.
    private func divide(into spool: Spool, job: ImportJob) throws -> [Int?: [Spool.Location]] {
        while true {
            var (places, batch, current) = ([Int?: [Spool.Location]](), RecordBatch(), Int?.none)
            func keepBatch() {
                if batch.count > 0 { places[current, default: []].append(spool.append(batch.write)) }
                batch = RecordBatch()
            }
            do {
                try parse(TextStream(file) { _ in try job.checkCancellation() }) { [self] record in
                    let number = layerNumber(of: record)
                    if number != current || batch.size >= RecordBatch.targetSize { keepBatch() }
                    current = number
                    batch.append(record)
                }
            } catch is RestartRead { continue }
            keepBatch()
            return places
        }
    }

    private func parse(_ text: TextStream, body: @escaping (SourceRecord) throws -> Void) throws {
        let sink = RecordSink(context, progress: { _, _ in }, body: body)
        switch format {
        case .geojson: try GeoJSONReader(into: sink, isExport: true).read(text)
        case .csv: try ExportedCSVReader(text).read(into: sink)
        case .gpx: try XMLStream.parse(text, into: GPXReader(into: sink, isExport: true))
        case .kml: try XMLStream.parse(text, into: KMLReader(into: sink, isExport: true))
        }
    }

    private func layerNumber(of record: SourceRecord) -> Int? {
        guard let candidates = numbers[record.recordType] else { return nil }
        guard candidates.count > 1, let field = schema.layerField else { return candidates.first?.value }
        return candidates[String(decoding: record.text(of: field, in: context.names), as: UTF8.self)]
    }

    /// Layers keep their names where several are of one kind. Otherwise they are named after the file, as any file's are.
    private func stems(of present: [Int]) -> [Int: String] {
        let layers = present.map { (number: $0, table: schema.layers[$0]) }
        guard schema.layerField == nil else { return Dictionary(uniqueKeysWithValues: layers.map { ($0, $1.title) }) }
        // The timeline knows a track's visits by the end of their layer's name.
        let first = layers.filter { $1.holdsVisits != true }.map(\.table.recordType.rawValue).min()
        return layers.reduce(into: [:]) { stems, layer in
            let suffix = layer.table.holdsVisits == true ? "_visits" : "_\(layer.table.kind.rawValue)"
            stems[layer.number] = file.stem + (layer.table.recordType.rawValue == first ? "" : suffix)
        }
    }
}

extension ExportSchema {
    /// The format and the schema of an export, or nil for any other file.
    static func find(in file: SourceFile) throws -> (format: ExportFormat.Writer, schema: ExportSchema)? {
        let start = try ByteFile(file).bytes(at: 0, count: 1 << 16).drop { $0.isSpace || $0 >= 0x80 }
        let isTable = start.first != UInt8(ascii: "{") && start.first != UInt8(ascii: "<")
        let head = isTable ? start.prefix { $0 != 10 } : start.prefix(1024)
        let marks = (isTable ? [",", ", ", ",\""] : ["\""]).map { $0 + ReservedField.schema }
        guard marks.contains(where: { head.firstRange(of: $0.utf8) != nil }) else { return nil }
        guard !isTable else {
            // The other columns still mean the same if someone has deleted the row that had the schema.
            let json = try ExportedCSVReader(TextStream(file)).schemaText().flatMap { Data(base64Encoded: Data($0)) }
            return (.csv, json.flatMap { decode(Array($0)) } ?? ExportSchema())
        }
        guard start.first == UInt8(ascii: "<") else {
            return try member(of: file).flatMap(decode).map { (.geojson, $0) }
        }
        guard let format = XMLStream.rootName(in: start).flatMap(ExportFormat.Writer.init),
            [.gpx, .kml].contains(format)
        else { return nil }
        return try element(of: file).flatMap(decode).map { (format, $0) }
    }

    private static func decode(_ json: [UInt8]) -> ExportSchema? {
        guard var schema = try? JSONDecoder().decode(ExportSchema.self, from: Data(json)) else { return nil }
        schema.layers = schema.layers.uniqued(by: \.title)
        return schema
    }

    /// The schema comes before the records, so the search stops at those.
    private static func member(of file: SourceFile) throws -> [UInt8]? {
        var (json, schema) = (JSONScanner(try TextStream(file)), [UInt8]())
        do {
            try json.object { json, key in
                if key == ReservedField.schema {
                    try json.copyValue(into: &schema)
                } else if key != "features" {
                    return try json.skipValue()
                }
                throw StopReading()
            }
        } catch is StopReading {}
        return schema.isEmpty ? nil : schema
    }

    private static func element(of file: SourceFile) throws -> [UInt8]? {
        var (isInSchema, schema) = (false, [UInt8]?.none)
        try XMLSearch { name, values in
            if ["wpt", "rte", "trk", "Placemark"].contains(name) { throw StopReading() }
            if values.contains(where: { $0.elementsEqual(ReservedField.schema.utf8) }) { isInSchema = true }
        } onEnd: { _, text in
            guard isInSchema else { return }
            schema = text.map(Array.init)
            throw StopReading()
        }.run(on: file)
        return schema
    }
}
