import AmbitStore

/// Parses the text of one field into its value. Text that does not parse is kept as it was written.
enum FieldParser: Equatable {
    case text
    case number(NumberFormat)
    /// Numbers that may have a currency sign, a unit, leading zeros or any number of digits.
    case amount(NumberFormat)
    case boolean
    case time(DateFormat)
    case epoch(largest: Double)
    /// Days since 30 December 1899, as spreadsheets count them.
    case serialDays
    /// Digits alone, as in 20240309 or 20240309140500.
    case packedDate

    /// How an export's field of this type is read.
    init(_ type: FieldType) {
        switch type {
        case .text: self = .text
        case .number: self = .amount(.decimalPoint)
        case .boolean: self = .boolean
        case .time: self = .time(DateFormat())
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
            Timestamp(iso: text) ?? Timestamp(parsing: text, order: dates.order, latestYear: dates.latestYear)
        case .epoch(let largest):
            NumberFormat.decimalPoint.number(text).flatMap { Timestamp(epoch: $0, largest: largest) }
        case .serialDays:
            NumberFormat.decimalPoint.number(text).map { days in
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
        case .number(let numberFormat):
            if let number = numberFormat.number(text), let value = numberFormat.exactValue(number, of: text) {
                return value
            }
        case .amount(let numberFormat):
            let digits = numberFormat.lenientNumber(text) == nil ? Amount(text)?.number ?? text : text
            if let number = numberFormat.lenientNumber(digits), let value = numberFormat.exactValue(number, of: digits)
            {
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
