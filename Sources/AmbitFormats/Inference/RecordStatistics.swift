import AmbitStore
import AmbitSupport

/// Statistics over all the records of one type in a file.
final class RecordStatistics {
    let recordType: SourceRecord.RecordType
    @exclusivity(unchecked) private(set) var count = 0
    @exclusivity(unchecked) private(set) var hasPosition = false
    private(set) var firstDifference: (place: String, fault: String)?
    /// By the field's number.
    @exclusivity(unchecked) private(set) var fields: [FieldStatistics] = []
    /// The field that looks like the source's own id, and has a distinct value in every record.
    ///
    /// It may only number the rows. The loader sees that, and then matches records by their content.
    private(set) var idField: Int?
    /// Some of the records, until the roles have been guessed from them.
    @exclusivity(unchecked) var sample = RecordSample()

    private let context: ReaderContext
    /// For each field, whether its values are analysed. Those of a position's columns are not.
    @exclusivity(unchecked) private var isAnalyzed: [Bool] = []
    /// The least distance from 0, 0 of any record that is not exactly there, in degrees.
    @exclusivity(unchecked) private var nearestToZero = Double.infinity

    init(recordType: SourceRecord.RecordType, context: ReaderContext) {
        (self.recordType, self.context) = (recordType, context)
    }

    /// Whether rows at 0, 0 have no position. Geocoders write that when they fail, and no land is within 4° of there.
    var isZeroUnplaced: Bool {
        recordType == .row && nearestToZero.isFinite && nearestToZero > 4 && context.declared.isEmpty
    }

    /// `latitude` or `longitude`, if the field fills that built-in column.
    func axis(ofField number: Int) -> String? { recordType == .shape ? nil : fields[number].hint.axis }

    /// ``takeNewNames()`` must have been called since the record's fields were first named.
    func add(_ record: SourceRecord) {
        count += 1
        for cell in record.cells where isAnalyzed[cell.field] { fields[cell.field].add(cell, of: record) }
        if recordType != .fix { sample.offer(record, number: count) }
        if case .given(let given) = record.position, case let distance = max(abs(given.latitude), abs(given.longitude)),
            distance > 0
        {
            nearestToZero = min(nearestToZero, distance)
        }
        guard !hasPosition else { return }
        if let fault = record.geometry.map(\.fault) ?? (record.position.coordinate == nil ? record.position.fault : nil)
        {
            if firstDifference == nil
                || firstDifference?.fault == SourceRecord.Position.missing.fault && fault != firstDifference?.fault
            {
                firstDifference = (record.place, fault)
            }
        } else {
            hasPosition = true
        }
    }

    /// `isAlone` means that the file has no other type of record. Otherwise an empty column is assumed to belong to
    /// another type.
    func finish(isAlone: Bool, hasPositionColumns: Bool) {
        takeNewNames()
        let isTable = recordType == .row || hasPositionColumns
        for number in fields.indices where isTable && fields[number].filled == 0 {
            let isNamed = fields[number].name != FieldNames.placeholder(forColumn: number)
            fields[number].isPresent = axis(ofField: number) != nil || isAlone && isNamed && isAnalyzed[number]
        }
        let candidates = fields.indices.filter { fields[$0].idRank != nil }
        idField = candidates.filter { fields[$0].isDistinct(among: count) }.min {
            fields[$0].idRank ?? 0 < fields[$1].idRank ?? 0
        }
        idField = idField ?? fields.firstIndex { $0.numbersRows(among: count) }
    }

    func takeNewNames() {
        for name in context.names.all[fields.count...] {
            var hint = context.names.hints[name] ?? .init()
            if context.options.timeFields?.first?.lowercased() == name.lowercased() { hint.isTime = true }
            fields.append(FieldStatistics(name: name, hint: hint, expectsDates: context.options.dateOrder != nil))
            isAnalyzed.append(!fields[fields.count - 1].hint.isDropped && axis(ofField: fields.count - 1) == nil)
        }
    }
}

/// A random sample of up to a few thousand records, bounded in cells and in bytes. Records are picked by a hash of
/// their number, so a pattern in the rows cannot skew it.
struct RecordSample {
    struct Entry {
        fileprivate let hash: UInt64
        let coordinate: Coordinate?
        /// The start of each cell that is filled.
        let cells: [(field: Int, text: String)]

        fileprivate var byteCount: Int { cells.reduce(0) { $0 + $1.text.utf8.count } }

        func text(ofField field: Int) -> String { cells.first { $0.field == field }?.text ?? "" }
    }

    private static let mostCells = 200_000

    private(set) var entries: [Entry] = []
    /// A record is in the sample if its hash is at most this. Halving it halves the sample.
    private var threshold = UInt64.max
    private var byteCount = 0

    mutating func offer(_ record: SourceRecord, number: Int) {
        guard case let hash = scrambled(UInt64(number)), hash <= threshold else { return }
        let cells = record.cells.map {
            (field: $0.field, text: String(decoding: record[$0].trimmed.prefix(400), as: UTF8.self))
        }
        let coordinate = record.position.coordinate ?? record.geometry?.paths.first?.first?.wrapped
        entries.append(Entry(hash: hash, coordinate: coordinate, cells: cells.filter { !$0.text.isEmpty }))
        byteCount += entries[entries.count - 1].byteCount
        guard entries.count > min(4096, Self.mostCells / max(1, cells.count)) || byteCount > TableSample.byteLimit
        else { return }
        threshold /= 2
        entries.removeAll { [threshold] in $0.hash > threshold }
        byteCount = entries.reduce(0) { $0 + $1.byteCount }
    }
}
