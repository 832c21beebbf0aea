import AmbitIndex

extension LayerSchema {
    /// Whether a field may have digits that a `Double` loses, besides those of an integer above 2⁵³.
    func storesRemainders(of key: ColumnKey) -> Bool { exactSQL(of: key) != nil }

    /// The SQL of a field's exact values, if it has a column of them.
    func exactSQL(of key: ColumnKey) -> String? {
        let position = key.rawValue - ColumnKey.field(0).rawValue
        let sources =
            key == .time ? columns(playing: .time) : columns.indices.contains(position) ? [columns[position]] : []
        let names = sources.compactMap(exactColumn).map(\.sqlName)
        return names.count > 1 ? "coalesce(\(names.joined(separator: ", ")))" : names.first
    }
}

extension FieldValue {
    /// The value with all its digits, if it is a number.
    var exactNumber: ExactNumber? {
        switch self {
        case .integer(let integer): ExactNumber(integer)
        case .number(let number): ExactNumber(rounded: number)
        default: nil
        }
    }
}
