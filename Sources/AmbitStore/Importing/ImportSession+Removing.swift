extension ImportSession {
    /// What became of the records that their sources no longer have.
    package struct Removals {
        package var removed = 0
        /// How many stay because they were edited here.
        package var edited = 0
        /// How many stay because they are history, by their source's location.
        package var history: [String: Int] = [:]
    }

    /// Removes the records of `sources` that no source has brought in this session, unless they were edited here or are
    /// history. `isHistory` says whether all of a source's are, given that it has brought nothing for their layer.
    package func removeUnseenRecords(of sources: [RecordedSource], isHistory: (RecordedSource) -> Bool) throws
        -> Removals
    {
        var removals = Removals()
        for (layer, sources) in Dictionary(grouping: sources, by: \.layerID) {
            guard let schema = try Catalogue(reading: connection, only: sources[0].layer).layer(id: layer),
                schema.position(ofColumn: "ambit_source") != nil
            else { continue }
            try suspend(schema)
            let (seen, isTrack) = (try seenRows(in: schema), schema.kind == .track)
            let owners = Dictionary(sources.map { ($0.id, $0) }) { first, _ in first }
            var (gone, history): ([Int64], [Int64]) = ([], [])
            try connection.statement("SELECT _rowid_, ambit_source, \(schema.sql(.time)) FROM \(schema.table)")
                .forEach([]) { row in
                    guard !seen.contains(row.integer(0)), let source = owners[row.integer(1)] else { return }
                    let stays =
                        coverage[source.id]?.hasMovedOn(from: row.seconds(2))
                        ?? (isTrack || isHistory(source))
                    guard stays else { return gone.append(row.integer(0)) }
                    history.append(row.integer(0))
                    removals.history[source.note.location, default: 0] += 1
                }
            try schema.release(history, connection)
            let removed = try revision.remove(gone, from: schema)
            (removals.removed, removals.edited) = (removals.removed + removed, removals.edited + gone.count - removed)
        }
        return removals
    }
}

extension LayerSchema {
    /// Takes rows from their source, so that nothing that it says later can remove them.
    func release(_ rows: [Int64], _ connection: Connection) throws {
        let release = try connection.statement("UPDATE \(table) SET ambit_source = ? WHERE _rowid_ = ?")
        for row in rows { try release.run([.integer(RecordedSource.none), .integer(row)]) }
    }
}
