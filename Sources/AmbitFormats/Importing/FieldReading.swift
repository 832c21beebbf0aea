import AmbitStore

/// How the text of one field becomes its value. Text that does not fit is kept as it was written.
enum FieldReading: Equatable {
    case text
    case number(NumberSpelling)
    /// Numbers that may have a currency sign, a unit, leading zeros or any number of digits.
    case amount(NumberSpelling)
    case boolean
    case time(DateSpelling)
    case epoch(largest: Double)
    /// Days since the last day but one of 1899, as spreadsheets count them.
    case serialDays
    /// Digits alone, as in 20240309 or 20240309140500.
    case packedDate

    /// How an export's field of this type is read.
    init(_ type: FieldType) {
        switch type {
        case .text: self = .text
        case .number: self = .amount(.decimalPoint)
        case .boolean: self = .boolean
        case .time: self = .time(DateSpelling())
        }
    }

    var type: FieldType {
        switch self {
        case .text: .text
        case .number, .amount: .number
        case .boolean: .boolean
        case .time, .epoch, .serialDays, .packedDate: .time
        }
    }

    func timestamp(_ text: ArraySlice<UInt8>) -> Timestamp? {
        switch self {
        case .time(let dates):
            Timestamp(iso: text) ?? Timestamp(spelled: text, order: dates.order, latestYear: dates.latestYear)
        case .epoch(let largest):
            NumberSpelling.decimalPoint.number(text).flatMap { Timestamp(epoch: $0, largest: largest) }
        case .serialDays:
            NumberSpelling.decimalPoint.number(text).map { days in
                var time = Timestamp(seconds: ((days - 25_569) * 86_400).rounded())
                time.isZoneless = true
                return time
            }
        case .packedDate: Timestamp(packed: text)
        default: nil
        }
    }

    func value(_ written: ArraySlice<UInt8>) -> FieldValue {
        let text = written.trimmed
        guard !text.isEmpty else { return .null }
        switch self {
        case .text: return .text(String(utf8: written))
        case .number(let spelling):
            if let number = spelling.number(text), let value = spelling.exactValue(number, of: text) { return value }
        case .amount(let spelling):
            let digits = spelling.lenientNumber(text) == nil ? Amount(text)?.number ?? text : text
            if let number = spelling.lenientNumber(digits), let value = spelling.exactValue(number, of: digits) {
                return value
            }
        case .boolean: if let truth = truthValue(text) { return .boolean(truth) }
        case .time(let dates) where dates.zone != nil:
            if let time = timestamp(text) { return .text(time.placed(in: dates.zone).iso) }
        case .time, .epoch, .serialDays, .packedDate:
            // SQLite's date functions must be able to read what is stored.
            let isStandard = text[text.startIndex].isDigit && text.dropFirst(13).first != UInt8(ascii: ".")
            if !isStandard || Timestamp(iso: text) == nil, let time = timestamp(text) { return .text(time.iso) }
        }
        return .text(String(utf8: text))
    }
}
