import AmbitStore
import Foundation

extension Store {
    /// Imports CSV, GeoJSON and GPX files, told apart by their content.
    ///
    /// The import lands whole or not at all, also if its task is cancelled. Importing a file again adds nothing.
    ///
    /// - Parameters:
    ///   - files: The files to read.
    ///   - options: Choices that override Ambit's own.
    ///   - progress: Called often, on a background thread.
    /// - Returns: The count of every outcome, and warnings about doubtful records.
    /// - Throws: ``AmbitError`` that names the file, the place in it, and what was expected there.
    @discardableResult
    public func importFiles(
        _ files: [URL], options: ImportOptions = ImportOptions(),
        progress: @escaping @Sendable (ImportProgress) -> Void = { _ in }
    ) async throws -> ImportReport {
        let cancellation = Flag()
        return try await withTaskCancellationHandler {
            try await DispatchQueue(label: "Ambit.import", qos: .userInitiated).run {
                try Importer(files, options: options, isCancelled: { cancellation.isRaised }, progress: progress).load(
                    into: self)
            }
        } onCancel: {
            cancellation.raise()
        }
    }

    /// Whether the file has been imported, and has not changed since.
    package func hasImported(_ url: URL) throws -> Bool {
        let file = try SourceFile(url)
        return try hasImported(location: file.location, fingerprint: file.fingerprint)
    }
}
