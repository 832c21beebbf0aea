import AmbitStore
import AmbitSupport
import Foundation

/// An import whose sources have been fetched and validated, and which is ready to be written.
///
/// Until then it holds no lock on a store.
package struct Importer {
    /// The sources that one origin resolved to.
    private struct Batch {
        let origin: Origin
        let options: ImportOptions
        let fingerprint: String?
        var sources: [ValidatedSource] = []
        var skipped: [ImportReport.SkippedFile]
    }

    private static let mostWarnings = 200
    /// The formats whose visits, waypoints and routes are history, as their fixes are.
    private static let recordingFormats = Set(
        [SourceFormat.gpx, .tcx, .fit, .records, .timeline, .overland, .ownTracksRecorder].map(\.name))

    private let job: ImportJob
    private var batches: [Batch] = []
    /// For a refresh, the sources whose records go if they are no longer there.
    private let refreshed: [RecordedSource]
    /// The share of the whole that fetching takes.
    private let fetchingShare: Double
    private let warnings: [String]

    package init(_ origins: [Origin], options: ImportOptions, job: ImportJob) throws {
        guard (options.latitudeField == nil) == (options.longitudeField == nil) else {
            throw AmbitError(.invalidRequest, "--latitude and --longitude go together.")
        }
        guard options.token == nil || Set(origins.compactMap(\.webAddress?.host)).count <= 1 else {
            throw AmbitError(
                .invalidRequest,
                "A token is for one server, and these addresses have several. Import them one at a time.")
        }
        try self.init(origins.map { ($0, options) }, refreshing: [], warnings: [], job: job)
    }

    init(
        _ orders: [(origin: Origin, options: ImportOptions)], refreshing: [RecordedSource], warnings: [String],
        job: ImportJob
    )
        throws
    {
        (self.job, refreshed, self.warnings) = (job, refreshing, warnings)
        fetchingShare = orders.contains { $0.origin.webAddress != nil } ? 0.7 : 0
        var resolved: [[Dataset]] = []
        for (index, (origin, options)) in orders.enumerated() {
            job.progress.begin(until: fetchingShare * Double(index + 1) / Double(orders.count))
            let fingerprint = origin.fingerprint
            let resolver = try SourceResolver(origin, options: options, job: job)
            resolved.append(resolver.datasets)
            batches.append(Batch(origin: origin, options: options, fingerprint: fingerprint, skipped: resolver.skipped))
        }
        let pass = PassProgress("Checking", of: resolved.joined().map(\.file), until: share(0.2), job: job)
        for (index, datasets) in resolved.enumerated() { try check(datasets, ofBatch: index, pass) }
        nameLayers()
    }

    package func load(into store: Store) throws -> ImportReport { try work(after: store.readSources()).run(in: store) }

    /// Loads into the store at `url`. If there is none, one appears only once the import is whole.
    package func load(intoStoreAt url: URL) throws -> ImportReport {
        try work(after: []).run(creating: url) ?? load(into: Store(at: url, options: .forAnyApp))
    }

    /// `recorded` is what the store has imported before.
    private func work(after recorded: [RecordedSource]) -> ImportWork<ImportReport> {
        let sources = batches.flatMap(\.sources)
        let earlier = Dictionary(grouping: recorded, by: \.descriptor.location)
        let total = Double(sources.reduce(0) { $0 + $1.recordCount })
        return ImportWork(isCancelled: job.isCancelled) {
            job.progress.report("Indexing", records: Int($0 * total), share: $0)
        } load: { session in
            let skipped = batches.flatMap(\.skipped)
            var report = ImportReport(
                skippedFiles: skipped.filter(\.isBroken) + skipped.filter { !$0.isBroken }, warnings: warnings)
            session.adoptsRecords = !refreshed.isEmpty
            let pass = PassProgress("Importing", of: sources.map(\.file), until: share(0.75), job: job)
            for batch in batches {
                if let host = batch.origin.webAddress?.tokenHost(given: batch.options) { try session.remember(host) }
                let note = SourceDescriptor(
                    origin: batch.origin.canBeReadAgain ? batch.origin.location : nil, location: "", part: "",
                    format: "",
                    credit: batch.options.credit,
                    options: SavedOptions(batch.options, address: batch.origin.webAddress).json,
                    fingerprint: batch.fingerprint)
                // A file that is new in a folder must not be given the layer of another file that is still there.
                let locations = Set(batch.sources.filter { !$0.analysis.format.isRecorded }.map(\.file.location))
                var taken = Set(
                    recorded.filter { locations.contains($0.descriptor.location) }.map { $0.layer.lowercased() })
                for var source in batch.sources {
                    let same = earlier[source.file.location, default: []].filter {
                        // A file that is uploaded again is recognised by its name. Pipes all have the same name, so
                        // they never match.
                        !$0.descriptor.location.hasPrefix("/dev/")
                            && SavedOptions(json: $0.descriptor.options).options.layer == batch.options.layer
                    }
                    if same.isEmpty, batch.options.layer == nil, locations.contains(source.file.location) {
                        let (stem, numbers) = (source.layerName, (2...).lazy)
                        if taken.contains(stem.lowercased()) {
                            source.layerName =
                                numbers.map { "\(stem)_\($0)" }.first { !taken.contains($0.lowercased()) } ?? stem
                        }
                        taken.insert(source.layerName.lowercased())
                    }
                    // An empty file makes a layer only if it is all that was asked for.
                    guard source.recordCount > 0 || same.isEmpty && batch.sources.count == 1 else {
                        report.warnings += source.analysis.notes
                        continue
                    }
                    try source.load(
                        session, as: note, earlier: same, into: &report, progress: pass.listener(for: source.file))
                }
            }
            try removeMissingRecords(session, &report)
            report.revision = session.revisionID
            job.progress.begin(until: 1)
            if case let extra = report.warnings.count - Self.mostWarnings, extra > 1 {
                report.warnings = report.warnings.dropLast(extra) + ["There are \(extra.grouped) more warnings."]
            }
            return report
        }
    }

    /// Converts a share of the work after fetching into a share of the whole import.
    private func share(_ local: Double) -> Double { fetchingShare + (1 - fetchingShare) * local }

    private mutating func check(_ datasets: [Dataset], ofBatch index: Int, _ pass: PassProgress) throws {
        for dataset in datasets {
            do {
                batches[index].sources.append(
                    try ValidatedSource(
                        dataset, options: batches[index].options, job: job, progress: pass.listener(for: dataset.file)))
            } catch let noData as NoSpatialData {
                guard dataset.isOptional, datasets.count > 1 else { throw noData.error(about: dataset.file) }
                batches[index].skipped.append(
                    .init(name: dataset.file.name, reason: noData.reason, location: dataset.file.location))
            } catch let error as AmbitError where error.kind == .badSource && dataset.isOptional && datasets.count > 1 {
                batches[index].skipped.append(.init(broken: dataset.file, error))
            }
        }
        guard batches[index].sources.isEmpty else { return }
        let (name, skipped) = (batches[index].origin.name, batches[index].skipped)
        // A reason that is long says what to do, so those come first.
        let examples = skipped.sorted { $0.isBroken == $1.isBroken ? $0.reason.count > $1.reason.count : $0.isBroken }
            .prefix(3).map { "\($0.name) (\($0.reason))" }
        let others = skipped.count > 3 ? " and \((skipped.count - 3).grouped) more" : ""
        let detail = skipped.isEmpty ? "It is empty." : "Skipped: \(examples.joined(separator: ", "))\(others)."
        throw AmbitError(.badSource, about: name, "\(name): nothing in it can be imported. \(detail)")
    }

    /// The recordings in a folder or an archive share its name. Other files have their own, kept apart by numbers.
    private mutating func nameLayers() {
        var owners: [String: [String]] = [:]
        for (batchIndex, batch) in batches.enumerated() {
            let isFolder = batch.origin.localURL.flatMap(FileStatus.init)?.type == .typeDirectory
            for (index, source) in batch.sources.enumerated() {
                let isShared =
                    source.analysis.format.isRecorded
                    || batch.sources.count == 1 && !isFolder && !source.dataset.isInKnownSystem
                let (stem, owner) =
                    isShared ? (batch.origin.stem, batch.origin.location) : (source.file.stem, source.file.location)
                if !owners[stem.lowercased(), default: []].contains(owner) {
                    owners[stem.lowercased(), default: []].append(owner)
                }
                let number = (owners[stem.lowercased()]?.firstIndex(of: owner) ?? 0) + 1
                batches[batchIndex].sources[index].layerName =
                    batch.options.layer ?? LayerPlan.usableName(like: stem) + (number > 1 ? "_\(number)" : "")
            }
        }
    }

    private func removeMissingRecords(_ session: ImportSession, _ report: inout ImportReport) throws {
        // What could not be read in full says nothing about the records that it lacks.
        let partial = Set(batches.flatMap(\.sources).filter { !$0.isComplete }.map(\.file.location))
        let unread = Set(batches.flatMap(\.skipped).map(\.location))
        func isUnread(_ location: String) -> Bool {
            unread.contains(location)
                || location.indices.contains { location[$0] == "/" && unread.contains(String(location[..<$0])) }
        }
        for location in Set(refreshed.map(\.descriptor.location)).sorted() where isUnread(location) {
            report.warnings.append(
                "\(location.printable): it can no longer be imported, so its records stay as they are.")
        }
        // A file is often empty for a moment while it is rewritten, and a server when it is at fault.
        let read = Dictionary(batches.flatMap(\.sources).map { ($0.file.location, $0) }) { first, _ in first }
        func isEmpty(_ location: String) -> Bool { read[location]?.recordCount == 0 }
        for location in Set(refreshed.map(\.descriptor.location)).sorted() where isEmpty(location) {
            report.warnings.append("\(location.printable): it is empty, so any records that it had stay as they are.")
        }
        let sure = refreshed.filter {
            !partial.contains($0.descriptor.location) && !isUnread($0.descriptor.location)
                && !isEmpty($0.descriptor.location)
        }
        let removals = try session.removeUnseenRecords(of: sure) {
            read[$0.descriptor.location] == nil && Self.recordingFormats.contains($0.descriptor.format)
        }
        (report.removed, report.kept) = (removals.removed, removals.edited)
        for (location, count) in removals.history.sorted(by: { $0.key < $1.key }) {
            report.warnings.append(
                "\(location.printable): it no longer has \(count.counting("record")) of its history. The store keeps them."
            )
        }
    }
}

