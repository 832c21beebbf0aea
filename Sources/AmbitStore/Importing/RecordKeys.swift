import AmbitSupport
import Foundation

/// Makes the keys of one source distinct. A record that appears twice is stored twice, and importing the source again
/// adds neither.
///
/// A duplicate's key is a hash of the original key and its occurrence number, so it is the same in every import.
struct KeyCounter {
    /// The set is sharded, so that growing it never holds two copies of all the keys.
    private var shards = [Set<UInt64>](repeating: [], count: 64)
    /// The keys that were greater than all before them. Ids and times mostly ascend, and then need no hash set.
    private var rising: [Int64] = []
    private var repeats: [UInt64: UInt64] = [:]
    /// How many of the source's own ids were repeats.
    private(set) var repeatedIDs = 0

    mutating func distinct(_ key: IncomingRecord.Key) -> FieldValue {
        let (stored, hash): (FieldValue, UInt64)
        switch key {
        case .own(.integer(let id)): (stored, hash) = (.integer(id), UInt64(bitPattern: id))
        case .own(let id): (stored, hash) = (id, StableHash(id.asText).value)
        case .content(let content): (stored, hash) = (.integer(Int64(bitPattern: content)), content)
        }
        guard !isNew(hash) else { return stored }
        if case .own = key { repeatedIDs += 1 }
        repeats[hash, default: 0] += 1
        var later = StableHash()
        later.add(hash)
        later.add(repeats[hash] ?? 0)
        return .integer(Int64(bitPattern: later.value))
    }

    private mutating func isNew(_ hash: UInt64) -> Bool {
        let number = Int64(bitPattern: hash)
        guard let last = rising.last, number <= last else {
            rising.appendGrowingFast(number)
            return true
        }
        guard rising[rising.indices.partitionPoint({ rising[$0] >= number })] != number else { return false }
        return shards[Int(scrambled(hash) >> 58)].insert(hash).inserted
    }

}

extension FieldValue {
    /// The value as an id, which is the same whether a file writes it as a number or as text.
    package var asID: FieldValue {
        if case .integer = self { return self }
        let text = asText
        if let number = Int64(text), String(number) == text { return .integer(number) }
        return .text(text)
    }

    /// The same for equal ids.
    var stableHash: UInt64 {
        if case .integer(let number) = self { UInt64(bitPattern: number) } else { StableHash(asText).value }
    }

    /// Whether the id is unlikely to occur in another source by chance: a UUID, a URL or a random string.
    var isGloballyUnique: Bool {
        guard let text = string, text.utf8.count >= 16 else { return false }
        func isDigit(_ byte: UInt8) -> Bool { (48...57).contains(byte) }
        let mixes = zip(text.utf8, text.utf8.dropFirst()).count { isDigit($0) && (97...122).contains($1 | 0x20) }
        return mixes >= 3 || text.hasPrefix("http")
            || UUID(uuidString: text.trimmingCharacters(in: ["{", "}"])) != nil
    }
}

/// Detects ids that are just row numbers, ascending or descending, such as `1, 2, 3` and `ID_007, ID_006`.
struct RowNumberDetector {
    private var last: Int64?
    private var rises = true
    private var falls = true
    private var count = 0

    /// With only one id, it is taken for a row number only if it is 0 or 1.
    var countsRows: Bool { (rises || falls) && (count > 1 || last ?? 0 <= 1) }

    mutating func add(_ id: FieldValue) {
        guard rises || falls else { return }
        let digits = id.asText.utf8.reversed().prefix { (48...57).contains($0) }
        guard let number = Int64(String(decoding: digits.reversed(), as: UTF8.self)) else {
            (rises, falls) = (false, false)
            return
        }
        if let last { (rises, falls) = (rises && number - 1 == last, falls && last - 1 == number) }
        (last, count) = (number, count + 1)
    }
}
