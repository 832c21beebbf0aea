import AmbitIndex
import AmbitSupport

/// One step in the search for the value at a rank. It sorts the selected values in a range into finer buckets or, once
/// they are few, collects them.
struct QuantileAggregator: Aggregator {
    typealias Part = (count: Int, least: Double, greatest: Double)

    private static let bucketCount = 1024
    private static let mostCollected = 50_000

    private var values: [Double] = []
    private var buckets: [Part]
    private let field: FieldReader
    private let range: ClosedRange<Double>

    /// `count` is how many selected values the range has in all the layers.
    init(of field: FieldReader, in range: ClosedRange<Double>, count: Int) {
        (self.field, self.range) = (field, range)
        buckets = Array(repeating: (0, .infinity, -.infinity), count: count > Self.mostCollected ? Self.bucketCount : 0)
    }

    mutating func add(_ block: SelectedBlock) throws {
        let numbers = field.summaries[block.node].numbers
        guard numbers.minimum <= range.upperBound, numbers.maximum >= range.lowerBound, try block.count() > 0 else {
            return
        }
        var rows = try block.rows()
        try block.index.numberPlanes(field.key, of: block.index.blocks[block.position]).narrow(&rows, to: range)
        let value = try field.numbers(ofBlock: block.position, count: rows.count)
        guard !buckets.isEmpty else { return rows.forEachRow { values.append(value($0)) } }
        // Buckets divide the numbers' bits and not their distance, so a few steps reach any value, however skewed.
        let start = range.lowerBound.sortKey
        let width = (range.upperBound.sortKey - start) / UInt64(Self.bucketCount) + 1
        rows.forEachRow { row in
            let number = value(row)
            add((1, number, number), to: Int((number.sortKey - start) / width))
        }
    }

    mutating func merge(_ other: QuantileAggregator) {
        values += other.values
        for bucket in buckets.indices { add(other.buckets[bucket], to: bucket) }
    }

    /// Ascending ranges that hold all its values.
    var parts: [Part] {
        var sorted = values
        sorted.sort(byKey: { $0.sortKey })
        return buckets + sorted.map { (1, $0, $0) }
    }

    private mutating func add(_ part: Part, to bucket: Int) {
        let old = buckets[bucket]
        buckets[bucket] = (old.count + part.count, min(old.least, part.least), max(old.greatest, part.greatest))
    }
}

extension Plan {
    /// Exact quantiles, interpolated between the two nearest values. It takes a walk or two after that of `bins`.
    func quantiles(_ shares: [Double], of fields: [NumericField], summary: NumberSummary, bins: [HistogramBin]) throws
        -> [Double: Double]
    {
        guard summary.count > 0, !shares.isEmpty else { return [:] }
        typealias Part = QuantileAggregator.Part
        let positions = shares.map { $0 * Double(summary.count - 1) }
        let wanted = Set(positions.flatMap { [Int($0.rounded(.down)), Int($0.rounded(.up))] }).sorted()
        var found: [Int: Double] = [:]
        // Each search has the rank of its first value, and its values in ascending parts.
        var searches: [(first: Int, parts: [Part])] = [
            (0, bins.map { ($0.count, max($0.low, summary.minimum), min($0.high.nextDown, summary.maximum)) })
        ]
        // The greatest number of all has no edge above it.
        if let last = searches[0].parts.lastIndex(where: { $0.count > 0 }) {
            searches[0].parts[last].greatest = summary.maximum
        }
        while !searches.isEmpty {
            var next: [(first: Int, answer: Planned<[Part]>)] = []
            for (start, parts) in searches {
                var (first, ranks) = (start, wanted.drop { $0 < start })
                for part in parts {
                    defer { first += part.count }
                    guard let rank = ranks.first, rank < first + part.count else { continue }
                    let inside = ranks.prefix { $0 < first + part.count }
                    ranks = ranks.dropFirst(inside.count)
                    guard part.least < part.greatest else {
                        for rank in inside { found[rank] = part.least }
                        continue
                    }
                    next.append((first, divide(part.least...part.greatest, count: part.count, of: fields)))
                }
            }
            searches = try next.map { ($0.first, try $0.answer.get()) }
        }
        let values = positions.map { position -> Double in
            let (low, high) = (found[Int(position.rounded(.down))] ?? .nan, found[Int(position.rounded(.up))] ?? .nan)
            let share = position - position.rounded(.down)
            return (high - low).isFinite ? low + (high - low) * share : low * (1 - share) + high * share
        }
        return Dictionary(zip(shares, values)) { first, _ in first }
    }

    private func divide(_ range: ClosedRange<Double>, count: Int, of fields: [NumericField]) -> Planned<
        [QuantileAggregator.Part]
    > {
        let parts = fields.map {
            add(QuantileAggregator(of: $0.reader, in: range, count: count), over: $0.layer.selection)
        }
        return answer { parts.dropFirst().reduce(into: parts[0].result) { $0.merge($1.result) }.parts }
    }
}
