import AmbitIndex
import AmbitSupport
import Foundation

/// Counts the assignments of all arrays, so that no two states of a value have the same revision.
private let lastRevision = Locked<Int64>(0)

/// One state of an array, with a row id for each value. A value keeps its row for as long as its id stays in the array.
///
/// It is `Sendable` because it is immutable.
final class ArrayRows<Element: Identifiable & Sendable>: LayerStorage, @unchecked Sendable {
    let layer: ArrayLayer<Element>
    /// The app's own array, which is not copied.
    private let values: [Element]
    /// The row ids in ascending order, with each row's offset in `values` and its revision.
    private let ids: [Int64]
    private let offsets: [Int]
    private let revisions: [Int64]
    private let lastID: Int64

    /// An array without values.
    init(layer: ArrayLayer<Element>) {
        (self.layer, values, ids, offsets, revisions, lastID) = (layer, [], [], [], [], 0)
    }

    private init(after earlier: ArrayRows, values: [Element], ids: [Int64], offsets: [Int], revisions: [Int64]) {
        (layer, self.values, self.ids, self.offsets, self.revisions) = (earlier.layer, values, ids, offsets, revisions)
        lastID = max(earlier.lastID, ids.last ?? 0)
    }

    /// The rows of another array, and those of them that the index must read again.
    func replaced(by array: [Element]) throws -> (rows: ArrayRows, changes: RowChanges) {
        let revision = lastRevision.withLock {
            $0 += 1
            return $0
        }
        let (targets, added) = try offsets(in: array)
        let (agree, isObject) = (layer.comparison(), Element.self is AnyClass)
        let touched = try Array(
            joining: inSlices(of: ids.count, inParallel: ids.count > 5000) { slice in
                slice.compactMap { row -> (row: Int, isChanged: Bool)? in
                    let (old, new) = (offsets[row], targets[row])
                    guard new >= 0 else { return (row, true) }
                    guard isObject || !values.isIdentical(at: old, to: array, at: new) else { return nil }
                    return (row, !agree(values[old], array[new]))
                }
            })
        var (newIDs, newOffsets, newRevisions) = (ids, targets, revisions)
        for (row, _) in touched { newRevisions[row] = revision }
        if array.count - added.count < ids.count {
            let kept = targets.indices.filter { targets[$0] >= 0 }
            (newIDs, newOffsets, newRevisions) = (ids[kept], targets[kept], newRevisions[kept])
        }
        let addedIDs = Array(count: added.count) { lastID + 1 + Int64($0) }
        let rows = ArrayRows(
            after: self, values: array, ids: newIDs + addedIDs, offsets: newOffsets + added,
            revisions: newRevisions + repeatElement(revision, count: added.count))
        let changed = touched.filter(\.isChanged).map(\.row)
        let changes = RowChanges(
            (ids[changed] + addedIDs).map { ($0, false) }, copies: [],
            removals: changed.count > 1000 ? nil : changed.map { (ids[$0], layer.position(values[offsets[$0]])) })
        return (rows, changes)
    }

    /// Where each row's value lies in another array, or -1, and where that has values with new ids.
    private func offsets(in array: [Element]) throws -> (ofRows: [Int], added: [Int]) {
        func inParallel(_ count: Int, _ body: (Int) -> Int) throws -> [Int] {
            try Array(joining: inSlices(of: count, inParallel: count > 5000) { $0.map(body) })
        }
        if array.count == values.count,
            array.indices.allSatisfy({ values.isIdentical(at: $0, to: array, at: $0) || values[$0].id == array[$0].id })
        {
            return (offsets, [])
        }
        // A dictionary would need one core to hash all the ids, in code that cannot be specialised for their type.
        let hashes = try inParallel(array.count) { array[$0].id.hashValue }
        var table = IntegerTable(capacity: array.count)
        for offset in array.indices {
            var key = UInt64(truncatingIfNeeded: hashes[offset])
            while let other = table.insert(offset, for: key) {
                guard array[other].id != array[offset].id else { throw Self.repeated(array[offset]) }
                key &+= 1
            }
        }
        let targets = try inParallel(ids.count) { [table] row in
            let id = values[offsets[row]].id
            var key = UInt64(truncatingIfNeeded: id.hashValue)
            while let offset = table[key], array[offset].id != id { key &+= 1 }
            return table[key] ?? -1
        }
        var isKnown = [Bool](repeating: false, count: array.count)
        for offset in targets where offset >= 0 { isKnown[offset] = true }
        return (targets, array.indices.filter { !isKnown[$0] })
    }

    private static func repeated(_ value: Element) -> AmbitError {
        AmbitError(
            .invalidRequest, about: "\(value.id)",
            "Two values of the array have the id \(value.id); expected each \(Element.self) once.")
    }

    private func row(withID id: Int64) -> Int? {
        // Until a value is removed, the ids are the numbers from 1.
        if id > 0, id <= ids.count, ids[Int(id) - 1] == id { return Int(id) - 1 }
        let row = ids.indices.partitionPoint { ids[$0] >= id }
        return row < ids.count && ids[row] == id ? row : nil
    }

    func element(withID id: RecordID) -> Record.Element? {
        (id.layer == layer.id ? row(withID: id.row) : nil).map {
            Record.Element(value: values[offsets[$0]], revision: revisions[$0])
        }
    }

    func record(_ id: RecordID, withFields: Bool) -> Record? {
        guard let element = element(withID: id), let value = element.value as? Element else { return nil }
        var record = layer.record(of: value, id: id, withFields: withFields)
        record.storage.element = element
        return record
    }

    func rows(_ keys: [ColumnKey], ids wanted: [Int64]) throws -> RowTable {
        let rows = wanted.compactMap(row(withID:))
        return try layer.table(keys, ids: ids[rows], of: values, at: offsets[rows])
    }

    func rows(_ keys: [ColumnKey], from first: Int64, limit: Int) throws -> RowTable {
        let range = (ids.indices.partitionPoint { ids[$0] >= first }..<ids.count).prefix(limit)
        return try layer.table(keys, ids: Array(ids[range]), of: values, at: Array(offsets[range]))
    }

    /// Reports a small layer, so that the index never spools to disk rows that are in memory already.
    func idSpan() -> Double { 0 }

    func storesRemainders(of key: ColumnKey) -> Bool { layer.storesRemainders(of: key) }

    // Nothing of an array is saved, and it has no shapes.
    func savedPart<Part: SavedPart>(_ key: ColumnKey, ofBlock id: Int64) throws -> Part { throw DamagedIndex() }
    func savedTile<Part: SavedPart>(_ number: Int, ofRange id: Int64) throws -> Part { throw DamagedIndex() }
    func geometry(ofShape id: Int64) -> Geometry? { nil }
}

extension Array {
    /// Whether two elements have the same bytes, which proves them equal without an `==`. Equal ones may differ, in
    /// their padding or in where their strings lie.
    ///
    /// Unsafe because nothing else can compare values of any type. Both offsets are checked.
    fileprivate func isIdentical(at offset: Int, to other: [Element], at otherOffset: Int) -> Bool {
        precondition(indices.contains(offset) && other.indices.contains(otherOffset))
        return withUnsafeBufferPointer { one in
            other.withUnsafeBufferPointer { other in
                guard let one = one.baseAddress, let other = other.baseAddress else { return false }
                return memcmp(one + offset, other + otherOffset, MemoryLayout<Element>.size) == 0
            }
        }
    }
}
