import AmbitStore

/// A dataset that has been read through once and found sound, with what its records are taken to be.
struct CheckedSource {
    let dataset: Dataset
    let survey: SourceSurvey
    private(set) var groups: [(meaning: Interpretation, kind: Layer.Kind)] = []
    /// What its layers are called, unless it has been imported before.
    var layerName = ""

    private var options: ImportOptions { survey.facts.options }
    var file: SourceFile { dataset.file }
    var recordCount: Int { groups.reduce(0) { $0 + $1.meaning.survey.count } }
    /// Whether it is all that its source has, so that a refresh may remove what it lacks.
    var isComplete: Bool { survey.facts.isComplete && dataset.shortfall == nil }

    init(_ dataset: Dataset, options: ImportOptions, job: ImportJob, progress: @escaping (Int, Int) throws -> Void)
        throws
    {
        self.dataset = dataset
        survey = try SourceSurvey(of: dataset, options: options, job: job, progress: progress)
        for group in survey.groups {
            let meaning = try Interpretation(of: group, in: survey, options: options)
            let kind = try kind(of: meaning, job: job)
            // Another field can be made the time of places afterwards, but the fixes of a track are known by theirs.
            let doubts = meaning.choices(for: kind).filter { $0.isDoubtful && ($0.subject != .time || kind == .track) }
            if options.stopsAtDoubt, let choice = doubts.first { throw file.error(choice.doubt) }
            groups.append((meaning, kind))
        }
        let names = survey.facts.names.all
        for name in options.keyFields where names.position(of: name) == nil && recordCount > 0 {
            throw AmbitError(
                .unknownField, about: name,
                file.note("there is no field \(name.quoted) to use as a key. \(suggestion(for: name, among: names))"))
        }
    }

    /// The second pass.
    ///
    /// `note` describes the origin, and `earlier` lists what the same import has put into the store before.
    func load(
        _ session: ImportSession, as note: SourceDescriptor, earlier: [RecordedSource], into report: inout ImportReport,
        progress: @escaping (Int, Int) throws -> Void
    ) throws {
        var note = note
        (note.location, note.format) = (file.location, dataset.formatName ?? survey.format.name)
        note.credit = note.credit ?? dataset.credit ?? survey.facts.credit
        if dataset.shortfall != nil { note.fingerprint = SourceDescriptor.partial }
        var converters = [RecordConverter?](repeating: nil, count: SourceRecord.Form.allCases.count)
        var taken = Set<String>()
        // A field that has been made numbers stays so.
        let numberFields = earlier.flatMap { SavedOptions(json: $0.note.options).options.numberFields }
        note.options = SavedOptions(json: note.options).adding(numberFields: numberFields).json
        for (found, kind) in groups {
            let meaning = found.readingNumbers(in: numberFields)
            let form = meaning.survey.form
            note.part = "\(form)"
            let suffix = form == .visit ? "_visits" : form == .activity ? "_activities" : ""
            var plan = LayerPlan(
                name: earlier.last { $0.note.part == note.part }?.layer ?? layerName + suffix, kind: kind)
            // Two loaders cannot share a layer, so waypoints made into a track stay apart from the file's own.
            if case let target = try session.name(for: plan), taken.contains(target) { plan.name = target + "_2" }
            try complete(&plan, for: meaning, session)
            let loader = try session.loader(for: plan, from: note)
            taken.insert(loader.name)
            converters[form.rawValue] = RecordConverter(
                meaning, plan: plan, loader: loader, file: file,
                expectsPositions: options.tableKind != .table && form != .activity && survey.facts.declared.isEmpty)
        }
        try survey.readAgain(progress: progress) { [converters] in try converters[$0.form.rawValue]?.add($0) }
        guard FileStatus(file.url)?.fingerprint == file.fingerprint || survey.format.isCopiedDatabase else {
            throw file.error("it changed while it was being read. Import it again.")
        }
        report.warnings += survey.notes + [dataset.shortfall].compactMap { $0.map { file.note($0 + ".") } }
        report.skipped += survey.passedOver
        for (meaning, _) in groups {
            try converters[meaning.survey.form.rawValue]?.finish(into: &report, format: note.format)
        }
    }

    private func complete(_ plan: inout LayerPlan, for meaning: Interpretation, _ session: ImportSession) throws {
        let group = meaning.survey
        plan.hasPositions = group.form != .row || survey.facts.positionColumns != nil
        // A file that could be either keeps to what its layer is, however its rows have changed.
        if options.tableKind == nil, groups.count == 1, group.form != .shape,
            let layer = try session.layer(named: plan.name, importedFrom: file.location), layer.kind != .shapes,
            layer.hasSource && layer.keyFields != nil || meaning.looksLikeFixes
        {
            plan.kind = layer.kind
        }
        plan.fields = meaning.plannedFields(for: plan.kind)
        for index in plan.fields.indices where survey.facts.jsonFields.contains(plan.fields[index].name) {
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
            // A fix's time and position tell it apart better than a mere row number, and in any file.
            let isTimedTrack = plan.kind == .track && meaning.timeField != nil
            let id = group.idField.map { group.fields[$0] }.flatMap {
                isTimedTrack && $0.idRank == nil ? nil : [$0.name]
            }
            plan.keyFields = survey.facts.keyFields[group.form] ?? id ?? []
        }
        let wasChosen = layer?.sourceOptions.contains { !SavedOptions(json: $0).options.keyFields.isEmpty } == true
        if plan.isKeyChosen || wasChosen && plan.keyFields == layer?.keyFields
            || plan.keyFields == survey.facts.keyFields[group.form]
        {
            plan.keyTrust = .chosen
        } else if plan.keyFields.contains(where: { survey.facts.names.hints[$0]?.idRank != nil }) {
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

    private func kind(of meaning: Interpretation, job: ImportJob) throws -> Layer.Kind {
        let form = meaning.survey.form
        if form == .shape { return .shapes }
        if form == .visit || form == .activity { return .places }
        if let chosen = options.tableKind { return chosen == .track ? .track : .places }
        let isTrack = try meaning.looksLikeFixes && (meaning.movesLikeFixes || isInTimeOrder(meaning, job: job))
        return form == .fix || isTrack ? .track : .places
    }

    /// Whether each device's times only rise, or only fall. It takes a pass of its own, once times can be read.
    private func isInTimeOrder(_ meaning: Interpretation, job: ImportJob) throws -> Bool {
        struct OutOfOrder: Error {}
        let deviceField = meaning.deviceField
        var latest: [ArraySlice<UInt8>: Double] = [:]
        var (device, last) = (ArraySlice<UInt8>(), Double?.none)
        var (rises, falls) = (false, false)
        func follow(_ record: SourceRecord) throws {
            guard record.form == meaning.survey.form, let time = meaning.timestamp(of: record)?.seconds else { return }
            if let next = deviceField.map(record.text), next != device {
                latest[device] = last
                (device, last) = (ArraySlice(Array(next)), latest[next])
            }
            (rises, falls, last) = (rises || time > last ?? time, falls || time < last ?? time, time)
            if rises, falls { throw OutOfOrder() }
        }
        do { try survey.readAgain(progress: { _, _ in try job.checkCancellation() }, body: follow) } catch is OutOfOrder
        { return false }
        return true
    }
}

extension SourceFormat {
    /// SQLite may itself change the copy, when it rolls back a transaction that was under way.
    fileprivate var isCopiedDatabase: Bool { if case .database = self { true } else { false } }
}
