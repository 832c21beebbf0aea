import AmbitStore
import AmbitSupport
import Foundation

/// One of Ambit's own exports, which is imported as the layers that its schema describes.
final class ExportFile {
    private typealias Table = ExportSchema.Table

    private static let batchSize = 1 << 19

    private let file: SourceFile
    private let format: ExportFormat.Writer
    private let schema: ExportSchema
    private let options: ImportOptions
    /// What the format's reader learns. Its fields have the names that they have in the file.
    private let facts: SourceFacts
    /// The numbers of the schema's layers, for each form of record and then by name.
    private let numbers: [SourceRecord.Form: [String: Int]]
    /// Whether a spreadsheet has rewritten the times. The fields are then worked out from their values, as any table's are.
    private var isRespelled = false

    /// Nil if the file has no schema, or if the user has said where its positions are.
    init?(_ file: SourceFile, options: ImportOptions, tools: ImportTools) throws {
        guard options.positionFields == nil, let (format, schema) = try ExportSchema.find(in: file) else { return nil }
        (self.file, self.format, self.schema, self.options) = (file, format, schema, options)
        facts = try SourceFacts(of: file, options: ImportOptions(), tools: tools)
        numbers = schema.layers.enumerated().reduce(into: [:]) {
            $0[$1.element.form, default: [:]][$1.element.title] = $1.offset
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
                let restorer = try restorer(for: table, into: sink)
                guard spool.isWhole else {
                    return try parse(sink.text()) { if self.layerNumber(of: $0) == number { try restorer.add($0) } }
                }
                for place in places[number] ?? [] { try RecordBatch(at: place, in: spool).forEachRecord(restorer.add) }
            }
        }
    }

    private func whole(as table: Table?, isOptional: Bool) -> Dataset {
        dataset(file, isOptional: isOptional) { [self] sink in
            try parse(sink.text(), body: restorer(for: table, into: sink).add)
        }
    }

    private func dataset(_ file: SourceFile, isOptional: Bool, read: @escaping (RecordSink) throws -> Void) -> Dataset {
        let name = format == .geojson ? "GeoJSON" : format.rawValue.uppercased()
        let format = SourceFormat.exported(name: name, isRecorded: format == .gpx && schema.layers.count == 1) {
            [self] sink in
            do { try read(sink) } catch is RecordRestorer.RespelledTime {
                (isRespelled, sink.facts.declared) = (true, [:])
                throw ReadAgain()
            }
            sink.facts.jsonFields = facts.jsonFields
        }
        return Dataset(file: file, format: format, isOptional: isOptional)
    }

    private func restorer(for table: Table?, into sink: RecordSink) throws -> RecordRestorer {
        // Where all go into one layer, only this field still tells them apart.
        let isMarked = table.flatMap { numbers[$0.form] }?.count ?? 0 > 1 && options.layer == nil
        let restorer = try RecordRestorer(
            table, layerField: isMarked ? schema.layerField : nil, from: facts.names, into: sink)
        if options.tableKind == nil, !isRespelled { try restorer.declareFields(checkingTimes: format == .csv) }
        return restorer
    }

    /// Reads the file once for all its layers, and returns where the spool has the records of each.
    private func divide(into spool: Spool, job: ImportJob) throws -> [Int?: [Spool.Location]] {
        while true {
            var (places, batch, current) = ([Int?: [Spool.Location]](), RecordBatch(), Int?.none)
            func keepBatch() {
                if batch.count > 0 { places[current, default: []].append(spool.keep(batch.write)) }
                batch = RecordBatch()
            }
            do {
                try parse(TextStream(file) { _ in try job.checkCancellation() }) { [self] record in
                    let number = layerNumber(of: record)
                    if number != current || batch.size >= Self.batchSize { keepBatch() }
                    current = number
                    batch.append(record)
                }
            } catch is ReadAgain { continue }
            keepBatch()
            return places
        }
    }

    private func parse(_ text: TextStream, body: @escaping (SourceRecord) throws -> Void) throws {
        let sink = RecordSink(facts, progress: { _, _ in }, body: body)
        switch format {
        case .geojson: try GeoJSONReader(into: sink, isExport: true).read(text)
        case .csv: try ExportedTable(text).read(into: sink)
        case .gpx: try XMLStream.parse(text, into: GPXReader(into: sink, isExport: true))
        case .kml: try XMLStream.parse(text, into: KMLReader(into: sink, isExport: true))
        }
    }

    private func layerNumber(of record: SourceRecord) -> Int? {
        guard let candidates = numbers[record.form] else { return nil }
        guard candidates.count > 1, let field = schema.layerField else { return candidates.first?.value }
        return candidates[String(decoding: record.text(of: field, in: facts.names), as: UTF8.self)]
    }

    /// Layers keep their names where several are of one kind. Otherwise they are named after the file, as any file's are.
    private func stems(of present: [Int]) -> [Int: String] {
        let layers = present.map { (number: $0, table: schema.layers[$0]) }
        guard schema.layerField == nil else { return Dictionary(uniqueKeysWithValues: layers.map { ($0, $1.title) }) }
        // The timeline knows a track's visits by the end of their layer's name.
        let first = layers.filter { $1.holdsVisits != true }.map(\.table.form.rawValue).min()
        return layers.reduce(into: [:]) { stems, layer in
            let suffix = layer.table.holdsVisits == true ? "_visits" : "_\(layer.table.kind.rawValue)"
            stems[layer.number] = file.stem + (layer.table.form.rawValue == first ? "" : suffix)
        }
    }
}

extension RecordBatch {
    fileprivate init(at place: Spool.Location, in spool: Spool) throws {
        guard let batch = spool.entry(at: place, RecordBatch.init(from:)) else {
            throw AmbitError(.storage, "A temporary file cannot be read back. Set TMPDIR to another folder.")
        }
        self = batch
    }
}