extension Importer {
    /// Reads a store's sources again, each as it was first imported.
    ///
    /// - Parameters:
    ///   - store: The store whose sources to read.
    ///   - layer: If it is given, only the origins that feed this layer are read.
    ///   - access: Only its token and its time-out are used.
    ///   - scope: Which server the token is for. It never goes to a source that was imported without one.
    ///   - job: Does the fetching.
    package init(
        refreshing store: Store, layer: String?, access: ImportOptions, scope: TokenScope = TokenScope(), job: ImportJob
    ) throws {
        let all = try store.readSources()
        let chosen = try layer.map(store.nameOfLayer).map { name in all.filter { $0.layer == name } }
        var (orders, sources): ([(origin: Origin, options: ImportOptions)], [RecordedSource]) = ([], [])
        var (seen, warnings) = (Set<[String]>(), [String]())
        let privateHosts = (chosen ?? all).filter { SavedOptions(json: $0.descriptor.options).secret != nil }
            .compactMap { try? $0.descriptor.origin.map(Origin.init(typed:))?.webAddress?.host }
        let recipient = try access.token.flatMap { token in
            try scope.recipient(of: token, among: Set(privateHosts), known: store.read { try $0.tokenHosts() })
        }
        for note in (chosen ?? all).map(\.descriptor)
        where seen.insert([note.origin ?? note.location, note.options]).inserted {
            guard let origin = try note.origin.map(Origin.init(typed:)) else {
                warnings.append("\(note.location.printable): it was piped in or uploaded, so it cannot be read again.")
                continue
            }
            guard origin.localURL.map({ FileStatus($0) != nil }) ?? true else {
                warnings.append("\(origin.name): there is no such file any more, so its records stay as they are.")
                continue
            }
            let saved = SavedOptions(json: note.options)
            var options = saved.options
            options.timeout = access.timeout
            if let secret = saved.secret, let host = origin.webAddress?.host {
                // Without it, a server may well answer with less, or with something else.
                guard host == recipient else {
                    let form = secret == "password" ? "its user:password" : "its token"
                    let advice =
                        access.token == nil
                        ? "To give that, pass --source-token."
                        : "The one that was given is not known to be for \(host.printable). If it is, say so with --source-host."
                    warnings.append(
                        "\(origin.name): it needs \(form) again, so its records stay as they are. \(advice)")
                    continue
                }
                options.token = access.token
            }
            orders.append((origin, options))
            sources += all.filter { $0.descriptor.origin == note.origin && $0.descriptor.options == note.options }
        }
        guard !orders.isEmpty else {
            throw AmbitError(
                .badSource, (["There is no source to read again."] + warnings.prefix(3)).joined(separator: " "))
        }
        try self.init(orders, refreshing: sources, warnings: warnings, job: job)
    }
}
