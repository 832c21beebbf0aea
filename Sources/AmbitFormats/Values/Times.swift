import AmbitStore
import Foundation

/// Which of the first two numbers in a date such as 03/09/2024 is the day.
public enum DateOrder: String, Hashable, Sendable, Codable, CaseIterable {
    /// The day comes first.
    case dayFirst = "dmy"
    /// The month comes first.
    case monthFirst = "mdy"
}

extension Timestamp {
    private static let months = [
        "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
        "december",
    ]
    private static let weekdays = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]

    /// Reads a date as people write it, such as `2024/03/09`, `9.3.2024 14:05`, `09-Mar-24` or `Mar 9, 2024, 2:05 PM`.
    ///
    /// A year of two digits is the last such year up to `latestYear`.
    init?(parsing written: ArraySlice<UInt8>, order: DateOrder, latestYear: Int = 2068) {
        guard (6...96).contains(written.count) else { return nil }
        var text = written
        if text.contains(where: { $0 >= 128 }) {
            text = text.withASCIIDigits
            for mark in ["年", "月", "日"] { text.replace(mark.utf8, with: " ".utf8) }
        }
        if text.count > 14, text[text.startIndex + 8] == UInt8(ascii: "T"), text.prefix(8).allSatisfy(\.isDigit) {
            // The basic format of ISO 8601, as in 20240309T140500Z.
            var extended = Array(text)
            for (index, mark) in [(13, ":"), (11, ":"), (6, "-"), (4, "-")] {
                extended.insert(contentsOf: mark.utf8, at: index)
            }
            self.init(iso: extended[...])
            return
        }
        var cursor = TextCursor(text)
        var numbers: [(value: Int, isLong: Bool)] = []
        var month: Int?
        while numbers.count + (month == nil ? 0 : 1) < 3 {
            while cursor.skip(" ") || cursor.skip(",") || cursor.skip("/") || cursor.skip(".") || cursor.skip("-") {}
            if let year = cursor.digits(4...4) {
                numbers.append((year, true))
            } else if let number = cursor.digits(1...2) {
                numbers.append((number, false))
                _ = ["st", "nd", "rd", "th"].contains { cursor.skip(word: $0) }
            } else {
                let word = cursor.word()
                guard word.count >= 3 else { return nil }
                if Self.weekdays.contains(where: { $0.hasPrefix(word) }) { continue }
                guard month == nil, let index = Self.months.firstIndex(where: { $0.hasPrefix(word) }) else {
                    return nil
                }
                month = index + 1
            }
            if cursor.next?.isDigit == true, month == nil { return nil }
        }
        var parts = numbers.map(\.value)
        let startsWithYear = numbers[0].isLong
        var year = startsWithYear ? parts.removeFirst() : parts.removeLast()
        if !numbers.contains(where: \.isLong) {
            // 1.2.10 is as likely a version.
            let isPadded = text.prefix { $0 != 32 }.count >= 8
            guard month != nil || text.contains(UInt8(ascii: "/")) || isPadded || text.contains(UInt8(ascii: ":"))
            else { return nil }
            year = latestYear - (latestYear - year) % 100
        }
        let monthNumber = month ?? (startsWithYear || order == .monthFirst ? parts.removeFirst() : parts.removeLast())
        self.init(year: year, month: monthNumber, day: parts[0])
        isZoneless = true
        while cursor.skip(" ") || cursor.skip(",") || cursor.skip("T") || cursor.skip(word: "at ") {}
        guard cursor.isAtEnd || addClock(from: &cursor) else { return nil }
    }

    /// Reads a count of seconds, milliseconds or microseconds since 1970, going by the largest in its column.
    init?(epoch count: Double, largest: Double) {
        // A count of seconds that has strayed among milliseconds would otherwise land in January 1970.
        self.init(seconds: count / (largest < 1e11 || (6e8..<3e9).contains(count) ? 1 : largest < 1e14 ? 1e3 : 1e6))
        guard Self.range.contains(seconds) else { return nil }
    }

    /// Reads 20240309 or 20240309140500.
    init?(packed text: ArraySlice<UInt8>) {
        var cursor = TextCursor(text)
        let parts = [4, 2, 2, 2, 2, 2].compactMap { cursor.digits($0...$0) } + [0, 0, 0]
        guard cursor.isAtEnd, parts.count == 6 || parts.count == 9, parts[3] < 24, parts[4] < 60, parts[5] <= 60 else {
            return nil
        }
        self.init(year: parts[0], month: parts[1], day: parts[2])
        isZoneless = true
        seconds += Double(parts[3] * 3600 + parts[4] * 60 + parts[5])
    }

    /// This day at a time of day such as `14:05:09`, `1405` or `140509`.
    func at(clock written: ArraySlice<UInt8>) -> Timestamp? {
        var text = written.first ?? 0 < 128 ? written : written.withASCIIDigits
        if text.count == 4 || text.count == 6, text.allSatisfy(\.isDigit) {
            for place in stride(from: text.count - 2, to: 0, by: -2) {
                text.insert(UInt8(ascii: ":"), at: text.startIndex + place)
            }
        }
        var (result, cursor) = (self, TextCursor(text))
        return result.addClock(from: &cursor) ? result : nil
    }
}

