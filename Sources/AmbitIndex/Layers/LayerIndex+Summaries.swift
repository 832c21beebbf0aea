import AmbitSupport

// Each block stores its summary as soon as that is computed, so the work of a cancelled query is not lost.
extension LayerIndex {
    /// Sums up a field over the whole layer.
    package func summary(of key: ColumnKey) throws -> FieldSummary { try summaries(of: key).first ?? FieldSummary() }

    /// A field's summary for each node of the tree.
    package func summaries(of key: ColumnKey) throws -> [FieldSummary] {
        try state.summaries.value(for: key, unless: setup.cancellation) {
            var summaries = state.inherited.withLock { $0.summaries.removeValue(forKey: key) } ?? []
            let outdated = summaries.isEmpty ? Array(tree.nodes.indices.reversed()) : state.staleNodes
            try summarize(key, of: blocks(at: outdated).filter { $0.statistics.withLock { $0.summaries[key] == nil } })
            if summaries.isEmpty { summaries = Array(repeating: FieldSummary(), count: tree.nodes.count) }
            for index in outdated {
                let node = tree.nodes[index]
                if node.isLeaf {
                    summaries[index] = blocks[node.block].statistics.withLock { $0.summaries[key] } ?? FieldSummary()
                } else {
                    summaries[index] = summaries[index + 1]
                    summaries[index].add(summaries[node.right])
                }
            }
            return summaries
        }
    }

    /// The range of a field's values without its outliers. Nil if it has none.
    ///
    /// A large layer keeps its range for as long as that suits it, so that its bins hold still under edits, and the
    /// saved ones serve.
    package func typicalRange(of key: ColumnKey) throws -> TypicalRange? {
        try state.typicalRanges.value(for: key, unless: setup.cancellation) {
            let summaries = try summaries(of: key)
            guard let whole = summaries.first, whole.numbers.count > 0 else { return nil }
            var range = extent.count > TypicalRange.sampleSize ? earlierRange(of: key) : nil
            if let layout = range?.layout {
                let counts = try Array(binCounts(of: key, in: layout).prefix(layout.codeCount))
                if range?.suits(counts, isWhole: whole.isWhole) != true { range = nil }
            }
            if range == nil {
                let step = (whole.numbers.count - 1) / TypicalRange.sampleSize + 1
                let filled = blocks.indices.filter { summaries[tree.leaves[$0]].numbers.count > 0 }
                let samples = try parallelMap(filled, ifMoreThan: 16) { position in
                    let values = try column(key, of: blocks[position], keeping: step == 1).numbers.filter { !$0.isNaN }
                    return stride(from: position % step, to: values.count, by: step).map { values[$0] }
                }
                range = TypicalRange(sample: Array(joining: samples), of: whole.numbers, isWhole: whole.isWhole)
            }
            state.earlierRanges.withLock { $0[key] = range }
            return range
        }
    }

    /// The range that an earlier state had, or else the one that was saved last.
    private func earlierRange(of key: ColumnKey) -> TypicalRange? {
        state.earlierRanges.value[key]
            ?? blocks.map(\.base).max { $0.savedID ?? 0 < $1.savedID ?? 0 }?.savedBins[key]?.range
    }

    /// A field's count for each code of a layout, for each node of the tree, one node after another.
    package func binCounts(of key: ColumnKey, in layout: BinLayout) throws -> [Int32] {
        let (name, width) = (IndexState.BinKey(field: key, layout: layout.fingerprint), layout.codeCount)
        return try state.bins.value(for: name, unless: setup.cancellation) {
            var counts = state.inherited.withLock { $0.bins.removeValue(forKey: name) } ?? []
            let outdated = counts.isEmpty ? Array(tree.nodes.indices.reversed()) : state.staleNodes
            let leaves = blocks(at: outdated)
            var found = leaves.map { block in
                block.savedBins[key].flatMap { $0.layout == name.layout ? $0 : nil }
                    ?? block.statistics.withLock { $0.bins[key] }
            }
            let missing = found.indices.filter { found[$0]?.layout != name.layout }
            let counted = try parallelMap(missing, ifMoreThan: 16) { leaf in
                let bins = try layout.bins(of: column(key, of: leaves[leaf], keeping: false).numbers)
                leaves[leaf].statistics.withLock { $0.bins[key] = bins }
                return bins
            }
            for (leaf, bins) in zip(missing, counted) { found[leaf] = bins }
            if counts.isEmpty { counts = Array(repeating: 0, count: tree.nodes.count * width) }
            for index in outdated {
                let (node, start) = (tree.nodes[index], index * width)
                if node.isLeaf {
                    for (bin, count) in zip(0..<width, found.removeLast()?.counts ?? []) {
                        counts[start + bin] = Int32(count)
                    }
                } else {
                    for bin in 0..<width {
                        counts[start + bin] = counts[start + width + bin] &+ counts[node.right * width + bin]
                    }
                }
            }
            return counts
        }
    }

    /// Computes and stores a field's summary for each of the blocks.
    private func summarize(_ key: ColumnKey, of missing: [Block]) throws {
        let (source, derive) = self.source(of: key)
        guard setup.carries(source) else {
            // One pass over the table is far quicker than looking up each block's scattered rows.
            let ids = try parallelMap(missing, ifMoreThan: 16) { try column(.id, of: $0, keeping: false).ids }
            return try setup.readRows([source], of: ids) { _, table, rows in
                table.columns(at: rows)[source].map(derive).map { column -> (Column, FieldSummary, NumberPlanes?) in
                    guard case .numbers(let values) = column else { return (column, FieldSummary(of: column), nil) }
                    return (column, FieldSummary(of: column), NumberPlanes(values))
                }
            } then: { index, made in
                guard let (column, summary, planes) = made else { return }
                let block = missing[index]
                block.statistics.withLock { $0.summaries[key] = summary }
                // The planes outlast the column in the cache, and can give it back.
                if let planes {
                    setup.cache.keep(.numbers(planes), byteCount: planes.byteCount, as: key.planes, in: block.slot)
                }
                setup.cache.keep(.column(column), byteCount: column.byteCount, as: key, in: block.slot)
            }
        }
        let layout = state.earlierRanges.value[key]?.layout
        _ = try parallelMap(missing, ifMoreThan: 16) { block in
            try setup.cancellation?.check()
            let column = try column(key, of: block, keeping: source != key)
            let (summary, bins) = (FieldSummary(of: column), layout?.bins(of: column.numbers))
            block.statistics.withLock { ($0.summaries[key], $0.bins[key]) = (summary, bins) }
        }
    }

    /// The blocks of the leaves among `nodes`, in reverse order.
    private func blocks(at nodes: [Int]) -> [Block] {
        nodes.reversed().compactMap { tree.nodes[$0].isLeaf ? blocks[tree.nodes[$0].block] : nil }
    }
}

extension BinLayout {
    fileprivate func bins(of values: [Double]) -> Block.Bins {
        Block.Bins(layout: fingerprint, counts: counts(ofCodes: codes(of: values)))
    }
}
