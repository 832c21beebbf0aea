import AmbitQuery
import Foundation

/// What a brushable histogram draws, and what a drag across it selects. Its bars are equally wide.
struct Brush {
    struct Bar: Hashable, Identifiable {
        /// The values that it stands for.
        let range: Range<Double>
        /// From 0 to 1.
        let height: Double
        let isSelected: Bool

        var id: Double { range.lowerBound }
    }

    /// A bin with few values still shows.
    private static let leastHeight = 0.03

    let bars: [Bar]
    private let selection: Range<Double>?

    init(_ bins: [HistogramBin], selection: Range<Double>?) {
        let tallest = Double(bins.map(\.count).max() ?? 0)
        self.selection = selection
        bars = bins.enumerated().compactMap { position, bin in
            // The end bars set no limit, so that a selection goes on holding values that arrive beyond them.
            let (low, high) = (position == 0 ? -.infinity : bin.low, position == bins.count - 1 ? .infinity : bin.high)
            guard low < high else { return nil }
            return Bar(
                range: low..<high, height: bin.count == 0 ? 0 : max(Self.leastHeight, Double(bin.count) / tallest),
                isSelected: selection?.overlaps(low..<high) ?? true)
        }
    }

    /// The selection after a drag between two points of a chart that is `width` wide. All the bars, and a tap, give
    /// nil.
    func selection(from start: Double, to end: Double, width: Double) -> Range<Double>? {
        guard width > 0, abs(end - start) >= 4 else { return nil }
        let ends = [start, end].map { Int(max(0, min(Double(bars.count - 1), $0 / width * Double(bars.count)))) }
            .sorted()
        return selection(of: ends[0], through: ends[1])
    }

    /// The selection with its first and last bar each moved by so many, for those who cannot drag.
    func selection(movingFirstBy first: Int = 0, lastBy last: Int = 0) -> Range<Double>? {
        guard let low = bars.firstIndex(where: \.isSelected), let high = bars.lastIndex(where: \.isSelected),
            low + first <= high + last
        else { return selection }
        return selection(of: max(0, low + first), through: min(bars.count - 1, high + last))
    }

    /// What VoiceOver says of the selection.
    var selectionText: String {
        let ends = [("from", selection?.lowerBound), ("under", selection?.upperBound)].compactMap { word, end in
            end.flatMap { $0.isFinite ? "\(word) \($0.formatted())" : nil }
        }
        return ends.isEmpty ? "all values" : ends.joined(separator: ", ")
    }

    private func selection(of first: Int, through last: Int) -> Range<Double>? {
        last - first + 1 >= bars.count ? nil : bars[first].range.lowerBound..<bars[last].range.upperBound
    }
}

/// One value of a facet, as a button that chooses it.
struct Chip<Value: Hashable>: Hashable, Identifiable {
    let value: Value
    let count: Int
    let isSelected: Bool

    var id: Value { value }

    /// The commonest values, and the selected ones even where nothing has them, so that they can be turned off. They
    /// are in the order of their values, so that none moves as the counts change.
    static func all(of facet: FacetCounts, selection: Set<Value>, limit: Int) -> [Chip] {
        let counted = facet.values(as: Value.self)
        let counts = Dictionary(counted.map { ($0.value, $0.count) }, uniquingKeysWith: +)
        return selection.union(counted.prefix(limit).map(\.value))
            .map { (value: $0, cell: (try? StoredValue(describing: $0).cell) ?? .null) }
            .sorted { $0.cell.isListed(before: $1.cell) }
            .map { Chip(value: $0.value, count: counts[$0.value] ?? 0, isSelected: selection.contains($0.value)) }
    }
}

/// Collects the corners of an area as a finger draws it.
struct Lasso {
    /// In points. Closer corners would add work, and nothing that shows.
    private static let leastStep = 6.0

    private(set) var corners: [Coordinate] = []
    private var last: SIMD2<Double>?

    /// Returns whether the finger has gone far enough for a new corner.
    mutating func move(to point: SIMD2<Double>, over coordinate: Coordinate?) -> Bool {
        let step = last.map { $0 - point } ?? SIMD2(repeating: .infinity)
        guard let coordinate, (step * step).sum() >= Self.leastStep * Self.leastStep else { return false }
        corners.append(coordinate)
        last = point
        return true
    }

    /// The finished outline, which is empty if it encloses nothing. The next stroke starts another.
    mutating func finish() -> [Coordinate] {
        defer { self = Lasso() }
        return corners.count >= 3 ? corners : []
    }
}