/// How one field writes its dates.
struct DateFormat: Equatable {
    var order = DateOrder.dayFirst
    /// The latest that a year of two digits can be.
    var latestYear = 2068
    /// The zone of the times that name none.
    var zone: TimeZone?

    /// Records are of the past, unless their field's name says that it looks ahead.
    static func latestYear(inFieldNamed name: NameWords) -> Int {
        let future: Set = ["due", "expiry", "expires", "expiration", "next", "until", "planned", "deadline", "renewal"]
        return Calendar(identifier: .gregorian).component(.year, from: Date()) + (name.mentions(future) ? 50 : 1)
    }
}

extension TimeZone {
    /// Reads a name such as `Europe/Oslo`, an offset such as `+09:00` or `UTC-5`, or the zone at the end of a time.
    init?(parsing text: String) {
        let time = Timestamp(iso: "2000-01-01 00:00 " + text) ?? Timestamp(iso: text)
        // Europe's abbreviations also name zones with daylight saving. Other short names would be misread as zones.
        if time == nil && text.count > 4 || ["CET", "EET", "WET"].contains(text) {
            self.init(identifier: text)
        } else if let time, !time.isZoneless {
            self.init(secondsFromGMT: time.utcOffset ?? 0)
        } else {
            return nil
        }
    }
}

/// Turns the local times of one column into instants, in the order of their rows. One thread at a time may use it.
final class ZoneResolver {
    /// How many seconds one unit of a numeric offset is.
    private let offsetUnit: Double
    private var zones: [ArraySlice<UInt8>: TimeZone?] = [:]
    /// A day on which a zone's offset does not change. Asking the zone about every row would be slow.
    private var steadyDay: (zone: TimeZone, day: Double, offset: Int)?
    private var previous: Double?
    private var previousRow = 0
    private var isRising = true

    init(offsetUnit: Double = 3600) { self.offsetUnit = offsetUnit }

    /// The zone that a cell names.
    func zone(_ text: ArraySlice<UInt8>) -> TimeZone? {
        if let known = zones[text] { return known }
        let number = NumberFormat.allCases.lazy.compactMap { $0.lenientNumber(text) }.first
        // +0530 is hours and minutes, and no count of either.
        let isClock = text.count == 5 && "+-".utf8.contains(text[text.startIndex]) && offsetUnit == 3600
        let zone: TimeZone?
        if let number, !isClock || number != number.rounded() {
            zone = abs(number * offsetUnit) <= 50_400 ? TimeZone(secondsFromGMT: Int(number * offsetUnit)) : nil
        } else {
            zone = text.count < 48 ? TimeZone(parsing: String(utf8: text)) : nil
        }
        if zones.count < 1000, text.count < 48 { zones[ArraySlice(Array(text))] = .some(zone) }
        return zone
    }

    /// `row` is the record's position in its file, or nil if it is read out of order.
    func instant(of time: Timestamp, in zone: TimeZone, row: Int?) -> Timestamp {
        if row ?? -1 < previousRow { (previous, isRising) = (nil, true) }
        previousRow = row ?? .max
        let result = reading(of: time, in: zone)
        if let previous, previous != result.seconds { isRising = result.seconds > previous }
        previous = result.seconds
        return result
    }

    private func reading(of time: Timestamp, in zone: TimeZone) -> Timestamp {
        let day = (time.seconds / 86_400).rounded(.down)
        if steadyDay?.day != day || steadyDay?.zone != zone {
            let offsets = [day - 1, day + 2].map { zone.secondsFromGMT(for: Date(timeIntervalSince1970: $0 * 86_400)) }
            steadyDay = offsets[0] == offsets[1] ? (zone, day, offsets[0]) : nil
        }
        if let offset = steadyDay?.offset {
            return Timestamp(seconds: time.seconds - Double(offset), utcOffset: offset)
        }
        // A log goes through autumn's repeated hour twice, so the right reading is the one that carries on its order.
        let readings = time.readings(in: zone)
        guard let previous else { return readings[0] }
        return (isRising ? readings.first { $0.seconds >= previous } : readings.last { $0.seconds <= previous })
            ?? readings[0]
    }
}
