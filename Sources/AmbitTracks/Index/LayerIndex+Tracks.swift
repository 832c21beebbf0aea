import AmbitIndex
import AmbitSupport

// A block of fixes has two derived parts: its strip tree and its motion spans. They also depend on the fixes next to
// the block, so when those change the block is "renewed": replaced by one with the same rows and no derived parts.
extension LayerIndex {
    private static let (stripTreeKey, motionKey) = (ColumnKey.derived(0), ColumnKey.derived(1))

    /// Every frame of a track needs every block's strip tree, so they stay in memory: about 2 bytes a fix.
    func stripTree(ofBlock position: Int) throws -> BlockStripTree {
        let block = blocks[position]
        if let known = block.pinnedPart.value as? BlockStripTree { return known }
        try setup.cancellation?.check()
        guard let id = block.savedID else { return try deriveAndKeep(ofBlock: position).stripTree }
        let tree: BlockStripTree = try setup.storage.savedPart(Self.stripTreeKey, ofBlock: id)
        guard tree.rowCount == block.count else { throw DamagedIndex() }
        block.pinnedPart.withLock { $0 = tree }
        return tree
    }

    /// Each line's motion spans, in the line's order. For a line that is ordered by time, only those in `period` and a
    /// few on either side.
    package func motionSpans(around period: ClosedRange<Double> = -.infinity ... .infinity) throws -> [[MotionSpan]] {
        func load(_ position: Int) throws -> [MotionSpan] {
            try setup.cache.part(Self.motionKey, in: blocks[position].slot) {
                try setup.cancellation?.check()
                return try blocks[position].savedID.map { try setup.storage.savedPart(Self.motionKey, ofBlock: $0) }
                    ?? deriveAndKeep(ofBlock: position).motion
            }
        }
        let (earliest, latest) = (period.lowerBound.sortKey, period.upperBound.sortKey)
        var (runs, start) = ([Range<Int>](), 0)
        while start < blocks.count {
            let line = start..<(start..<blocks.count).partitionPoint { blocks[$0].group > blocks[start].group }
            start = line.upperBound
            guard blocks[line.lowerBound].group != SortKey.unplaced else { continue }
            guard blocks[line.lowerBound].header.firstKey.order != 0 else {
                runs.append(line)
                continue
            }
            var (low, high) = (
                line.partitionPoint { blocks[$0].header.lastKey.order >= earliest },
                line.partitionPoint { blocks[$0].header.firstKey.order > latest }
            )
            guard low < line.upperBound, high > line.lowerBound else { continue }
            // A gap that reaches into the period needs the good fix at its far end.
            repeat { low = max(line.lowerBound, low - 1) } while try low > line.lowerBound && load(low).isEmpty
            repeat { high = min(line.upperBound, high + 1) } while try high < line.upperBound && load(high - 1).isEmpty
            runs.append(low..<high)
        }
        let positions = Array(runs.joined())
        var parts = try parallelMap(positions, ifMoreThan: 16, load)[...]
        return runs.map { run in
            defer { parts.removeFirst(run.count) }
            var line: [MotionSpan] = []
            line.reserveCapacity(parts.prefix(run.count).reduce(0) { $0 + $1.count })
            for part in parts.prefix(run.count) where !part.isEmpty {
                line.append(joining: part[0])
                line += part.dropFirst()
            }
            return line
        }
    }

    /// The id of the last good fix of each line whose fixes all have times, the latest first.
    package func lastFixes(most limit: Int) throws -> [Int64] {
        var found: [(time: Double, position: Int, row: Int)] = []
        var finishedLine = SortKey.unplaced
        for position in blocks.indices.reversed()
        where ![finishedLine, SortKey.unplaced].contains(blocks[position].group)
            && blocks[position].header.lastKey.order != 0
        {
            let stripTree = try stripTree(ofBlock: position)
            guard let polyline = stripTree.polylines.last else { continue }
            found.append((stripTree.ends[1].time, position, Int(polyline.lastRow)))
            finishedLine = blocks[position].group
        }
        return try found.sorted { $0 > $1 }.prefix(limit).map { try column(.id, of: blocks[$0.position]).ids[$0.row] }
    }

