import AmbitStore
import AmbitSupport

/// Takes a reader's records, and surveys and spools them in batches on a second core, while the first reads on.
final class SurveyPass {
    private static let batchSize = 1 << 19

    /// One for each form of record.
    let groups: [GroupSurvey]
    /// Where the spool has the records, once the pass has finished.
    private(set) var spooled: [Spool.Location] = []

    private let facts: SourceFacts
    private let spool: Spool?
    private let queue = SideQueue(label: "Ambit.survey")
    @exclusivity(unchecked) private var batch = RecordBatch()
    /// How many of the names each group has taken.
    @exclusivity(unchecked) private var nameCounts: [Int]

    init(_ facts: SourceFacts, spool: Spool?) {
        groups = SourceRecord.Form.allCases.map { GroupSurvey(form: $0, facts: facts) }
        (self.facts, self.spool, nameCounts) = (facts, spool, groups.map { _ in 0 })
    }

    /// Runs `read`, which adds the records, and waits until they have all been surveyed.
    func gathering(_ read: () throws -> Void) throws {
        // The next pass uses the spool too, even if this one fails.
        defer { try? queue.finish() }
        try read()
        try queue.finish()
        take(batch)
    }

    func add(_ record: SourceRecord) throws {
        guard record.bytes.count <= Int32.max else {
            throw facts.file.error(at: record.place, "the record is longer than 64 MB, which is the limit.")
        }
        if nameCounts[record.form.rawValue] < facts.names.all.count {
            try queue.finish()
            groups[record.form.rawValue].takeNewNames()
            nameCounts[record.form.rawValue] = facts.names.all.count
        }
        batch.append(record)
        guard batch.size >= Self.batchSize else { return }
        try queue.add { [self, batch] in take(batch) }
        // Huge records must not pile up.
        let isHuge = batch.size > 8 * Self.batchSize
        batch = isHuge ? RecordBatch() : RecordBatch(sizedLike: batch)
        if isHuge { try queue.finish() }
    }

    private func take(_ batch: RecordBatch) {
        batch.forEachRecord { [groups] in groups[$0.form.rawValue].add($0) }
        if let spool { spooled.append(spool.keep(batch.write)) }
    }
}
