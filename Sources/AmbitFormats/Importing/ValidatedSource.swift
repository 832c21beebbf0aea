import AmbitStore
import AmbitSupport

/// A dataset that the first pass has validated, with the schema that was inferred for each type of record in it.
struct ValidatedSource {
    let dataset: Dataset
    let analysis: SourceAnalysis
    private(set) var groups: [(schema: InferredSchema, kind: Layer.Kind)] = []
    /// What its layers are called, unless it has been imported before.
    var layerName = ""

    private var options: ImportOptions { analysis.context.options }
    var file: SourceFile { dataset.file }
    var recordCount: Int { groups.reduce(0) { $0 + $1.schema.statistics.count } }
    /// Whether it has all of its source's records, so that a refresh may remove those that it lacks.
    var isComplete: Bool { analysis.context.isComplete && dataset.incompleteReason == nil }

    init(_ dataset: Dataset, options: ImportOptions, job: ImportJob, progress: @escaping (Int, Int) throws -> Void)
        throws
    {
        self.dataset = dataset
        analysis = try SourceAnalysis(of: dataset, options: options, job: job, progress: progress)
        for group in analysis.groups {
            let schema = try InferredSchema(of: group, in: analysis, options: options)
            let kind = try kind(of: schema, job: job)
            // An ambiguous time stops only a track's import, since fixes are keyed by time. Places can be given another
            // time field later.
            let doubts = schema.choices(for: kind).filter { $0.isDoubtful && ($0.subject != .time || kind == .track) }
            if options.stopsAtDoubt, let choice = doubts.first { throw file.error(choice.doubt) }
            groups.append((schema, kind))
        }
        let names = analysis.context.names.all
        for name in options.keyFields where names.position(of: name) == nil && recordCount > 0 {
            throw AmbitError(
                .unknownField, about: name,
                file.note("there is no field \(name.quoted) to use as a key. \(suggestion(for: name, among: names))"))
        }
    }

    /// Writes the records to the store. This is the second pass.
    ///
    /// `note` describes the origin, and `earlier` lists what the same import has put into the store before.
    func load(
        _ session: ImportSession, as note: SourceDescriptor, earlier: [RecordedSource], into report: inout ImportReport,
        progress: @escaping (Int, Int) throws -> Void
    ) throws {
        var note = note
        (note.location, note.format) = (file.location, dataset.formatName ?? analysis.format.name)
        note.credit = note.credit ?? dataset.credit ?? analysis.context.credit
        if dataset.incompleteReason != nil { note.fingerprint = SourceDescriptor.partial }
        var converters = [RecordConverter?](repeating: nil, count: SourceRecord.RecordType.allCases.count)
        var taken = Set<String>()
        // A field that has been made numbers stays so.
        let numberFields = earlier.flatMap { SavedOptions(json: $0.descriptor.options).options.numberFields }
        note.options = SavedOptions(json: note.options).adding(numberFields: numberFields).json
        for (found, kind) in groups {
            let schema = found.parsingNumbers(in: numberFields)
            let recordType = schema.statistics.recordType
            note.part = "\(recordType)"
            let suffix = recordType == .visit ? "_visits" : recordType == .activity ? "_activities" : ""
            var plan = LayerPlan(
                name: earlier.last { $0.descriptor.part == note.part }?.layer ?? layerName + suffix, kind: kind)
            // Two loaders cannot share a layer, so waypoints made into a track stay apart from the file's own.
            if case let target = try session.name(for: plan), taken.contains(target) { plan.name = target + "_2" }
            try complete(&plan, for: schema, session)
            let loader = try session.loader(for: plan, from: note)
            taken.insert(loader.name)
            converters[recordType.rawValue] = RecordConverter(
                schema, plan: plan, loader: loader, file: file,
                expectsPositions: options.tableKind != .table && recordType != .activity
                    && analysis.context.declared.isEmpty)
        }
        try analysis.replay(progress: progress) { [converters] in try converters[$0.recordType.rawValue]?.add($0) }
        guard FileStatus(file.url)?.fingerprint == file.fingerprint || analysis.format.isCopiedDatabase else {
            throw file.error("it changed while it was being read. Import it again.")
        }
        report.warnings += analysis.notes + [dataset.incompleteReason].compactMap { $0.map { file.note($0 + ".") } }
        report.skipped += analysis.skippedEntries
        for (schema, _) in groups {
            try converters[schema.statistics.recordType.rawValue]?.finish(into: &report, format: note.format)
        }
    }

