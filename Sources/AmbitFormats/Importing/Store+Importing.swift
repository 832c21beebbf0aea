import AmbitStore
import AmbitSupport
import Foundation

extension Store {
    /// Imports files, folders, and web or ArcGIS addresses. Formats are told apart by their content.
    ///
    /// The import lands whole or not at all, also if its task is cancelled. Importing a source again adds nothing.
    /// Other writers wait only while it writes, not while it downloads.
    ///
    /// - Parameters:
    ///   - sources: What to read, such as the document picker's URLs. `/dev/stdin` is standard input.
    ///   - options: Choices that override Ambit's own.
    ///   - progress: Called often, on a background thread.
    /// - Returns: The count of every outcome, and warnings about doubtful records.
    /// - Throws: ``AmbitError`` that names the file, the place in it, and what was expected there.
    @discardableResult
    public func importSources(
        _ sources: [URL], options: ImportOptions = ImportOptions(),
        progress: @escaping @Sendable (ImportProgress) -> Void = { _ in }
    ) async throws -> ImportReport {
        try await running(progress: progress) { [scope = SecurityScope.current] job in
            try self.importNow(sources, options: options, job: job, scope: scope)
        }
    }

    /// Imports a source unless the store has it already, in which case it needs neither the file nor a network.
    ///
    /// An app can call it at every launch. ``refreshSources(layer:token:progress:)`` brings in later changes.
    ///
    /// - Parameters:
    ///   - source: What to read. A file in the app's bundle or container is known by its path there, which outlasts
    ///     an update.
    ///   - options: Choices that override Ambit's own.
    ///   - progress: Called often, on a background thread.
    /// - Returns: What was imported, or nil if there was no need.
    @discardableResult
    public func importOnce(
        _ source: URL, options: ImportOptions = ImportOptions(),
        progress: @escaping @Sendable (ImportProgress) -> Void = { _ in }
    ) async throws -> ImportReport? {
        try await running(progress: progress) { [scope = SecurityScope.current] job in
            let origin = try Origin(source)
            let isKnown = try self.readSources().contains { source in
                source.descriptor.origin == origin.location && source.descriptor.fingerprint != SourceDescriptor.partial
                    && SavedOptions(json: source.descriptor.options).options.layer == options.layer
            }
            guard !isKnown else { return nil }
            return try self.importNow([source], options: options, job: job, scope: scope)
        }
    }

    /// Reads the store's sources again, and adds, updates and removes records to match.
    ///
    /// What was edited or deleted here stays so. A source that is missing, empty or incomplete removes nothing, and a
    /// track keeps its history. `restore(revision:)` brings back whatever is removed or overwritten.
    ///
    /// - Parameters:
    ///   - layer: If it is given, only the sources of this layer are read.
    ///   - token: The token that a source's server needs, since none is ever stored. It goes only to sources that
    ///     were imported with one, and to one server.
    ///   - progress: Called often, on a background thread.
    /// - Returns: The count of every outcome.
    /// - Throws: ``AmbitError`` if a source is broken or none can be read. Nothing is then changed.
    @discardableResult
    public func refreshSources(
        layer: String? = nil, token: String? = nil, progress: @escaping @Sendable (ImportProgress) -> Void = { _ in }
    ) async throws -> ImportReport {
        try await running(progress: progress) { [scope = SecurityScope.current] job in
            var access = ImportOptions()
            access.token = token
            return try scope.accessing(self.bookmarkedSources(in: scope)) { _ in
                try Importer(refreshing: self, layer: layer, access: access, job: job).load(into: self)
            }
        }
    }

    /// Whether the origin has been imported, and is not known to have changed since.
    package func hasImported(_ origin: Origin) throws -> Bool {
        let fingerprint = origin.fingerprint
        return try readSources().contains {
            $0.descriptor.origin == origin.location && $0.descriptor.fingerprint == fingerprint
        }
    }

    private func running<Output: Sendable>(
        progress: @escaping @Sendable (ImportProgress) -> Void, _ work: @escaping @Sendable (ImportJob) throws -> Output
    ) async throws -> Output {
        try await cancellably(as: "Ambit.import") { try work(ImportJob(isCancelled: $0, progress: progress)) }
    }

    /// Makes a field that some odd values turned to text a field of numbers. Later imports of its sources keep it so.
    ///
    /// Values that are not numbers stay as they are written, and count as no value.
    ///
    /// - Returns: How many such values there are.
    /// - Throws: ``AmbitError`` for an unknown layer or field, or a field that cannot hold numbers.
    @discardableResult
    public func convertToNumbers(field: String, in layer: String) async throws -> Int {
        try await cancellably(as: "Ambit.retype") { _ in try self.convertToNumbersNow(field: field, in: layer) }
    }

    package func convertToNumbersNow(field: String, in layer: String) throws -> Int {
        try retypeAsNumbers(field: field, in: layer) { texts in
            var (statistics, record) = (FieldStatistics(name: "", hint: .init()), SourceRecord())
            for text in texts {
                record.bytes = Array(text.utf8)
                statistics.add(.init(field: 0, kind: .untyped, range: record.bytes.indices), of: record)
            }
            let parser = statistics.numberParser(numberFormat: .decimalPoint)
            return { parser.value(Array($0.utf8)[...]) }
        } options: { json, names in
            SavedOptions(json: json).adding(numberFields: names).json
        }
    }
}
