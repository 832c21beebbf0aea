import AmbitSupport

/// Remembers which of a layer's records were erased. A key may be a name or hold a time, so only its hash is kept.
struct ErasedKeys {
    let layer: Int
    let connection: Connection

    var isEmpty: Bool {
        get throws { try connection.integer("SELECT 1 FROM ambit_erasures WHERE layer = ?", FieldValue(layer)) == nil }
    }

    func contains(_ key: FieldValue) throws -> Bool {
        try connection.integer(
            "SELECT 1 FROM ambit_erasures WHERE layer = ? AND digest = ?", FieldValue(layer), Self.digest(of: key))
            != nil
    }

    /// Call it once the row has been deleted, since it also clears what the triggers then note of the key and the id.
    func insert(_ key: FieldValue) throws {
        let (layer, digest) = (FieldValue(layer), Self.digest(of: key))
        try connection.run("INSERT OR IGNORE INTO ambit_erasures VALUES (?, ?)", layer, digest)
        try connection.run("DELETE FROM ambit_deletions WHERE layer = ? AND key = ?", layer, key)
        try connection.run(
            "UPDATE OR REPLACE ambit_deletion_digests SET key = ?, id = NULL WHERE layer = ? AND key = ?", digest,
            layer, key)
    }

    /// A second key for a record with a position and a name, which stays the same while its source changes other values.
    static func key(of digest: RecordDigest) -> FieldValue? {
        digest.position.flatMap { position in digest.label.map { .text("place \(position) \($0)") } }
    }

    /// Stands for what a source said of a record before someone edited it.
    static func key(ofImportedValuesOf row: Int64) -> FieldValue { .text("imported \(row)") }

    /// The sum of two hashes, since either alone could be run backwards.
    static func digest(of key: FieldValue) -> FieldValue {
        let text = key.asStored.spelled
        return .integer(Int64(bitPattern: StableHash(text).value &+ StableHash("erased " + text).value))
    }
}