    /// Works out the derived parts of the saved blocks whose ids are above `id`, and hands them over to be saved.
    package func encodeDerivedParts(
        ofBlocksAfter id: Int64, progress: (Double) throws -> Void,
        save: (_ block: Int64, ColumnKey, [UInt8]) throws -> Void
    )
        throws
    {
        let pending = blocks.indices.filter { blocks[$0].savedID ?? 0 > id && blocks[$0].group != SortKey.unplaced }
        for start in stride(from: 0, to: pending.count, by: 64) {
            try progress(Double(start) / Double(pending.count))
            setup.cache.tick()
            let batch = Array(pending[start...].prefix(64))
            let parts = try parallelMap(batch, ifMoreThan: 1) { position in
                let (tree, motion) = try derive(ofBlock: position)
                return [(Self.stripTreeKey, tree.encoded), (Self.motionKey, motion.encoded)]
            }
            for (position, parts) in zip(batch, parts) {
                for (key, bytes) in parts { try save(blocks[position].savedID ?? 0, key, bytes) }
            }
        }
    }

    /// Reads all that is saved for a track besides its blocks, and throws if any of it is damaged.
    package func verifyDerivedParts(and ranges: [RenderedRange]) throws {
        _ = try (trackIndex(), motionSpans())
        for range in ranges {
            setup.cache.tick()
            for tile in range.tiles { _ = try range.rendering(of: tile, in: self) }
        }
    }

    private func derive(ofBlock position: Int) throws -> (stripTree: BlockStripTree, motion: [MotionSpan]) {
        let (run, block) = (try FixRun(ofBlock: position, in: self), blocks[position])
        let tree = try BlockStripTree(of: run, xs: column(.x, of: block).grid, ys: column(.y, of: block).grid)
        return (tree, MinuteSummaries(of: run).motionSpans)
    }

    /// Both parts come from one pass over the fixes, so both are cached whichever was asked for.
    private func deriveAndKeep(ofBlock position: Int) throws -> (stripTree: BlockStripTree, motion: [MotionSpan]) {
        let (block, parts) = (blocks[position], try derive(ofBlock: position))
        block.pinnedPart.withLock { $0 = parts.stripTree }
        _ = setup.cache.part(Self.motionKey, in: block.slot) { parts.motion }
        return parts
    }

    /// Renews each block that is so near a change that its derived parts depend on it.
    package func renewingNeighbours(ofChangesIn patched: [Block]) throws -> [Block] {
        let oldPositionsByBlock = Dictionary(
            uniqueKeysWithValues: blocks.enumerated().map { (ObjectIdentifier($1), $0) })
        let oldPositions = patched.map { oldPositionsByBlock[ObjectIdentifier($0)] }
        func neighbour(of position: Int, in blocks: [Block], step: Int) -> Block? {
            blocks.indices.contains(position + step) && blocks[position + step].group == blocks[position].group
                ? blocks[position + step] : nil
        }
        var result = patched
        for step in [-1, 1] {
            // The blocks between the nearest change on that side and this block, or nil if no change is within its
            // context.
            var between: [Block]?
            for position in step < 0 ? Array(patched.indices) : patched.indices.reversed() {
                guard let oldPosition = oldPositions[position] else { continue }
                let (now, before) = (
                    neighbour(of: position, in: patched, step: step), neighbour(of: oldPosition, in: blocks, step: step)
                )
                if now !== before {
                    between = []
                } else if let now {
                    between?.append(now)
                } else {
                    between = nil
                }
                if let passed = between, try FixRun.contextExtends(past: passed.reversed(), step: step, in: self) {
                    result[position] = patched[position].renewed()
                } else {
                    between = nil
                }
            }
        }
        return result
    }
}
