import AmbitSupport

/// Short hashes of where a record is and what it is called, by which it is recognised when its id has changed.
///
/// A trigger must note them when any client deletes a row, so each is written twice: in Swift, and in plain SQL.
/// They are part of the file format.
struct RecordDigest: Equatable {
    var position: Int64?
    /// Of its name, or else of its time.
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
    static func sql(for kind: Layer.Kind) -> String {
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
