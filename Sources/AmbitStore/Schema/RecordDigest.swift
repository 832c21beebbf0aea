import AmbitSupport

/// Short hashes of where a record is and what it is called, by which it is recognised when its id has changed.
///
/// A trigger must compute them when any client deletes a row, so each is implemented twice: in Swift and in plain SQL.
/// They are part of the file format.
struct RecordDigest: Equatable {
    var position: Int64?
    /// The hash of its name, or else of its time.
    var label: Int64?

    private static let modulus: Int64 = 2_147_483_647
    /// Which characters of a label count, as `substr` numbers them.
    private static let labelPlaces = Array(1...12) + Array(-12 ... -1)
    /// The hexadecimal digits of a shape's last two vertices.
    private static let shapePlaces = Array(1...64)

    init(position: Int64?, label: Int64?) { (self.position, self.label) = (position, label) }

    /// Takes values as they are stored. `first` and `second` are a latitude and a longitude, or `first` is a geometry.
    init(first: FieldValue, second: FieldValue, label: FieldValue) {
        if case .data(let shape) = first {
            let digits = Array("0123456789ABCDEF".unicodeScalars)
            let text = shape.suffix(32).flatMap { [digits[Int($0 >> 4)], digits[Int($0 & 15)]] }
            position = (Self.digest(of: text, at: Self.shapePlaces) + Int64(shape.count)) % Self.modulus
        } else if let north = first.double, let east = second.double, abs(north) <= 90, abs(east) <= 180 {
            position = (Int64(north * 1e6) * 360_000_007 + Int64(east * 1e6)) % Self.modulus
        }
        if let text = label.string {
            self.label = Self.digest(of: Array(text.unicodeScalars), at: Self.labelPlaces) % Self.modulus
        } else if let number = label.double, abs(number) < 9e15 {
            self.label = Int64(number * 1000) % Self.modulus
        }
    }

    /// The columns that give a layer's records their labels. The first that has a value does.
    static func labelColumns(of schema: LayerSchema) -> [String] {
        ((schema.kind == .track ? [] : schema.columns(playing: .name)) + schema.columns(playing: .time)).map(\.name)
    }

    /// SQL for a position's digest and a label's, from the columns `a` and `b` (the position) and `c` (the label).
    static func sql(for kind: Layer.Kind) -> String { kind == .shapes ? shapeSQL : pointSQL }

    private static let (shapeSQL, pointSQL) = (makeSQL(for: .shapes), makeSQL(for: .places))

    private static func makeSQL(for kind: Layer.Kind) -> String {
        let position =
            kind == .shapes
            ? "\(sql(of: "hex(substr(a, -32))", at: shapePlaces)) + length(a)"
            : "CAST(a * 1e6 AS INTEGER) * 360000007 + CAST(b * 1e6 AS INTEGER)"
        let label =
            "CASE typeof(c) WHEN 'text' THEN \(sql(of: "c", at: labelPlaces)) ELSE CAST(c * 1000 AS INTEGER) END"
        return "(\(position)) % \(modulus), (\(label)) % \(modulus)"
    }

    private static func weight(_ place: Int) -> Int64 { Int64(scrambled(UInt64(place + 100)) >> 34) }

    private static func digest(of text: [Unicode.Scalar], at places: [Int]) -> Int64 {
        places.reduce(Int64(text.count)) { sum, place in
            let index = place > 0 ? place - 1 : text.count + place
            return text.indices.contains(index) ? sum + Int64(text[index].value) * weight(place) : sum
        }
    }

    private static func sql(of text: String, at places: [Int]) -> String {
        (["length(\(text))"] + places.map { "ifnull(unicode(substr(\(text), \($0), 1)), 0) * \(weight($0))" })
            .joined(separator: " + ")
    }
}

/// Remembers which of a layer's records were erased. A key may be a name or hold a time, so only its hash is kept.
struct ErasedKeys {
    let layer: Int
    let connection: Connection

    var isEmpty: Bool {
        get throws { try !connection.exists("SELECT 1 FROM ambit_erasures WHERE layer = ?", FieldValue(layer)) }
    }

    func contains(_ key: FieldValue) throws -> Bool {
        try connection.exists(
            "SELECT 1 FROM ambit_erasures WHERE layer = ? AND digest = ?", FieldValue(layer), Self.digest(of: key))
    }

    /// Records an erased key. Call it after deleting the row, since it also removes the plain key and id that the
    /// delete trigger has stored.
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

    /// The key which records that an edited row's original imported values have been erased.
    static func key(ofImportedValuesOf row: Int64) -> FieldValue { .text("imported \(row)") }

    /// The sum of two hashes, since either alone could be inverted.
    static func digest(of key: FieldValue) -> FieldValue {
        let text = key.asStored.asText
        return .integer(Int64(bitPattern: StableHash(text).value &+ StableHash("erased " + text).value))
    }
}
