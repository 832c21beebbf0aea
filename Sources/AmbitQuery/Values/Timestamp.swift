import Foundation

/// An instant, and the local clock's offset from UTC if the source gave one.
package struct Timestamp: Hashable, Sendable {
    /// Seconds since 1970.
    package var seconds: Double
    /// Seconds east of UTC. `Z` gives none: it says nothing about the local clock.
    package var utcOffset: Int?
    /// Whether it was written with no zone at all. ``seconds`` is then the written clock, read as UTC.
    package var isZoneless = false

    /// The years 0 to 9999, which ISO 8601 can spell.
    package static let range = -62_167_219_200.0..<253_402_300_800.0

    /// Zone abbreviations: those of RFC 822, and the common ones that have only one meaning.
    private static let namedZones: [(name: String, hours: Int)] = [
        ("est", -5), ("edt", -4), ("cst", -6), ("cdt", -5), ("mst", -7), ("mdt", -6), ("pst", -8), ("pdt", -7),
        ("cet", 1), ("cest", 2), ("eet", 2), ("eest", 3), ("wet", 0), ("west", 1), ("msk", 3), ("jst", 9), ("kst", 9),
        ("hkt", 8), ("sgt", 8), ("awst", 8), ("aest", 10), ("aedt", 11), ("nzst", 12), ("nzdt", 13), ("akst", -9),
        ("akdt", -8), ("hst", -10), ("sast", 2), ("mez", 1), ("mesz", 2),
    ]

    package init(seconds: Double, utcOffset: Int? = nil) { (self.seconds, self.utcOffset) = (seconds, utcOffset) }

    /// Midnight UTC on a day of the Gregorian calendar, or nil if there is no such day.
    package init?(year: Int, month: Int, day: Int) {
        guard (0...9999).contains(year), (1...12).contains(month), day >= 1 else { return nil }
        let first = Self.days(before: month, of: year)
        guard day <= 28 || first + day <= Self.days(before: month + 1, of: year) else { return nil }
        self.init(seconds: Double(first + day - 1) * 86_400)
    }

    /// Reads ISO 8601: a date, then perhaps a time after `T` or a space, then perhaps a zone.
    package init?(iso bytes: ArraySlice<UInt8>) {
        var cursor = TextCursor(bytes.first ?? 0 < 128 ? bytes : bytes.withASCIIDigits)
        guard let year = cursor.digits(4...4), cursor.skip("-"), let month = cursor.digits(2...2), cursor.skip("-"),
            let day = cursor.digits(2...2)
        else { return nil }
        self.init(year: year, month: month, day: day)
        isZoneless = true
        if cursor.isAtEnd { return }
        guard cursor.skip("T") || cursor.skip(" ") || cursor.skip("t"), addClock(from: &cursor) else { return nil }
    }

    package init?(iso text: String) { self.init(iso: Array(text.utf8)[...]) }

    /// Adds a time of day such as `14:05`, `14.05.09`, `2:05:09 PM` or `14:05:09.25+01:00`, which must end the text.
    package mutating func addClock(from cursor: inout TextCursor) -> Bool {
        guard var hour = cursor.digits(1...2) else { return false }
        let mark: Unicode.Scalar = cursor.next == UInt8(ascii: ".") ? "." : ":"
        guard cursor.skip(mark) || cursor.skip("h"), let minute = cursor.digits(2...2) else { return false }
        var (second, fraction) = (0, 0.0)
        if cursor.skip(mark) {
            guard let whole = cursor.digits(2...2) else { return false }
            second = whole
            if cursor.skip(".") || cursor.skip(",") { fraction = cursor.fraction() }
        }
        if cursor.skip("Z") {
            isZoneless = false
        } else if !cursor.isAtEnd {
            cursor.skipSpaces()
            let isMorning = cursor.skip(word: "am") || cursor.skip(word: "a.m.")
            if isMorning || cursor.skip(word: "pm") || cursor.skip(word: "p.m.") {
                guard (1...12).contains(hour) else { return false }
                hour = hour % 12 + (isMorning ? 0 : 12)
                cursor.skipSpaces()
            }
            if cursor.next ?? 0 >= 65, let zone = Self.namedZones.first(where: { cursor.skip(word: $0.name) }) {
                utcOffset = zone.hours * 3600
            }
            if cursor.skip(word: "z") || cursor.skip(word: "utc") || cursor.skip(word: "gmt") { isZoneless = false }
            if case let isEast = cursor.skip("+"), isEast || cursor.skip("-") {
                guard let hours = cursor.digits(1...2), hours < 24 else { return false }
                _ = cursor.skip(":") || cursor.skip(mark)
                utcOffset = (hours * 3600 + (cursor.digits(2...2) ?? 0) * 60) * (isEast ? 1 : -1)
            }
        }
        if utcOffset != nil { isZoneless = false }
        seconds += Double(hour * 3600 + minute * 60 + second - (utcOffset ?? 0))
        seconds += fraction
        return cursor.isAtEnd && (hour < 24 || hour == 24 && minute + second == 0) && minute < 60 && second <= 60
    }

    /// A time without a zone as an instant in `zone`. With no zone to go by it gets the offset 0, which keeps its day
    /// and its clock as they were written. Any other time is left as it is.
    package func placed(in zone: TimeZone?) -> Timestamp {
        guard isZoneless else { return self }
        return zone.map { readings(in: $0)[0] } ?? Timestamp(seconds: seconds, utcOffset: 0)
    }

    /// The instants at which a zone's clocks showed this time: one, or two in the hour that is repeated in autumn.
    ///
    /// A time that the clocks skipped is read as by a clock that had not been put forward.
    package func readings(in zone: TimeZone) -> [Timestamp] {
        let offsets = [-86_400, 86_400].map { zone.secondsFromGMT(for: date.addingTimeInterval($0)) }
        let all = offsets.map { Timestamp(seconds: seconds - Double($0), utcOffset: $0) }
        guard offsets[0] != offsets[1] else { return [all[0]] }
        let valid = all.filter { zone.secondsFromGMT(for: $0.date) == $0.utcOffset }
        return valid.isEmpty ? [all[0]] : valid
    }

    /// ISO 8601 in the local clock if that is known, with as much of a fraction as is needed, up to microseconds.
    package var iso: String {
        let offset = (utcOffset ?? 0) / 60
        let local = max(Self.range.lowerBound, min(Self.range.upperBound - 0.001, seconds + Double(offset * 60)))
        var whole = Int(local.rounded(.down))
        var micros = Int(((local - Double(whole)) * 1e6).rounded())
        if micros == 1_000_000 { (whole, micros) = (whole + 1, 0) }
        let clock = (whole % 86_400 + 86_400) % 86_400
        let days = (whole - clock) / 86_400
        var year = 1969 + Int(Double(days) / 365.2425) - (days < 0 ? 1 : 0)
        while Self.days(before: 1, of: year + 1) <= days { year += 1 }
        var month = 12
        while Self.days(before: month, of: year) > days { month -= 1 }

        var text: [UInt8] = []
        text.reserveCapacity(32)
        func put(_ separator: Unicode.Scalar?, _ value: Int, scale: Int = 10) {
            if let separator { text.append(UInt8(ascii: separator)) }
            for unit in sequence(first: scale, next: { $0 > 1 ? $0 / 10 : nil }) {
                text.append(UInt8(48 + value / unit % 10))
            }
        }
        put(nil, year, scale: 1000)
        put("-", month)
        put("-", days - Self.days(before: month, of: year) + 1)
        put("T", clock / 3600)
        put(":", clock / 60 % 60)
        put(":", clock % 60)
        if micros % 1000 != 0 {
            put(".", micros, scale: 100_000)
        } else if micros != 0 {
            put(".", micros / 1000, scale: 100)
        }
        if utcOffset == nil {
            if !isZoneless { text.append(UInt8(ascii: "Z")) }
        } else {
            put(offset < 0 ? "-" : "+", abs(offset) / 60)
            put(":", abs(offset) % 60)
        }
        return String(decoding: text, as: UTF8.self)
    }

    package var date: Date { Date(timeIntervalSince1970: seconds) }

    /// Rounds to microseconds, so that a time read back from its text is the same time.
    package init(_ date: Date) {
        let whole = date.timeIntervalSince1970.rounded(.down)
        self.init(seconds: whole + ((date.timeIntervalSince1970 - whole) * 1e6).rounded() / 1e6)
    }

    /// Days from 1970 to the first of a month, where 13 is January of the next year.
    private static func days(before month: Int, of year: Int) -> Int {
        // Years are counted from March, so that leap days come last, and shifted by 400, so that nothing is negative.
        let (years, months) = (year + 400 - (month < 3 ? 1 : 0), (month + 9) % 12)
        return years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 - 865_565
    }
}

