import AmbitStore
import Foundation

/// An import whose files have been read through once and found sound, and which is ready to be written.
package struct Importer {
    private struct Source {
        let survey: SourceSurvey
        let groups: [(meaning: Interpretation, kind: Layer.Kind)]
    }

    /// The shares of the time that checking and writing take. Indexing takes the rest.
    private static let shares = (checking: 0.2, writing: 0.55)

    private let options: ImportOptions
    private let isCancelled: () -> Bool
    private let progress: (ImportProgress) -> Void
    private let totalSize: Int
    private var sources: [Source] = []

    package init(
        _ urls: [URL], options: ImportOptions, isCancelled: @escaping () -> Bool = { false },
        progress: @escaping (ImportProgress) -> Void = { _ in }
    ) throws {
        (self.options, self.isCancelled, self.progress) = (options, isCancelled, progress)
        let files = try urls.map(SourceFile.init)
        totalSize = max(1, files.reduce(0) { $0 + $1.size })
        for file in files {
            let survey = try SourceSurvey(
                of: file, options: options,
                progress: reporter("Checking", from: 0, share: Self.shares.checking, before: sources.count))
            let groups = try survey.groups.map { group in
                let meaning = try Interpretation(of: group, in: survey, options: options)
                return (meaning, try kind(of: meaning, in: survey))
            }
            try requireKeyFields(in: survey)
            sources.append(Source(survey: survey, groups: groups))
        }
    }

    package func load(into store: Store) throws -> ImportReport {
        let written = Self.shares.checking + Self.shares.writing
        let total = sources.flatMap(\.groups).reduce(0) { $0 + $1.meaning.survey.count }
        return try store.importing(isCancelled: isCancelled) { share in
            progress(
                ImportProgress(
                    activity: "Indexing", records: Int(share * Double(total)),
                    fractionCompleted: written + share * (1 - written)))
        } _: { session in
            var report = ImportReport()
            for index in sources.indices { try load(source: index, session, into: &report) }
            return report
        }
    }

    private func load(source index: Int, _ session: ImportSession, into report: inout ImportReport) throws {
        let (survey, file) = (sources[index].survey, sources[index].survey.file)
        let note = SourceNote(
            location: file.location, format: survey.format.name, credit: options.credit, fingerprint: file.fingerprint)
        var converters = [RecordConverter?](repeating: nil, count: SourceRecord.Form.allCases.count)
        var names: [Layer.Kind: String] = [:]
        for (meaning, kind) in sources[index].groups {
            var plan = try plan(for: meaning, guessed: kind, source: index, session)
            // Two loaders cannot share a layer, so waypoints made into a track stay apart from the file's own.
            if let taken = names[plan.kind] { plan.name = taken + "_2" }
            let loader = try session.loader(for: plan, from: note)
            names[plan.kind] = loader.name
            converters[meaning.survey.form.rawValue] = RecordConverter(
                meaning, plan: plan, loader: loader, file: file, expectsPositions: options.tableKind != .table)
        }
        var count = 0
        let didRead = reporter("Importing", from: Self.shares.checking, share: Self.shares.writing, before: index)
        try survey.format.read(TextStream(file) { try didRead($0, count) }, names: survey.names) {
            [converters] record in
            count += 1
            try converters[record.form.rawValue]?.add(record)
        }
        guard try SourceFile(file.url).fingerprint == file.fingerprint else {
            throw file.error("it changed while it was being read. Import it again.")
        }
        report.warnings += survey.notes
        for case let converter? in converters { try converter.finish(into: &report, format: survey.format.name) }
    }

    /// The name of a source's layer. Files of one name in different folders are kept apart.
    private func layerName(ofSource index: Int) -> String {
        if let chosen = options.layer { return chosen }
        let files = sources[...index].map(\.survey.file)
        let namesakes = files.filter { $0.stem.lowercased() == files[index].stem.lowercased() }.map(\.location)
        let (stem, earlier) = (files[index].stem, Set(namesakes.prefix { $0 != files[index].location }).count)
        let isReserved = stem.isEmpty || ["ambit_", "sqlite_"].contains(where: stem.lowercased().hasPrefix)
        return (isReserved ? "layer_" : "") + stem + (earlier > 0 ? "_\(earlier + 1)" : "")
    }

    private func plan(for meaning: Interpretation, guessed: Layer.Kind, source index: Int, _ session: ImportSession)
        throws -> LayerPlan
    {
        let (file, form) = (sources[index].survey.file, meaning.survey.form)
        var plan = LayerPlan(name: layerName(ofSource: index), kind: guessed)
        plan.hasPositions = form != .row || meaning.survey.positionColumns != nil
        // A file that could be either keeps to what its layer is, however its rows have changed.
        if options.tableKind == nil, sources[index].groups.count == 1, form != .shape,
            let layer = try session.layer(named: plan.name, importedFrom: file.location), layer.kind != .shapes,
            layer.hasSource || meaning.looksLikeFixes
        {
            plan.kind = layer.kind
        }
        plan.fields = meaning.plannedFields(for: plan.kind)
        let present = plan.fields.map(\.name)
        let layer = try session.layer(for: plan, importedFrom: file.location)
        if !options.keyFields.isEmpty {
            plan.keyFields = options.keyFields.compactMap { Self.field($0, among: present) }
        } else if let earlier = layer?.keyFields, earlier.allSatisfy(present.contains) {
            plan.keyFields = earlier
        } else {
            plan.keyFields = meaning.survey.idField.map { [meaning.survey.fields[$0].name] } ?? []
        }
        if let layer, layer.hasSource, !options.keyFields.isEmpty, layer.keyFields != plan.keyFields {
            let earlier = layer.keyFields.isEmpty ? "its records' content" : listing(layer.keyFields)
            throw file.error(
                "it was imported with \(earlier) as its key, and another key would add every record again. Use a new layer."
            )
        }
        return plan
    }

    private func kind(of meaning: Interpretation, in survey: SourceSurvey) throws -> Layer.Kind {
        let form = meaning.survey.form
        if form == .shape { return .shapes }
        if let chosen = options.tableKind { return chosen == .track ? .track : .places }
        return try form == .fix || meaning.looksLikeFixes && isInTimeOrder(meaning, in: survey) ? .track : .places
    }

    /// Whether each device's times only rise, or only fall. It takes a pass of its own, once times can be read.
    private func isInTimeOrder(_ meaning: Interpretation, in survey: SourceSurvey) throws -> Bool {
        struct OutOfOrder: Error {}
        let deviceField = meaning.deviceField
        var latest: [ArraySlice<UInt8>: Double] = [:]
        var (device, last) = (ArraySlice<UInt8>(), Double?.none)
        var (rises, falls) = (false, false)
        let stream = try TextStream(survey.file) { [isCancelled] _ in if isCancelled() { throw CancellationError() } }
        do {
            try survey.format.read(stream, names: survey.names) { record in
                guard let time = meaning.timestamp(of: record)?.seconds else { return }
                if let next = deviceField.map(record.text), next != device {
                    latest[device] = last
                    (device, last) = (ArraySlice(Array(next)), latest[next])
                }
                (rises, falls, last) = (rises || time > last ?? time, falls || time < last ?? time, time)
                if rises, falls { throw OutOfOrder() }
            }
        } catch is OutOfOrder {
            return false
        }
        return true
    }

    private func requireKeyFields(in survey: SourceSurvey) throws {
        for name in options.keyFields where Self.field(name, among: survey.names.all) == nil {
            let advice = suggestion(for: name, among: survey.names.all)
            throw AmbitError(
                .unknownField, about: name,
                survey.file.note("there is no field \(name.quoted) to use as a key. \(advice)"))
        }
    }

    private static func field(_ name: String, among names: [String]) -> String? {
        names.first { $0 == name } ?? names.first { $0.lowercased() == name.lowercased() }
    }

    /// Reports the bytes and records read of the source that has `before` others before it.
    private func reporter(_ activity: String, from start: Double, share: Double, before: Int) -> (Int, Int) throws ->
        Void
    {
        let earlierBytes = sources[..<before].reduce(0) { $0 + $1.survey.file.size }
        let earlierRecords = sources[..<before].flatMap(\.groups).reduce(0) { $0 + $1.meaning.survey.count }
        return { [isCancelled, progress, totalSize] bytes, records in
            if isCancelled() { throw CancellationError() }
            let done = start + share * min(1, Double(earlierBytes + bytes) / Double(totalSize))
            progress(ImportProgress(activity: activity, records: earlierRecords + records, fractionCompleted: done))
        }
    }
}