    private func complete(_ plan: inout LayerPlan, for schema: InferredSchema, _ session: ImportSession) throws {
        let group = schema.statistics
        plan.hasPositions = group.recordType != .row || analysis.format.table?.positions != nil
        // A file that could be places or a track keeps the kind of its existing layer, however its rows have changed.
        if options.tableKind == nil, groups.count == 1, group.recordType != .shape,
            let layer = try session.layer(named: plan.name, importedFrom: file.location), layer.kind != .shapes,
            layer.hasSource && layer.keyFields != nil || schema.looksLikeFixes
        {
            plan.kind = layer.kind
        }
        plan.fields = schema.plannedFields(for: plan.kind)
        for index in plan.fields.indices where analysis.context.jsonFields.contains(plan.fields[index].name) {
            plan.fields[index].isJSON = true
        }
        let present = plan.fields.map(\.name)
        let layer = try session.layer(named: session.name(for: plan), importedFrom: file.location)
        if !options.keyFields.isEmpty {
            plan.isKeyChosen = true
            plan.keyFields = options.keyFields.compactMap { present.position(of: $0).map { present[$0] } }
        } else if let field = layer?.uniqueField, let position = present.position(of: field) {
            plan.keyFields = [present[position]]
        } else if let earlier = layer?.keyFields, earlier.allSatisfy(present.contains) {
            plan.keyFields = earlier
        } else {
            // A fix's time and position identify it better than a row number does, and also across files.
            let isTimedTrack = plan.kind == .track && schema.timeField != nil
            let id = group.idField.map { group.fields[$0] }.flatMap {
                isTimedTrack && $0.idRank == nil ? nil : [$0.name]
            }
            plan.keyFields = analysis.context.keyFields[group.recordType] ?? id ?? []
        }
        let wasChosen = layer?.sourceOptions.contains { !SavedOptions(json: $0).options.keyFields.isEmpty } == true
        if plan.isKeyChosen || wasChosen && plan.keyFields == layer?.keyFields
            || plan.keyFields == analysis.context.keyFields[group.recordType]
        {
            plan.keyTrust = .chosen
        } else if plan.keyFields.contains(where: { analysis.context.names.hints[$0]?.idRank != nil }) {
            plan.keyTrust = .declared
        }
        if let earlier = layer?.keyFields, layer?.hasSource == true, !options.keyFields.isEmpty, group.count > 0,
            earlier != plan.keyFields
        {
            throw file.error(
                "it was imported with \(earlier.isEmpty ? "its records' content" : listing(earlier)) as its key, and another key would add every record again. Use a new layer."
            )
        }
    }

    private func kind(of schema: InferredSchema, job: ImportJob) throws -> Layer.Kind {
        let recordType = schema.statistics.recordType
        if recordType == .shape { return .shapes }
        if recordType == .visit || recordType == .activity { return .places }
        if let chosen = options.tableKind { return chosen == .track ? .track : .places }
        let isTrack = try schema.looksLikeFixes && (schema.movesLikeFixes || isInTimeOrder(schema, job: job))
        return recordType == .fix || isTrack ? .track : .places
    }

    /// Whether each device's times only rise, or only fall. It takes a pass of its own, once times can be read.
    private func isInTimeOrder(_ schema: InferredSchema, job: ImportJob) throws -> Bool {
        let deviceField = schema.deviceField
        // Keyed by a hash of the device's name, since every record may name another, at any length.
        var latest: [UInt64: Double] = [:]
        func hash(_ name: ArraySlice<UInt8>) -> UInt64 {
            var hash = StableHash()
            hash.add(name)
            return hash.value
        }
        var (device, last) = (ArraySlice<UInt8>(), Double?.none)
        var (rises, falls) = (false, false)
        func follow(_ record: SourceRecord) throws {
            guard record.recordType == schema.statistics.recordType, let time = schema.timestamp(of: record)?.seconds
            else { return }
            if let next = deviceField.map(record.text), next != device {
                latest[hash(device)] = last
                (device, last) = (ArraySlice(Array(next)), latest[hash(next)])
            }
            (rises, falls, last) = (rises || time > last ?? time, falls || time < last ?? time, time)
            if rises, falls { throw StopReading() }
        }
        do { try analysis.replay(progress: { _, _ in try job.checkCancellation() }, body: follow) } catch is StopReading
        { return false }
        return true
    }
}

extension SourceFormat {
    /// SQLite may itself change the copy, when it rolls back a transaction that was under way.
    fileprivate var isCopiedDatabase: Bool { if case .database = self { true } else { false } }
}
