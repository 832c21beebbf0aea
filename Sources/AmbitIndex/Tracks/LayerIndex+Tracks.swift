import AmbitGeometry

// A block of fixes has two derived parts, its trace and its stretches. They depend on the fixes next to the block too,
// so a block is renewed whenever those change.
extension LayerIndex {
    func trace(ofBlock position: Int) throws -> Trace { try blocks[position].trace ?? loadTrace(ofBlock: position) }

    func loadTrace(ofBlock position: Int) throws -> Trace {
        guard case .trace(let trace) = try derived(.trace, ofBlock: position), trace.rowCount == blocks[position].count
        else { throw DamagedIndex() }
        return trace
    }

    /// Each line's stretches, in the order of the line. Of a line that runs in the order of time, it gives those in
    /// `period` and a few on either side.
    package func stretches(around period: ClosedRange<Double> = -.infinity ... .infinity) throws -> [[Stretch]] {
        func load(_ position: Int) throws -> [Stretch] {
            guard case .stretches(let stretches) = try derived(.stretches, ofBlock: position) else {
                throw DamagedIndex()
            }
            return stretches
        }
        let (earliest, latest) = (SortKey.order(of: period.lowerBound), SortKey.order(of: period.upperBound))
        var (runs, start) = ([Range<Int>](), 0)
        while start < blocks.count {
            let line = start..<(start..<blocks.count).partitionPoint { blocks[$0].group > blocks[start].group }
            start = line.upperBound
            guard blocks[line.lowerBound].group != SortKey.unplaced else { continue }
            guard blocks[line.lowerBound].outline.firstKey.order != 0 else {
                runs.append(line)
                continue
            }
            var (low, high) = (
                line.partitionPoint { blocks[$0].outline.lastKey.order >= earliest },
                line.partitionPoint { blocks[$0].outline.firstKey.order > latest }
            )
            guard low < line.upperBound, high > line.lowerBound else { continue }
            // A gap that reaches into the period needs the good fix at its far end.
            repeat { low = max(line.lowerBound, low - 1) } while try low > line.lowerBound && load(low).isEmpty
            repeat { high = min(line.upperBound, high + 1) } while try high < line.upperBound && load(high - 1).isEmpty
            runs.append(low..<high)
        }
        let positions = Array(runs.joined())
        let slices = try inSlices(of: positions.count, inParallel: positions.count > 16) { try positions[$0].map(load) }
        var parts = ArraySlice(slices.joined())
        return runs.map { run in
            defer { parts.removeFirst(run.count) }
            var line: [Stretch] = []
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
        var done = SortKey.unplaced
        for position in blocks.indices.reversed()
        where ![done, SortKey.unplaced].contains(blocks[position].group) && blocks[position].outline.lastKey.order != 0
        {
            let trace = try trace(ofBlock: position)
            guard let stroke = trace.strokes.last else { continue }
            found.append((trace.ends[1].time, position, Int(stroke.lastRow)))
            done = blocks[position].group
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
        let due = blocks.indices.filter { blocks[$0].savedID ?? 0 > id && blocks[$0].group != SortKey.unplaced }
        for start in stride(from: 0, to: due.count, by: 64) {
            try progress(Double(start) / Double(due.count))
            setup.cache.tick()
            let slab = Array(due[start...].prefix(64))
            let parts = try inSlices(of: slab.count, inParallel: true) {
                try slab[$0].map { try derive(ofBlock: $0).mapValues { $0.encoded() } }
            }
            for (position, parts) in zip(slab, parts.joined()) {
                for key in parts.keys.sorted() { try save(blocks[position].savedID ?? 0, key, parts[key] ?? []) }
            }
        }
    }

    private func derived(_ key: ColumnKey, ofBlock position: Int) throws -> Column? {
        let block = blocks[position]
        if let known = setup.cache.column(key, on: block.shelf) { return known }
        let parts =
            try block.savedID.map { try [key: setup.storage.savedColumn(key, ofBlock: $0)] }
            ?? derive(ofBlock: position)
        for (key, part) in parts where key != .trace || block.savedID == nil {
            setup.cache.keep(part, as: key, on: block.shelf)
        }
        return parts[key]
    }

    private func derive(ofBlock position: Int) throws -> [ColumnKey: Column] {
        let (run, block) = (try FixRun(ofBlock: position, in: self), blocks[position])
        let trace = try Trace(of: run, xs: column(.x, of: block).grid, ys: column(.y, of: block).grid)
        return [.trace: .trace(trace), .stretches: .stretches(Minutes(of: run).stretches)]
    }

    /// Gives a fresh start to each block that is near enough to a change for its derived parts to have seen it.
    func renewingNeighbours(ofChangesIn patched: [Block]) throws -> [Block] {
        let oldPlaces = Dictionary(uniqueKeysWithValues: blocks.enumerated().map { (ObjectIdentifier($1), $0) })
        let places = patched.map { oldPlaces[ObjectIdentifier($0)] }
        func neighbour(of position: Int, in blocks: [Block], step: Int) -> Block? {
            blocks.indices.contains(position + step) && blocks[position + step].group == blocks[position].group
                ? blocks[position + step] : nil
        }
        var result = patched
        for step in [-1, 1] {
            // The blocks from the nearest change on that side up to this one, or nil if no change is in sight.
            var between: [Block]?
            for position in step < 0 ? Array(patched.indices) : patched.indices.reversed() {
                guard let place = places[position] else { continue }
                let (now, before) = (
                    neighbour(of: position, in: patched, step: step), neighbour(of: place, in: blocks, step: step)
                )
                if now !== before {
                    between = []
                } else if let now {
                    between?.append(now)
                } else {
                    between = nil
                }
                if let passed = between, try FixRun.looksBeyond(passed.reversed(), step: step, in: self) {
                    result[position] = patched[position].renewed()
                } else {
                    between = nil
                }
            }
        }
        return result
    }
}

extension Block {
    fileprivate func renewed() -> Block {
        let copy = Block(origin: savedID == nil ? origin : .renewed(base: self), outline: outline)
        (copy.summaries, copy.bins) = (summaries, bins)
        return copy
    }
}
