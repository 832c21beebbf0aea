import AmbitStore
import AmbitSupport
import Foundation

/// Statistics over all the values of one field, from which its type is inferred once every value has been seen.
struct FieldStatistics {
    let name: String
    let hint: FieldNames.Hint
    let words: NameWords
    private let isNamedTime: Bool
    /// Whether the user has said how the file writes its dates.
    private let expectsDates: Bool

    /// Whether any record names the field, if only to leave it empty.
    var isPresent = false
    private(set) var filled = 0
    private var markers = 0
    private var booleans = 0
    /// How many values read as numbers with a decimal point, and with a decimal comma.
    private var numbers = (point: 0, comma: 0)
    private var hasComma = false
    /// Whether a number has a fraction or an exponent.
    private var hasFraction = false
    /// Whether a value such as 12E3 shows the field to hold codes.
    private var hasCode = false
    /// The currency sign or unit that its numbers have.
    private(set) var unit: String?
    /// The first value, as long as the values count up by 1. Otherwise nil.
    private var countsFrom: Double?
    /// Whether a date has a time of day other than midnight.
    private(set) var hasClock = false
    /// Whether some value is other than a JSON string, which is text even if it spells a number.
    private var mayBeTyped = false
    private var largest = 0.0
    private var smallest = Double.infinity
    /// How many values read as times with the day first, and with the month first.
    private var times = (dayFirst: 0, monthFirst: 0)
    private var clocks = 0
    /// Once many values have failed as numbers or times, trying more would only cost time.
    private var failures = (number: 0, time: 0)
    /// The first date that reads either way, and the first value that is not a number.
    private(set) var ambiguousDate: (text: String, place: String)?
    private var firstNonNumber: (text: String, place: String)?
    /// For a field named like an id, a hash of each value.
    private var hashes: [UInt64]?

    init(name: String, hint: FieldNames.Hint, expectsDates: Bool = false) {
        self.expectsDates = expectsDates
        (self.name, self.hint, words) = (name, hint, NameWords(name))
        isNamedTime = words.timeRank != nil || hint.isTime
        if idRank != nil { hashes = [] }
    }

    /// How strongly it is said to be the source's own id: 0 is the strongest, and nil not at all.
    var idRank: Int? { hint.idRank ?? words.idRank.map { $0 + 2 } }

    private var meaningful: Int { filled - markers }

    mutating func add(_ cell: SourceRecord.Cell, of record: SourceRecord) {
        isPresent = true
        let text = record[cell].trimmed
        guard !text.isEmpty else { return }
        filled += 1
        mayBeTyped = mayBeTyped || cell.kind != .string
        if hashes != nil { recordIDHash(text) }
        if failures.number < 100 || failures.number < filled / 10 {
            if addNumber(text, isTyped: cell.kind == .number) { return }
            if failures.number == 0 || unit != nil, cell.kind != .number, addAmount(text) { return }
        }
        if failures.time == 0 || isNamedTime && failures.time < max(1000, filled / 2), addTime(text, of: record) {
            failures.number += 1
            return
        }
        // Once a field is plainly text, markers and booleans are only more text.
        let isUndecided = failures.number - booleans < 100 || isNamedTime
        if isUndecided, isMissingMarker(text) {
            markers += 1
            return
        }
        if isUndecided, truthValue(text) != nil { booleans += 1 }
        failures = (failures.number + 1, failures.time + 1)
        if firstNonNumber == nil { firstNonNumber = (String(utf8: text.prefix(400)), record.place) }
    }

    /// The number format, if only one of the two fits all the values.
    var provenNumberFormat: NumberFormat? {
        let (point, comma) = (numbers.point == meaningful, numbers.comma == meaningful)
        return point == comma ? nil : point ? .decimalPoint : .decimalComma
    }

    /// Whether its numbers hold commas that could be decimal marks or thousands separators.
    var hasDoubtfulCommas: Bool { hasComma && numbers == (meaningful, meaningful) }

    /// Whether it holds times of day without dates.
    var holdsClocks: Bool { clocks > 0 && clocks * 2 > meaningful }

