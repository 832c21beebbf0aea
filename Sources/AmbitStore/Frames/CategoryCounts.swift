import AmbitIndex

extension QueryScope {
    /// How many of the selected records have each value of a field: the 1,000 commonest, and ties in sorted order.
    func counts(of name: String) throws -> [CategoryCount] {
        var counts: [FieldValue: Int] = [:]
        for part in parts {
            guard let field = part.schema.field(named: name) else { continue }
            for (value, count) in try part.selection.counts(of: field.key) {
                counts[FieldValue(value, as: field.type), default: 0] += count
            }
        }
        return counts.least(1000) { $0.value != $1.value ? $0.value > $1.value : $0.key.isListed(before: $1.key) }
            .map { CategoryCount(value: $0.key, count: $0.value) }
    }
}

extension FieldValue {
    init(_ indexed: Rank.Value, as type: FieldType) {
        guard let number = indexed.exactNumber else {
            if case .text(let text) = indexed {
                self = text == RowDecoder.blobText ? .data(.init()) : .text(text)
            } else {
                self = .null
            }
            return
        }
        switch type {
        case .boolean: self = .boolean(number.rounded != 0)
        case .time: self = .time(Timestamp(seconds: number.rounded).date)
        case .number, .text: self = number.integer.map { .integer($0) } ?? .number(number.rounded)
        }
    }

    fileprivate func isListed(before other: FieldValue) -> Bool {
        if let one = string, let other = other.string { return TextOrder.precedes(one, other) }
        if let one = exactNumber, let other = other.exactNumber { return one < other }
        if let one = date, let other = other.date { return one < other }
        // Layers may give one field different types.
        return (type?.rawValue ?? "", spelled) < (other.type?.rawValue ?? "", other.spelled)
    }
}
