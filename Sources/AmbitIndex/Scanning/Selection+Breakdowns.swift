extension Selection {
    /// Bins a field by reading every selected row, for a layout that is used once and not worth summing in advance.
    package func scannedTally(of key: ColumnKey, in layout: BinLayout) throws -> Tally {
        let parts = try mapBlocks { position in
            var tally = Tally(layout: layout)
            try tally.add(index.column(key, of: index.blocks[position]).numbers, where: rows(ofBlock: position))
            return tally
        }
        return parts.reduce(into: Tally(layout: layout)) { $0.add($1) }
    }

    /// Counts the selected records for each value of a field.
    package func counts(of key: ColumnKey) throws -> [Rank.Value: Int] {
        let field = try FieldReader(key, of: index)
        let parts = try mapBlocks { position -> [(Rank.Value, Int)] in
            let rows = try rows(ofBlock: position)
            guard !rows.isEmpty else { return [] }
            let exact = try field.values(ofBlock: position)
            if case .text(let text) = exact.column {
                var counts = [Int](repeating: 0, count: text.words.count + 1)
                rows.forEachRow { counts[Int(text.codes[$0])] += 1 }
                return counts.enumerated().filter { $1 > 0 }.map {
                    ($0 == 0 ? .missing : .text(text.words[$0 - 1]), $1)
                }
            }
            let values = exact.column.numbers
            var (counts, slots) = ([(Rank.Value, Int)](), IntegerTable())
            guard exact.remainders.isEmpty else {
                rows.forEachRow { counts.append((exact[$0], 1)) }
                return counts
            }
            rows.forEachRow { row in
                let value = values[row] + 0
                if let slot = slots.insert(counts.count, for: value.bitPattern) {
                    counts[slot].1 += 1
                    return
                }
                counts.append((value.isNaN ? .missing : .number(value), 1))
            }
            return counts
        }
        return Dictionary(parts.joined(), uniquingKeysWith: +)
    }

    /// Runs `body`, on all cores, for each block that may hold a selected record.
    func mapBlocks<Output>(_ body: (Int) throws -> Output) throws -> [Output] {
        var positions: [Int] = []
        forEachBlock { positions.append($0) }
        return Array(
            try inSlices(of: positions.count, inParallel: positions.count > 32) { try positions[$0].map(body) }.joined()
        )
    }
}
