import AmbitStore
import AmbitSupport

/// Names each recording of a file by how it starts, so that one which has grown since the last import carries on.
struct RecordingKeys {
    private var occurrences: [UInt64: UInt64] = [:]

    mutating func recording(named name: String?, startingWith first: SourceRecord) -> Recording {
        var hash = StableHash()
        hash.add(first.position.coordinate?.latitude ?? 0)
        hash.add(first.position.coordinate?.longitude ?? 0)
        hash.add(first.cells.lazy.compactMap { Timestamp(iso: first[$0]) }.first?.seconds ?? 0)
        occurrences[hash.value, default: 0] += 1
        hash.add(occurrences[hash.value] ?? 0)
        return Recording(key: hash.value, name: name)
    }
}
