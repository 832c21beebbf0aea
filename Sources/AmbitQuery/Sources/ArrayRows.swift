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
        let (agree, isObject) = (layer.comparison(), Element.self is AnyClass)
        var (targets, added) = (offsets, [Int]())
        var unlike = values.count == array.count ? values.rows(at: offsets, unlike: array, at: targets) : nil
        // Most assignments leave every id where it was.
        if unlike?.allSatisfy({ values[offsets[$0]].id == array[offsets[$0]].id }) != true {
            (targets, added) = try offsets(in: array)
            unlike = values.rows(at: offsets, unlike: array, at: targets)
        }
        let touched = isObject ? Array(0..<ids.count) : unlike ?? []
        let changed = try Array(
            joining: inSlices(of: touched.count, inParallel: touched.count > 5000) { slice in
                touched[slice].filter { targets[$0] < 0 || !agree(values[offsets[$0]], array[targets[$0]]) }
            })
        var (newIDs, newOffsets, newRevisions) = (ids, targets, revisions)
        for row in touched { newRevisions[row] = revision }
        if array.count - added.count < ids.count {
            let kept = targets.indices.filter { targets[$0] >= 0 }
            (newIDs, newOffsets, newRevisions) = (ids[kept], targets[kept], newRevisions[kept])
        }
        let addedIDs = Array(count: added.count) { lastID + 1 + Int64($0) }
        let rows = ArrayRows(
            after: self, values: array, ids: newIDs + addedIDs, offsets: newOffsets + added,
            revisions: newRevisions + repeatElement(revision, count: added.count))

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
        // A dictionary would need one core to hash all the ids, in code that cannot be specialised for their type.
        let hashes = try inParallel(array.count) { array[$0].id.hashValue }
        let table = try HashIndex(hashes) { one, other in
            if array[one].id == array[other].id { throw Self.repeated(array[one]) }
        }
        // Most values are as far from the start or from the end as they were, and then they need no hash.
        let growth = array.count - values.count
        var targets = offsets
        let moved = values.rows(at: offsets, unlike: array, at: targets)
        for row in moved { targets[row] = offsets[row] + growth }
        let unknown = moved[values.rows(at: offsets[moved], unlike: array, at: targets[moved])]
        let found = try inParallel(unknown.count) {
            let id = values[offsets[unknown[$0]]].id
            return table.position(of: id.hashValue) { array[$0].id == id } ?? -1
        }
        for (row, offset) in zip(unknown, found) { targets[row] = offset }
        var isKnown = [Bool](repeating: false, count: array.count)
        for offset in targets where offset >= 0 { isKnown[offset] = true }
        return (targets, isKnown.indices.filter { !isKnown[$0] })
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

/// Finds the positions of values by their hashes, with open addressing. A slot is 4 bytes, so that a million values
/// mostly stay in the processor's cache.
private struct HashIndex {
    private let hashes: [Int]
    /// -1 marks a free slot.
    private var slots: [Int32]

    /// `clash` gets the positions of each two values with the same hash.
    init(_ hashes: [Int], clash: (Int, Int) throws -> Void) rethrows {
        self.hashes = hashes
        slots = Array(repeating: -1, count: 2 << (Int.bitWidth - hashes.count.leadingZeroBitCount))
        for position in hashes.indices {
            let free = try slot(of: hashes[position]) {
                try clash(position, $0)
                return false
            }
            slots[free] = Int32(position)
        }
    }

    func position(of hash: Int, where isWanted: (Int) -> Bool) -> Int? {
        let position = slots[slot(of: hash, where: isWanted)]
        return position < 0 ? nil : Int(position)
    }

    /// The slot of the wanted value, or else a free one.
    @inline(__always)
    private func slot(of hash: Int, where isWanted: (Int) throws -> Bool) rethrows -> Int {
        var slot = hash & (slots.count - 1)
        while case let position = Int(slots[slot]), position >= 0, try hashes[position] != hash || !isWanted(position) {
            slot = (slot + 1) & (slots.count - 1)
        }
        return slot
    }
}

extension Array {
    /// The positions at which two lists of offsets lead to elements with different bytes, or outside either array.
    ///
    /// The same bytes prove two elements equal without an `==`. Equal ones may still differ, in their padding or in where
    /// their strings lie. Unsafe because nothing else can compare values of any type.
    fileprivate func rows(at offsets: [Int], unlike other: [Element], at otherOffsets: [Int]) -> [Int] {
        withUnsafeBytes { one in
            other.withUnsafeBytes {
                differences(
                    in: (one, $0), at: (offsets, otherOffsets), size: MemoryLayout<Element>.size,
                    stride: MemoryLayout<Element>.stride)
            }
        }
    }
}

/// It is not generic, since code for an unknown type would take twenty times as long. Every offset is checked.
private func differences(
    in bytes: (UnsafeRawBufferPointer, UnsafeRawBufferPointer), at offsets: ([Int], [Int]), size: Int, stride: Int
) -> [Int] {
    guard let one = bytes.0.baseAddress, let other = bytes.1.baseAddress else { return Array(offsets.0.indices) }
    return offsets.0.indices.filter { row in
        let (start, otherStart) = (offsets.0[row] * stride, offsets.1[row] * stride)
        guard (0..<bytes.0.count).contains(start), (0..<bytes.1.count).contains(otherStart) else { return true }
        return memcmp(one + start, other + otherStart, size) != 0
    }
}
