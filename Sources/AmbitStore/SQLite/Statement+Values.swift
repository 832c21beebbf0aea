// A column read as what it should hold. Any writer may have put anything there.
extension Statement {
    /// The latitude in `column` and the longitude after it, if together they are a position.
    func coordinate(_ column: Int) -> Coordinate? {
        let coordinate = Coordinate(latitude: number(column), longitude: number(column + 1))
        return coordinate.isValid ? coordinate : nil
    }

    /// A time, whether it is held as seconds since 1970 or as ISO 8601.
    func seconds(_ column: Int) -> Double? {
        let number = number(column)
        guard number.isNaN else { return Timestamp.range.contains(number) ? number : nil }
        return text(column).flatMap {
            Timestamp(iso: $0)?.seconds ?? Double($0).flatMap { Timestamp.range.contains($0) ? $0 : nil }
        }
    }

    func geometry(_ column: Int) -> Geometry? { Geometry(wellKnownBinary: withBytes(column) { Array($0) }) }

    /// The column as its field's type. A value that is not of that type comes back as it is stored.
    func value(_ column: Int, as type: FieldType) -> FieldValue {
        switch (type, value(column)) {
        case (.boolean, .integer(let number)) where number == 0 || number == 1: .boolean(number == 1)
        case (.time, let stored): seconds(column).map { .time(Timestamp(seconds: $0).date) } ?? stored
        case (_, let stored): stored
        }
    }
}
