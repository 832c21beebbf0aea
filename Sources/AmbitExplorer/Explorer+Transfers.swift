import AmbitFormats
import AmbitStore
import Foundation

/// What an import or a refresh did, in words for someone who has never seen the command.
package struct TransferReport: Sendable, Encodable {
    package let summary: String
    /// For each layer, how many records it got.
    package let lines: [String]
    package let warnings: [String]
    /// The layer to show: the one that got the most records with positions.
    package let layer: String?
    /// The revision that restores the records that it removed or overwrote, if there are any.
    package let revision: Int?
}

/// The user's answer to an import preview.
package struct ImportDecision: Sendable, Decodable {
    /// The controls that they changed.
    let changes: [String: String]
    /// Whether to import now, and not to preview again.
    let isConfirmed: Bool

    package init(changes: [String: String] = [:], isConfirmed: Bool = false) {
        (self.changes, self.isConfirmed) = (changes, isConfirmed)
    }
}

// Imports and refreshes can take minutes, so they are not actions. Each blocks its thread.
extension Explorer {

    /// With `review`, it shows a preview first and after each correction, and stores nothing until one is confirmed.
    package func importSource(
        _ origin: Origin, form: ImportForm, isCancelled: @escaping () -> Bool = { false },
        progress: @escaping (ImportProgress) -> Void = { _ in },
        review: ((PreviewContent) throws -> ImportDecision)? = nil
    ) throws -> TransferReport {
        // One job serves throughout, so that an address is downloaded once.
        let job = ImportJob(tools: tools, isCancelled: isCancelled, progress: progress)
        return try transfer {
            let confirmed = try review.map { try Self.preview(origin, form: form, job: job, review: $0) } ?? form
            return try Importer([origin], options: confirmed.options, job: job)
        }
    }

    private static func preview(
        _ origin: Origin, form: ImportForm, job: ImportJob, review: (PreviewContent) throws -> ImportDecision
    ) throws -> ImportForm {
        var form = form
        var content = try PreviewContent(ImportPreview(of: origin, options: form.options, job: job), form: form)
        while true {
            let decision = try review(content)
            form.correct(decision.changes, in: content)
            if decision.isConfirmed { return form }
            guard !form.hasHalfAPosition else {
                content.refuse(form, because: "Choose both a latitude and a longitude. One column may hold both.")
                continue
            }
            do {
                content = try PreviewContent(ImportPreview(of: origin, options: form.options, job: job), form: form)
            } catch let error as AmbitError {
                content.refuse(form, because: error.description)
            }
        }
    }

    package func refresh(
        layer: String, options: ImportOptions, isCancelled: @escaping () -> Bool = { false },
        progress: @escaping (ImportProgress) -> Void = { _ in }
    ) throws -> TransferReport {
        try transfer {
            try Importer(
                refreshing: store, layer: layer, access: options,
                job: ImportJob(tools: tools, isCancelled: isCancelled, progress: progress))
        }
    }

    /// What an export of a window's view selects.
    package func exportQuery(for state: ExplorerState) throws -> Query<Record> {
        try store.resolve(state, cache: cache) { resolved in
            let query = try resolved.query()
            // An invalid filter must fail now, and not once a download has begun.
            _ = try resolved.plan.select(query)
            return query
        }
    }

    private func transfer(_ prepare: () throws -> Importer) throws -> TransferReport {
        do {
            let report = try prepare().load(into: store)
            var totals: [(layer: String, records: Int, isTable: Bool)] = []
            for part in report.parts {
                if !totals.contains(where: { $0.layer == part.layer }) { totals.append((part.layer, 0, part.isTable)) }
                for index in totals.indices where totals[index].layer == part.layer {
                    totals[index].records += part.records
                }
            }
            let skipped = report.skippedFiles.prefix(100).map { "Skipped \($0.name): \($0.reason)." }
            return TransferReport(
                summary: report.summary, lines: totals.map { "\($0.records.counting("record")) in \($0.layer.quoted)" },
                warnings: (report.warnings + skipped).map(ImportForm.withoutFlags),
                layer: totals.max { ($0.isTable ? 0 : 1, $0.records) < ($1.isTable ? 0 : 1, $1.records) }?.layer,
                revision: report.revision)
        } catch let error as AmbitError {
            throw AmbitError(error.kind, about: error.subject, ImportForm.withoutFlags(error.description))
        }
    }

}