    /// Whether it only numbers the rows: 1, 2, 3 or 0, 1, 2, under a name that says so or under none.
    func numbersRows(among recordCount: Int) -> Bool {
        let names: Set = ["", "no", "nr", "num", "number", "row", "rowid", "rownum", "index", "idx", "seq", "unnamed0"]
        return (countsFrom == 0 || countsFrom == 1) && numbers.point == recordCount
            && (idRank != nil || names.contains(words.joined) || name == FieldNames.placeholder(forColumn: 0))
    }

    /// Whether its dates read equally well with the day or the month first, and differently.
    var hasAmbiguousDates: Bool { ambiguousDate != nil && times.dayFirst == times.monthFirst && holdsDates }

    /// Whether it could be the records' time.
    var holdsTimes: Bool { holdsDates || holdsEpochs || holdsSerialDays || holdsPackedDates }

    /// Whether it holds dates as a spreadsheet counts them, in days, from about 1927 to 2119.
    var holdsSerialDays: Bool {
        (words.words.contains("date") || hint.isTime) && isAllNumbers && smallest >= 10_000
            && largest < 80_000
    }

    /// For a field that is mostly numbers, the first value that makes it text.
    var firstStrayText: (text: String, place: String)? {
        let count = max(numbers.point, numbers.comma)
        return mayBeTyped && count < meaningful && count * 2 > meaningful
            && firstNonNumber?.text.allSatisfy(\.isNumber) == false ? firstNonNumber : nil
    }

    /// Whether each of `recordCount` records has a distinct value. It frees the hashes, so call it only once.
    mutating func isDistinct(among recordCount: Int) -> Bool {
        guard var sorted = hashes.take(), filled == recordCount, markers == 0 else { return false }
        sorted.sort()
        return !zip(sorted, sorted.dropFirst()).contains(where: ==)
    }

    /// The parser for the field, or nil if it has no values.
    func parser(asTime: Bool, numberFormat: NumberFormat, dateOrder: DateOrder?, zone: TimeZone? = nil) -> FieldParser?
    {
        guard meaningful > 0 else { return nil }
        if asTime, holdsSerialDays { return .serialDays }
        if asTime, holdsPackedDates { return .packedDate }
        if asTime, holdsEpochs { return .epoch(largest: largest) }
        if holdsDates, asTime || failures.time == 0, dateOrder != nil || !hasAmbiguousDates {
            let order = dateOrder ?? (times.dayFirst >= times.monthFirst ? .dayFirst : .monthFirst)
            return .time(
                DateFormat(order: order, latestYear: DateFormat.latestYear(inFieldNamed: words), zone: zone))
        }
        // As ids, 1.10 is not 1.1, and 1E5 is not 100000.
        guard mayBeTyped || unit != nil, !hasFraction, !hasCode else { return .text }
        if max(numbers.point, numbers.comma) == meaningful {
            return unit == nil
                ? .number(provenNumberFormat ?? numberFormat) : .amount(provenNumberFormat ?? numberFormat)
        }
        return booleans == meaningful ? .boolean : .text
    }

    /// A parser that reads the field as numbers, whatever else it holds.
    func numberParser(numberFormat: NumberFormat) -> FieldParser {
        .amount(
            numbers.point == numbers.comma
                ? numberFormat : numbers.point > numbers.comma ? .decimalPoint : .decimalComma)
    }

    private var holdsDates: Bool {
        let count = max(times.dayFirst, times.monthFirst)
        return count > 0 && !holdsClocks && (count == meaningful || isNamedTime && count * 2 >= meaningful)
    }

    private var isAllNumbers: Bool { meaningful > 0 && numbers.point == meaningful && unit == nil }

    /// Whether it holds dates such as 20240309 or 20240309140500.
    private var holdsPackedDates: Bool {
        isNamedTime && isAllNumbers && [1, 1e6].contains { smallest >= 19_000_101 * $0 && largest < 21_000_101 * $0 }
    }

    /// Whether it holds Unix times. Small numbers under "time" are durations. Under a name such as "response time",
    /// only numbers from about 1989 to 2065 count as times.
    private var holdsEpochs: Bool {
        guard isNamedTime, isAllNumbers, (1e8..<1e17).contains(largest) else { return false }
        return words.isPlainlyTime || hint.isTime || [1, 1e3].contains { smallest >= 6e8 * $0 && largest < 3e9 * $0 }
    }

    private mutating func addAmount(_ text: ArraySlice<UInt8>) -> Bool {
        guard idRank == nil, let amount = Amount(text), amount.unit == unit ?? amount.unit,
            addNumber(amount.number, isTyped: true)
        else { return false }
        unit = amount.unit
        return true
    }

