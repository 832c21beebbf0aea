import AmbitStore

/// How a source would be imported with some options. Nothing is stored, and a doubtful choice does not stop it.
package struct ImportPreview: Sendable {
    package struct Table: Sendable {
        package let source: String
        package let format: String
        /// Nil for a format that is not text.
        package var encoding: String?
        package var kind = Layer.Kind.places
        package var records = 0
        package var columns: [String] = []
        /// The first few records, as they are written.
        package var rows: [[String]] = []
        package var choices: [ColumnChoice] = []
        package var warnings: [String] = []
        /// Why it cannot be imported with these options.
        package var problem: String?
    }

    package private(set) var tables: [Table] = []

    private static let rowCount = 5

    package init(of origin: Origin, options: ImportOptions, job: ImportJob) throws {
        var options = options
        options.stopsAtDoubt = false
        job.progress.begin(until: 0)
        for dataset in try SourceResolver(origin, options: options, job: job).datasets {
            var table = Table(source: dataset.file.name, format: dataset.formatName ?? dataset.format.name)
            table.columns = dataset.format.table?.header ?? []
            table.choices = [dataset.format.table?.positions?.choice].compactMap { $0 }
            do {
                let source = try ValidatedSource(dataset, options: options, job: job) { _, records in
                    try job.checkCancellation()
                    job.progress.report("Checking", records: records, share: 0)
                }
                table.encoding = dataset.formatName == nil ? source.analysis.encoding : nil
                (table.records, table.warnings) = (source.recordCount, source.analysis.notes)
                table.warnings += source.groups.flatMap(\.schema.notes)
                if let (schema, kind) = source.groups.first {
                    (table.kind, table.choices) = (kind, schema.choices(for: kind))
                }
            } catch let noData as NoSpatialData {
                table.problem = noData.error(about: dataset.file).description
            } catch let error as AmbitError {
                table.problem = error.description
            }
            Self.readFirstRows(of: dataset, into: &table, options: options, job: job)
            tables.append(table)
        }
    }

    /// Errors are ignored here. They are already in the table's `problem`, and the rows before one are still worth
    /// showing.
    private static func readFirstRows(
        of dataset: Dataset, into table: inout Table, options: ImportOptions, job: ImportJob
    ) {
        guard let context = try? ReaderContext(of: dataset.file, options: options, tools: job.tools) else { return }
        var records: [[String]] = []
        let sink = RecordSink(context) { _, _ in
        } body: { record in
            records.append(context.names.all.indices.map { String(utf8: record.text(ofField: $0).prefix(200)) })
            if records.count == rowCount { throw StopReading() }
        }
        try? dataset.format.read(into: sink)
        if !context.names.all.isEmpty { table.columns = context.names.all }
        // A later record may have brought fields that an earlier one lacks.
        table.rows = records.map { $0 + repeatElement("", count: context.names.all.count - $0.count) }
    }
}
