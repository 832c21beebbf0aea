extension Selection {
    /// Calls `body` with each selected record's id and its value of a field, which is missing if there is no `key`.
    package func forEachValue(of key: ColumnKey?, _ body: (_ id: Int64, Rank.Value) -> Void) throws {
        let field = try key.map { try FieldReader($0, of: index) }
        try forEachBlock { position in
            let rows = try rows(ofBlock: position)
            guard !rows.isEmpty else { return }
            let (ids, values) = try (
                index.column(.id, of: index.blocks[position]).ids, field?.values(ofBlock: position)
            )
            rows.forEachRow { body(ids[$0], values?[$0] ?? .missing) }
        }
    }

    /// Calls `body` with each selected record's id, in the index's order, which for fixes is that of their lines.
    ///
    /// `follows` says whether the record comes straight after the last one, on the same line.
    package func forEachID(_ body: (_ id: Int64, _ follows: Bool) throws -> Void) throws {
        var next: (block: Int, row: Int, group: UInt64)?
        try forEachBlock { position in
            let block = index.blocks[position]
            let ids = try index.column(.id, of: block, keeping: false).ids
            try rows(ofBlock: position).forEachRow { row in
                try body(ids[row], next.map { $0 == (position, row, block.group) } ?? false)
                next = row + 1 == ids.count ? (position + 1, 0, block.group) : (position, row + 1, block.group)
            }
        }
    }
}
