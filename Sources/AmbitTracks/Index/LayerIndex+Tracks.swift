import AmbitIndex
import AmbitSupport

// A block of fixes has three derived parts: its strip tree, its motion spans and its path. They also depend on the
// fixes next to the block, so when those change the block is "renewed": replaced by one with the same rows and no
// derived parts.
extension LayerIndex {
    private typealias DerivedParts = (stripTree: BlockStripTree, motion: [MotionSpan], path: [PathVertex])

    private static let (stripTreeKey, motionKey, pathKey) = (
        ColumnKey.derived(0), ColumnKey.derived(1), ColumnKey.derived(2)
    )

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

    /// The blocks of each line.
    package var lines: [Range<Int>] {
        var lines: [Range<Int>] = []
        while case let start = lines.last?.upperBound ?? 0, start < blocks.count {
            lines.append(start..<(start..<blocks.count).partitionPoint { blocks[$0].group > blocks[start].group })
        }
        return lines.filter { blocks[$0.lowerBound].group != SortKey.unplaced }
    }

    /// Each line's motion spans, in the line's order. For a line that is ordered by time, only those in `period` and a
    /// few on either side.
    package func motionSpans(
        of lines: [Range<Int>]? = nil, around period: ClosedRange<Double> = -.infinity ... .infinity
    ) throws -> [[MotionSpan]] {
        try parts(of: lines ?? self.lines, around: period, motion).map { parts in
            var line: [MotionSpan] = []
            line.reserveCapacity(parts.reduce(0) { $0 + $1.count })
            for part in parts where !part.isEmpty {
                line.append(joining: part[0])
                line += part.dropFirst()
            }
            return line
        }
    }

    /// Like ``motionSpans(of:around:)``, for the ways that the lines took.
    package func paths(of lines: [Range<Int>], around period: ClosedRange<Double>) throws -> [[PathVertex]] {
        try parts(of: lines, around: period) { try part(Self.pathKey, ofBlock: $0, \.path) }.map { parts in
            parts.reduce(into: []) { $0 += $1 }
        }
    }

    private func motion(ofBlock position: Int) throws -> [MotionSpan] {
        try part(Self.motionKey, ofBlock: position, \.motion)
    }

    private func part<Part: SavedPart>(_ key: ColumnKey, ofBlock position: Int, _ pick: (DerivedParts) -> Part) throws
        -> Part
    {
        try setup.cache.part(key, in: blocks[position].slot) {
            try setup.cancellation?.check()
            return try blocks[position].savedID.map { try setup.storage.savedPart(key, ofBlock: $0) }
                ?? pick(deriveAndKeep(ofBlock: position))
        }
    }

    /// For each line, a part of each of its blocks that a period needs.
    private func parts<Part>(of lines: [Range<Int>], around period: ClosedRange<Double>, _ load: (Int) throws -> Part)
        throws -> [ArraySlice<Part>]
    {
        let (earliest, latest) = (period.lowerBound.sortKey, period.upperBound.sortKey)
        let runs = try lines.map { line -> Range<Int> in
            guard blocks[line.lowerBound].header.firstKey.order != 0 else { return line }
            var (low, high) = (
                line.partitionPoint { blocks[$0].header.lastKey.order >= earliest },
                line.partitionPoint { blocks[$0].header.firstKey.order > latest }
            )
            guard low < line.upperBound, high > line.lowerBound else { return 0..<0 }
            // A gap that reaches into the period needs the good fix at its far end.
            repeat {
                low = max(line.lowerBound, low - 1)
            } while try low > line.lowerBound && motion(ofBlock: low).isEmpty
            repeat {
                high = min(line.upperBound, high + 1)
            } while try high < line.upperBound && motion(ofBlock: high - 1).isEmpty
            return low..<high
        }
        var parts = try parallelMap(Array(runs.joined()), ifMoreThan: 64, load)[...]
        return runs.map { run in
            defer { parts.removeFirst(run.count) }
            return parts.prefix(run.count)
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
                let (tree, motion, path) = try derive(ofBlock: position)
                return [
                    (Self.stripTreeKey, tree.encoded), (Self.motionKey, motion.encoded), (Self.pathKey, path.encoded),
                ]
            }
            for (position, parts) in zip(batch, parts) {
                for (key, bytes) in parts { try save(blocks[position].savedID ?? 0, key, bytes) }
            }
        }
    }

    /// Reads all that is saved for a track besides its blocks, and throws if any of it is damaged.
    package func verifyDerivedParts(and ranges: [RenderedRange]) throws {
        _ = try (trackIndex(), motionSpans(), paths(of: lines, around: -.infinity ... .infinity))
        for range in ranges {
            setup.cache.tick()
            for tile in range.tiles { _ = try range.rendering(of: tile, in: self) }
        }
    }

    private func derive(ofBlock position: Int) throws -> DerivedParts {
        let (run, block) = (try FixRun(ofBlock: position, in: self), blocks[position])
        let tree = try BlockStripTree(of: run, xs: column(.x, of: block).grid, ys: column(.y, of: block).grid)
        let minutes = MinuteSummaries(of: run)
        return (tree, minutes.motionSpans, minutes.path)
    }

    /// The parts come from one pass over the fixes, so all are cached whichever was asked for.
    private func deriveAndKeep(ofBlock position: Int) throws -> DerivedParts {
        let (block, parts) = (blocks[position], try derive(ofBlock: position))
        block.pinnedPart.withLock { $0 = parts.stripTree }
        _ = setup.cache.part(Self.motionKey, in: block.slot) { parts.motion }
        _ = setup.cache.part(Self.pathKey, in: block.slot) { parts.path }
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
