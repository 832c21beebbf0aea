import AmbitStore
import AmbitSupport
import Foundation

/// The first of an import's two passes over a file. It finds every fault, and learns what the fields hold.
///
/// It needs no store, so a bad file is refused before anything is locked, let alone written.
struct SourceSurvey {
    let format: SourceFormat
    let facts: SourceFacts
    /// One for each form of record that the file has, those with positions first.
    private(set) var groups: [GroupSurvey] = []
    private(set) var notes: [String] = []
    /// How many entries were no records.
    private(set) var passedOver = 0
    /// What the file's text was read as.
    private(set) var encoding: String?
    private let spool: Spool?
    private var spooled: [Spool.Location] = []

    var file: SourceFile { facts.file }

    /// `progress` hears of the bytes and the records read so far.
    init(of dataset: Dataset, options: ImportOptions, job: ImportJob, progress: @escaping (Int, Int) throws -> Void)
        throws
    {
        var options = options
        if dataset.isInKnownSystem || dataset.format.isRecorded {
            (options.coordinateSystem, options.swapsAxes) = (nil, false)
        }
        (format, facts) = (dataset.format, try SourceFacts(of: dataset.file, options: options, tools: job.tools))
        // Splitting a table's text again is about as quick as reading the spool, and takes no room.
        spool = if case .csv = format { nil } else { job.spool }
        if let key = dataset.keyField { facts.names.hints[key] = .init(idRank: 0, isConvertedKey: true) }
        try requirePositionColumns(isOptional: dataset.isOptional)
        // A reader asks for another pass only when it has learned something, and there are few such things.
        while true {
            do { try read(progress: progress) } catch is ReadAgain { continue }
            break
        }
        if options.tableKind != .table { try requirePositions() }
        try requireChosenFields(isOptional: dataset.isOptional || format.isRecorded)
    }

    /// A later pass, which gives the same records.
    func readAgain(progress: @escaping (Int, Int) throws -> Void, body: @escaping (SourceRecord) throws -> Void) throws
    {
        guard let spool, spool.isWhole else {
            return try format.read(into: RecordSink(facts, progress: progress, body: body))
        }
        var count = 0
        for (done, place) in spooled.enumerated() {
            guard let batch = spool.entry(at: place, RecordBatch.init(from:)) else {
                throw AmbitError(.storage, "A temporary file cannot be read back. Set TMPDIR to another folder.")
            }
            try batch.forEachRecord(body)
            count += batch.count
            try progress(file.size * (done + 1) / spooled.count, count)
        }
    }

    private mutating func read(progress: @escaping (Int, Int) throws -> Void) throws {
        let pass = SurveyPass(facts, spool: spool)
        let (all, sink) = (pass.groups, RecordSink(facts, progress: progress, body: pass.add))
        try pass.gathering { try format.read(into: sink) }
        (groups, notes, spooled) = (all.filter { $0.count > 0 }, sink.notes, pass.spooled)
        encoding = sink.stream?.encoding
        if groups.isEmpty {
            groups = [all[(format.table == nil ? SourceRecord.Form.place : .row).rawValue]]
            notes.append(file.note("it has no records."))
        }
        for group in groups { group.finish(isAlone: groups.count == 1) }
        // The first gets the file's own name for its layer. In a history, that is the track.
        func precedence(_ group: GroupSurvey) -> Int {
            if case .gpx = format { return group.hasPosition ? 1 : 2 }
            return !group.hasPosition ? 2 : group.form == .fix && format.isRecorded ? 0 : 1
        }
        groups.sort { precedence($0) < precedence($1) }
        passedOver = sink.passedOver.values.reduce(0, +)
        if passedOver > 0 {
            let sorts = sink.passedOver.sorted { $0.key < $1.key }.map { "\($1.grouped) \($0.quoted)" }
            notes.append(file.note("skipped what is no place, fix or shape: \(sorts.joined(separator: ", "))."))
        }
    }

    private func requirePositionColumns(isOptional: Bool) throws {
        guard let (header, positions) = format.table else { return }
        if let choice = positions?.choice {
            if choice.isDoubtful, facts.options.stopsAtDoubt { throw file.error(choice.doubt) }
            return
        }
        if let chosen = facts.options.positionFields, !isOptional {
            let name = [chosen.latitude, chosen.longitude].first { header.position(of: $0) == nil } ?? chosen.longitude
            throw AmbitError(
                .unknownField, about: name,
                file.note("there is no column \(name.quoted). \(suggestion(for: name, among: header))"))
        }
        guard facts.options.tableKind != .table else { return }
        guard case .csv(let dialect) = format, !dialect.hasHeader else {
            throw Unrelated.table(withoutPositionsAmong: header)
        }
        throw Unrelated(
            reason: "it has no header, so nothing says which column is the latitude",
            advice: "add one, or name the columns by number, as in --latitude column_2 --longitude column_3.",
            place: "line \(dialect.headerLine)")
    }

    private func requireChosenFields(isOptional: Bool) throws {
        let (options, names) = (facts.options, facts.names.all)
        if let zone = options.zone, !zone.isEmpty, TimeZone(spelled: zone) == nil, names.position(of: zone) == nil {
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
        guard facts.declared.isEmpty, groups.allSatisfy({ $0.count > 0 && !$0.hasPosition && $0.form != .activity }),
            let first = groups[0].firstFault
        else { return }
        let fields = facts.names.all.isEmpty ? "" : "Its fields are \(listing(facts.names.all)). "
        let advice =
            format.isRecorded
            ? "was it recorded indoors?"
            : "expected WGS 84 degrees. \(fields)Name another system with --crs or other columns with --latitude and "
                + "--longitude, or do without positions with --as table."
        throw Unrelated(
            reason: "\(first.fault), and no other record has a usable position", advice: advice, place: first.place)
    }
}
