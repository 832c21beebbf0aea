import AmbitStore

/// How the text of one field becomes its value. Text that does not fit is kept as it was written.
enum FieldReading: Equatable {
    case text
    case number(NumberSpelling)
    case boolean
    case time(DateOrder)
    case epoch(largest: Double)
    /// Days since the last day but one of 1899, as spreadsheets count them.
    case serialDays
    /// Digits alone, as in 20240309 or 20240309140500.
    case packedDate

    var type: FieldType {
        switch self {
        case .text: .text
        case .number: .number
        case .boolean: .boolean
        case .time, .epoch, .serialDays, .packedDate: .time
        }
    }

    func timestamp(_ text: ArraySlice<UInt8>) -> Timestamp? {
        switch self {
        case .time(let order): Timestamp(iso: text) ?? Timestamp(spelled: text, order: order)
        case .epoch(let largest):
            NumberSpelling.decimalPoint.number(text).flatMap { Timestamp(epoch: $0, largest: largest) }
        case .serialDays:
            NumberSpelling.decimalPoint.number(text).map { Timestamp(seconds: (($0 - 25_569) * 86_400).rounded()) }
        case .packedDate: Timestamp(packed: text)
        default: nil
        }
    }

    func value(_ written: ArraySlice<UInt8>) -> FieldValue {
        let text = written.trimmed
        guard !text.isEmpty else { return .null }
        switch self {
        case .text: return .text(String(guessingEncodingOf: written))
        case .number(let spelling): if let number = spelling.number(text) { return FieldValue(numeric: number) }
        case .boolean: if let truth = truthValue(text) { return .boolean(truth) }
        case .time, .epoch, .serialDays, .packedDate:
            if Timestamp(iso: text) == nil, let time = timestamp(text) { return .text(time.iso) }
        }
        return .text(String(guessingEncodingOf: text))
    }
}
