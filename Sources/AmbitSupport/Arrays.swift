extension Array where Element: BitwiseCopyable {
    /// Like `(0..<count).map`, but without the capacity check for each element, which prevents vectorisation.
    ///
    /// The unsafe initializer is sound here because each element is written exactly once.
    @inlinable @inline(__always)
    package init(count: Int, filling element: (Int) -> Element) {
        // All empty arrays share one buffer, to which the initializer below would write from several threads.
        guard count > 0 else {
            self.init()
            return
        }
        self.init(unsafeUninitializedCapacity: count) { buffer, filled in
            for index in 0..<count { buffer.initializeElement(at: index, to: element(index)) }
            filled = count
        }
    }

    /// Concatenates arrays with a single allocation.
    @inlinable
    package init(joining parts: [[Element]]) {
        self = []
        reserveCapacity(parts.reduce(0) { $0 + $1.count })
        for part in parts { self += part }
    }

    /// Appends with a lower peak of memory. Growing needs the old and the new buffer at once, whereas capacity that is
    /// never touched costs no memory. So a large array grows eightfold, and seldom.
    @inlinable
    package mutating func appendGrowingFast(_ element: Element) {
        if count == capacity, count >= 1 << 18 { reserveCapacity(count * 8) }
        append(element)
    }

    /// The elements at `positions`.
    @inlinable @inline(__always)
    package subscript(positions: [Int]) -> [Element] { Array(count: positions.count) { self[positions[$0]] } }
}

extension Range<Int> {
    /// Binary search: the first index for which `isPast` holds, or the upper bound if there is none. Once `isPast`
    /// holds, it must hold for all later indices.
    @inline(__always)
    @inlinable
    package func partitionPoint(_ isPast: (Int) -> Bool) -> Int {
        var (low, high) = (lowerBound, upperBound)
        while low < high {
            let middle = (low + high) / 2
            if isPast(middle) { high = middle } else { low = middle + 1 }
        }
        return low
    }
}

extension Array where Element: BitwiseCopyable {
    /// A stable radix sort by an integer key, which is several times quicker than `sort()`. It copies the array once.
    @inlinable @inline(__always)
    package mutating func sort(byKey key: (Element) -> UInt64) {
        var (copy, runs) = (self, [indices])
        var starts = [Int]()
        while let run = runs.popLast() {
            guard run.count > 24 else {
                insertionSort(run, key)
                continue
            }
            var (least, most) = (UInt64.max, UInt64.min)
            for index in run {
                copy[index] = self[index]
                (least, most) = (Swift.min(least, key(self[index])), Swift.max(most, key(self[index])))
            }
            guard least < most else { continue }
            // About one bucket for each element.
            let bits = Swift.min(11, Int.bitWidth - run.count.leadingZeroBitCount)
            let shift = UInt64(Swift.max(0, 64 - (most - least).leadingZeroBitCount - bits))
            starts.removeAll(keepingCapacity: true)
            starts += repeatElement(0, count: 1 << bits)
            for index in run { starts[Int((key(copy[index]) &- least) &>> shift)] &+= 1 }
            var start = run.lowerBound
            for bucket in starts.indices {
                let count = starts[bucket]
                if count > 1 { runs.append(start..<start + count) }
                (starts[bucket], start) = (start, start + count)
            }
            for index in run {
                let bucket = Int((key(copy[index]) &- least) &>> shift)
                self[starts[bucket]] = copy[index]
                starts[bucket] &+= 1
            }
        }
    }

    @inlinable @inline(__always)
    mutating func insertionSort(_ run: Range<Int>, _ key: (Element) -> UInt64) {
        for index in run.dropFirst() {
            let element = self[index]
            var place = index
            while place > run.lowerBound, key(self[place - 1]) > key(element) {
                self[place] = self[place - 1]
                place -= 1
            }
            self[place] = element
        }
    }
}

extension Sequence {
    /// The first `limit` elements in sorted order. Most of the others take only one comparison.
    @inlinable
    package func least(_ limit: Int, by precedes: (Element, Element) -> Bool) -> [Element] {
        var least: [Element] = []
        for element in self {
            if least.count == limit {
                guard let last = least.last, precedes(element, last) else { continue }
                least.removeLast()
            }
            least.insert(element, at: least.indices.partitionPoint { precedes(element, least[$0]) })
        }
        return least
    }
}

extension Sequence {
    /// The first element with each key, in order.
    @inlinable
    package func uniqued<Key: Hashable>(by key: (Element) -> Key) -> [Element] {
        var seen = Set<Key>()
        return filter { seen.insert(key($0)).inserted }
    }
}

extension Sequence where Element: Hashable {
    package func uniqued() -> [Element] { uniqued { $0 } }
}

extension Double {
    /// An integer that sorts as the number does, and is never 0. NaN gives 0.
    @inlinable
    package var sortKey: UInt64 {
        guard !isNaN else { return 0 }
        let bits = (self + 0).bitPattern
        return bits >> 63 == 0 ? bits | 1 << 63 : ~bits
    }

    @inlinable
    package init(sortKey: UInt64) {
        self = Double(bitPattern: sortKey >> 63 == 1 ? sortKey & ~(1 << 63) : ~sortKey) + 0
    }
}