/// Steps through ASCII text, for the small parsers of times and numbers.
package struct TextCursor {
    private let bytes: ArraySlice<UInt8>
    private var index: Int

    package init(_ bytes: ArraySlice<UInt8>) {
        self.bytes = bytes
        index = bytes.startIndex
    }

    package var isAtEnd: Bool { index == bytes.endIndex }
    package var next: UInt8? { isAtEnd ? nil : bytes[index] }

    @inline(__always)
    package mutating func skip(_ character: Unicode.Scalar) -> Bool {
        guard next == UInt8(truncatingIfNeeded: character.value) else { return false }
        index += 1
        return true
    }

    /// Skips a lowercase word, in any case.
    package mutating func skip(word: String) -> Bool {
        guard bytes[index...].starts(with: word.utf8, by: { $0 | 0x20 == $1 }) else { return false }
        index += word.utf8.count
        return true
    }

    package mutating func skipSpaces() { while skip(" ") {} }

    /// Reads as many digits as it can, up to the most allowed.
    @inline(__always)
    package mutating func digits(_ lengths: ClosedRange<Int>) -> Int? {
        var (value, length) = (0, 0)
        while length < lengths.upperBound, index + length < bytes.endIndex,
            case let digit = bytes[index + length] &- 48, digit < 10
        {
            (value, length) = (value &* 10 &+ Int(digit), length + 1)
        }
        guard length >= lengths.lowerBound else { return nil }
        index += length
        return value
    }

    /// Reads the digits after a decimal point.
    package mutating func fraction() -> Double {
        var (value, scale) = (0.0, 1.0)
        while let digit = digits(1...1) {
            if scale < 1e15 { (value, scale) = (value * 10 + Double(digit), scale * 10) }
        }
        return value / scale
    }

    /// Reads a run of letters, in lowercase.
    package mutating func word() -> String {
        let letters = bytes[index...].prefix { ($0 | 0x20) &- 97 < 26 }
        index += letters.count
        return String(decoding: letters.map { $0 | 0x20 }, as: UTF8.self)
    }
}

extension ArraySlice<UInt8> {
    /// The text with digits of any script and all kinds of space turned into ASCII, and direction marks removed. Text
    /// over 128 bytes is left as it is.
    package var withASCIIDigits: ArraySlice<UInt8> {
        guard count <= 128 else { return self }
        return String(decoding: self, as: UTF8.self).unicodeScalars.flatMap { scalar -> [UInt8] in
            switch scalar.properties.generalCategory {
            case .decimalNumber: [48 + UInt8(scalar.properties.numericValue ?? 0)]
            case .spaceSeparator: [32]
            case .format: []
            // U+066B is the Arabic decimal point.
            default: scalar == "\u{66B}" ? [UInt8(ascii: ".")] : [UInt8](String(scalar).utf8)
            }
        }[...]
    }
}
