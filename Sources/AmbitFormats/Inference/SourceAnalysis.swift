import AmbitStore
import AmbitSupport
import Foundation

/// The result of an import's first pass over a file, which validates it and collects statistics about its fields.
///
/// It needs no store, so a bad file is refused before anything is locked, let alone written.
struct SourceAnalysis {
    let format: SourceFormat
    let context: ReaderContext
    /// The statistics of each type of record in the file, those with positions first.
    private(set) var groups: [RecordStatistics] = []
    private(set) var notes: [String] = []
    /// How many entries were skipped because they are not records.
    private(set) var skippedEntries = 0
    /// What the file's text was read as.
    private(set) var encoding: String?
    private let spool: Spool?
    private var spooled: [Spool.Location] = []

    var file: SourceFile { context.file }

    /// `progress` is called with the bytes and the records read so far.
    init(of dataset: Dataset, options: ImportOptions, job: ImportJob, progress: @escaping (Int, Int) throws -> Void)
        throws
    {
        var options = options
        if dataset.isInKnownSystem || dataset.format.isRecorded {
            (options.coordinateSystem, options.swapsAxes) = (nil, false)
        }
        (format, context) = (dataset.format, try ReaderContext(of: dataset.file, options: options, tools: job.tools))
        // Splitting a table's text again is about as quick as reading the spool, and takes no room.
        spool = if case .csv = format { nil } else { job.spool }
        if let key = dataset.keyField { context.names.hints[key] = .init(idRank: 0, isConvertedKey: true) }
        try requirePositionColumns(isOptional: dataset.isOptional)
        // This ends, because a reader restarts only when it finds new metadata, and there are few kinds of that.
        while true {
            do { try read(progress: progress) } catch is RestartRead { continue }
            break
        }
        if options.tableKind != .table { try requirePositions() }
        try requireChosenFields(isOptional: dataset.isOptional || format.isRecorded)
    }

    /// Reads the same records again, from the spool if it has them all and otherwise from the file.
    func replay(progress: @escaping (Int, Int) throws -> Void, body: @escaping (SourceRecord) throws -> Void) throws {
        guard let spool, spool.isComplete else {
            return try format.read(into: RecordSink(context, progress: progress, body: body))
        }
        var count = 0
        for (done, place) in spooled.enumerated() {
            let batch = try RecordBatch(at: place, in: spool)
            try batch.forEachRecord(body)
            count += batch.count
            try progress(file.size * (done + 1) / spooled.count, count)
        }
    }

    private mutating func read(progress: @escaping (Int, Int) throws -> Void) throws {
        let pass = AnalysisPass(context, spool: spool)
        let (all, sink) = (pass.groups, RecordSink(context, progress: progress, body: pass.add))
        try pass.run { try format.read(into: sink) }
        (groups, notes, spooled) = (all.filter { $0.count > 0 }, sink.notes, pass.spooled)
        encoding = sink.stream?.encoding
        if groups.isEmpty {
            groups = [all[(format.table == nil ? SourceRecord.RecordType.place : .row).rawValue]]
            notes.append(file.note("it has no records."))
        }
        for group in groups {
            group.finish(isAlone: groups.count == 1, hasPositionColumns: format.table?.positions != nil)
        }
        // The first group's layer is named after the file, without a suffix. In a location history, that should be the
        // track.
        func precedence(_ group: RecordStatistics) -> Int {
            if case .gpx = format { return group.hasPosition ? 1 : 2 }
            return !group.hasPosition ? 2 : group.recordType == .fix && format.isRecorded ? 0 : 1
        }
        groups.sort { precedence($0) < precedence($1) }
        skippedEntries = sink.skippedEntries.values.reduce(0, +)
        if skippedEntries > 0 {
            let sorts = sink.skippedEntries.sorted { $0.key < $1.key }.map { "\($1.grouped) \($0.quoted)" }
            notes.append(file.note("skipped what is no place, fix or shape: \(sorts.joined(separator: ", "))."))
        }
    }

