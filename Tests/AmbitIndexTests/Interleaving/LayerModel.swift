import Ambit

@testable import TestSupport

/// One layer, named "data", as plain values. It makes random edits both to itself and to a store, and compares the two.
protocol LayerModel: Sendable {
    init(size: Int, in store: Store, of scratch: Scratch, _ dice: inout Dice) async throws
    /// Changes the model, and returns the SQL that changes the table likewise.
    mutating func editBySQL(_ dice: inout Dice) -> String
    /// Changes the model, and returns what changes the store likewise.
    mutating func editThroughAmbit(_ dice: inout Dice) -> @Sendable (Editor) throws -> Void
    /// Takes the records of an earlier state. Ids are never used twice, so it does not take the last id.
    mutating func undo(to earlier: Self)
    func faults(in store: Store, of scratch: Scratch, _ dice: inout Dice) async throws -> [String]
}

/// A table's rows by `ambit_id`, in ascending order.
struct ModelTable<Row: Sendable>: Sendable {
    var rows: [(id: Int, value: Row)] = []
    private var lastID: Int

    init(lastID: Int = 0) { self.lastID = lastID }

    @discardableResult
    mutating func insert(_ value: Row) -> Int {
        lastID += 1
        rows.append((lastID, value))
        return lastID
    }

    /// A few neighbouring rows, or now and then enough to empty a block, with the SQL that picks them.
    func someRows(_ dice: inout Dice) -> (positions: Range<Int>, sql: String) {
        let first = dice.int(0...rows.count - 1)
        let positions = first..<min(rows.count, first + dice.pick([1, 1, 1, 3, rows.count / 8 + 1]))
        return (positions, "ambit_id BETWEEN \(rows[first].id) AND \(rows[positions.upperBound - 1].id)")
    }

    func recordID(at position: Int) -> RecordID { RecordID(layer: 1, row: Int64(rows[position].id)) }
}
