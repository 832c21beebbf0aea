extension Array where Element: BitwiseCopyable {
    /// A stable sort by a whole number, several times quicker than one that compares. It needs room for a copy.
    @inline(__always)
    mutating func sort(byKey key: (Element) -> UInt64) {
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

    @inline(__always)
    private mutating func insertionSort(_ run: Range<Int>, _ key: (Element) -> UInt64) {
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