    /// `isTyped` if the source says that it is a number.
    private mutating func addNumber(_ text: ArraySlice<UInt8>, isTyped: Bool) -> Bool {
        let point = NumberFormat.decimalPoint.number(text)
        // Parsing with a decimal comma matters only while every value so far has parsed that way.
        let isPlain = !text.contains { $0 == UInt8(ascii: ".") || $0 == UInt8(ascii: ",") }
        let comma =
            isPlain
            ? point : point == nil || numbers.comma == meaningful - 1 ? NumberFormat.decimalComma.number(text) : nil
        guard let number = point ?? comma else { return false }
        if abs(number) >= 0x1p53,
            (point == nil ? NumberFormat.decimalComma : .decimalPoint).exactValue(number, of: text) == nil
        {
            return false
        }
        if isPlain, !isTyped, !hasCode { hasCode = Self.isCode(text) }
        if filled == 1 { countsFrom = number } else if countsFrom != number - Double(filled - 1) { countsFrom = nil }
        numbers = (numbers.point + (point == nil ? 0 : 1), numbers.comma + (comma == nil ? 0 : 1))
        if hashes != nil {
            hasFraction = hasFraction || number != number.rounded() || text.contains { $0 | 0x20 == UInt8(ascii: "e") }
        }
        hasComma = hasComma || !isPlain && text.contains(UInt8(ascii: ","))
        (smallest, largest) = (min(smallest, number), max(largest, abs(number)))
        failures.time += 1
        return true
    }

    /// Whether text such as 12E3 is a code and not a number. Programs write an exponent with a point or a sign, as in
    /// 1.2E4 or 1e+05, and people write it as in 1e5.
    private static func isCode(_ text: ArraySlice<UInt8>) -> Bool {
        guard let index = text.firstIndex(where: { !$0.isDigit }), text[index] | 0x20 == UInt8(ascii: "e") else {
            return false
        }
        return text[(index + 1)...].allSatisfy(\.isDigit)
            && (text[index] == UInt8(ascii: "E") || index > text.startIndex + 1)
    }

    private mutating func addTime(_ text: ArraySlice<UInt8>, of record: SourceRecord) -> Bool {
        if let time = Timestamp(iso: text) {
            noteClock(of: time)
            times = (times.dayFirst + 1, times.monthFirst + 1)
            return true
        }
        // 14.05.09 is a date too, and is a time of day only under a name that says so.
        let mayBeClock = !text.prefix(3).contains(UInt8(ascii: ".")) || words.namesClock
        if mayBeClock, text.count < 32, !text.allSatisfy(\.isDigit), Timestamp(seconds: 0).at(clock: text) != nil {
            clocks += 1
            return true
        }
        // 10-12-14 is as likely a part number.
        if !isNamedTime, !expectsDates, text.count <= 8,
            text.allSatisfy({ $0.isDigit || $0 == 32 || $0 == UInt8(ascii: "-") })
        {
            return false
        }
        let (day, month) = (Timestamp(parsing: text, order: .dayFirst), Timestamp(parsing: text, order: .monthFirst))
        if let time = day ?? month { noteClock(of: time) }
        // Nobody writes the month first with dots between.
        let isDotted = day != nil && text.prefix(3).contains(UInt8(ascii: "."))
        times = (times.dayFirst + (day == nil ? 0 : 1), times.monthFirst + (month == nil || isDotted ? 0 : 1))
        if ambiguousDate == nil, day != nil, month != nil, day != month {
            ambiguousDate = (String(utf8: text), record.place)
        }
        return day != nil || month != nil
    }

    private mutating func noteClock(of time: Timestamp) {
        hasClock = hasClock || time.utcOffset != nil || time.seconds.truncatingRemainder(dividingBy: 86_400) != 0
    }

    private mutating func recordIDHash(_ text: ArraySlice<UInt8>) {
        // A number serves as its own hash. Ids that count up then stay in order, which makes sorting them cheap.
        if text.count < 16, let number = NumberFormat.decimalPoint.number(text) {
            hashes?.append(number.bitPattern)
        } else {
            var hash = StableHash()
            hash.add(text)
            hashes?.append(hash.value)
        }
    }
}