    private func requirePositionColumns(isOptional: Bool) throws {
        guard let (header, positions) = format.table else { return }
        if let choice = positions?.choice {
            if choice.isDoubtful, context.options.stopsAtDoubt { throw file.error(choice.doubt) }
            return
        }
        if let chosen = context.options.positionFields, !isOptional {
            let name = [chosen.latitude, chosen.longitude].first { header.position(of: $0) == nil } ?? chosen.longitude
            throw AmbitError(
                .unknownField, about: name,
                file.note("there is no column \(name.quoted). \(suggestion(for: name, among: header))"))
        }
        guard context.options.tableKind != .table else { return }
        guard case .csv(let dialect) = format, !dialect.hasHeader else {
            throw NoSpatialData.table(withoutPositionsAmong: header)
        }
        throw NoSpatialData(
            reason: "it has no header, so nothing says which column is the latitude",
            advice: "add one, or name the columns by number, as in --latitude column_2 --longitude column_3.",
            place: "line \(dialect.headerLine)")
    }

    private func requireChosenFields(isOptional: Bool) throws {
        let (options, names) = (context.options, context.names.all)
        if let zone = options.zone, !zone.isEmpty, TimeZone(parsing: zone) == nil, names.position(of: zone) == nil {
            throw AmbitError(
                .invalidRequest, about: zone,
                "--zone is \(zone.quoted); expected a name such as Europe/Oslo, an offset such as +09:00, or a column.")
        }
        guard !isOptional, groups.contains(where: { $0.count > 0 }) else { return }
        for name in (options.timeFields ?? []) + [options.moverField ?? ""]
        where !name.isEmpty && names.position(of: name) == nil {
            throw AmbitError(
                .unknownField, about: name,
                file.note("there is no column \(name.quoted). \(suggestion(for: name, among: names))"))
        }
        if let name = options.timeFields?.first, let number = names.position(of: name),
            !groups.contains(where: { $0.fields[number].holdsTimes })
        {
            throw file.error("--time is \(name.quoted), but that column holds no dates.")
        }
    }

    private func requirePositions() throws {
        // Google's activities are worth keeping without positions.
        guard context.declared.isEmpty,
            groups.allSatisfy({ $0.count > 0 && !$0.hasPosition && $0.recordType != .activity }),
            let first = groups[0].firstDifference
        else { return }
        let fields = context.names.all.isEmpty ? "" : "Its fields are \(listing(context.names.all)). "
        let advice =
            format.isRecorded
            ? "was it recorded indoors?"
            : "expected WGS 84 degrees. \(fields)Name another system with --crs or other columns with --latitude and "
                + "--longitude, or do without positions with --as table."
        throw NoSpatialData(
            reason: "\(first.fault), and no other record has a usable position", advice: advice, place: first.place)
    }
}

/// Collects statistics about a reader's records and spools them. It works in batches on a second core, while the reader
/// goes on.
final class AnalysisPass {

    /// One for each type of record.
    let groups: [RecordStatistics]
    /// Where the spool has the records, once the pass has finished.
    private(set) var spooled: [Spool.Location] = []

    private let context: ReaderContext
    private let spool: Spool?
    private let queue = SideQueue(label: "Ambit.analysis")
    @exclusivity(unchecked) private var batch = RecordBatch()
    /// How many of the names each group has taken.
    @exclusivity(unchecked) private var nameCounts: [Int]

    init(_ context: ReaderContext, spool: Spool?) {
        groups = SourceRecord.RecordType.allCases.map { RecordStatistics(recordType: $0, context: context) }
        (self.context, self.spool, nameCounts) = (context, spool, groups.map { _ in 0 })
    }

    /// Runs `read`, which adds the records, and waits until they have all been analysed.
    func run(_ read: () throws -> Void) throws {
        // The next pass uses the spool too, even if this one fails.
        defer { try? queue.finish() }
        try read()
        try queue.finish()
        take(batch)
    }

    func add(_ record: SourceRecord) throws {
        guard record.bytes.count <= Int32.max else {
            throw context.file.error(at: record.place, "the record is longer than 64 MB, which is the limit.")
        }
        if nameCounts[record.recordType.rawValue] < context.names.all.count {
            try queue.finish()
            groups[record.recordType.rawValue].takeNewNames()
            nameCounts[record.recordType.rawValue] = context.names.all.count
        }
        batch.append(record)
        guard batch.size >= RecordBatch.targetSize else { return }
        try queue.add { [self, batch] in take(batch) }
        // The queue is bounded by a count of batches, so wait here when one is huge.
        let isHuge = batch.size > 8 * RecordBatch.targetSize
        batch = isHuge ? RecordBatch() : RecordBatch(sizedLike: batch)
        if isHuge { try queue.finish() }
    }

    private func take(_ batch: RecordBatch) {
        batch.forEachRecord { [groups] in groups[$0.recordType.rawValue].add($0) }
        if let spool { spooled.append(spool.append(batch.write)) }
    }
}
