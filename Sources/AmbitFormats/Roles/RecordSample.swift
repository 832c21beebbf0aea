import AmbitStore
import AmbitSupport

/// A few thousand records from all over a file. They are picked by a hash, so a pattern in the rows cannot skew them.
struct RecordSample {
    struct Entry {
        fileprivate let lot: UInt64
        let coordinate: Coordinate?
        /// The start of each cell that is filled.
        let cells: [(field: Int, text: String)]

        func text(ofField field: Int) -> String { cells.first { $0.field == field }?.text ?? "" }
    }

    private static let mostCells = 200_000

    private(set) var entries: [Entry] = []
    private var threshold = UInt64.max

    mutating func offer(_ record: SourceRecord, number: Int) {
        guard case let lot = scrambled(UInt64(number)), lot <= threshold else { return }
        let cells = record.cells.map {
            (field: $0.field, text: String(decoding: record[$0].trimmed.prefix(400), as: UTF8.self))
        }
        let coordinate = record.position.coordinate ?? record.geometry?.paths.first?.first?.wrapped
        entries.append(Entry(lot: lot, coordinate: coordinate, cells: cells.filter { !$0.text.isEmpty }))
        guard entries.count > min(4096, Self.mostCells / max(1, cells.count)) else { return }
        threshold /= 2
        entries.removeAll { [threshold] in $0.lot > threshold }
    }
}
