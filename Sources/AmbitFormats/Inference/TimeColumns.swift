import AmbitStore
import Foundation

/// The fields that say when a record is: a time, or a date and a time of day, and the zone that they are in.
struct TimeColumns {
    struct Fields {
        let date: Int
        /// A column of times of day that completes the dates.
        var clock: Int?
    }

    let fields: Fields?
    private(set) var zoneField: Int?
    /// The zone of the times that have no other.
    private(set) var zone: TimeZone?
    /// A field that is named as zones are, but whose values are none that is known.
    private(set) var unreadZoneField: Int?
    private(set) var choices: [ColumnChoice] = []

    private var parser: FieldParser?
    /// Whether the column's name says that its times are UTC.
    private var isUTC = false
    private var resolver = ZoneResolver()

    /// Whether the time is built from more than one cell, or from a cell and a zone.
    var isAssembled: Bool { fields?.clock != nil || zoneField != nil || zone != nil }

    /// Takes the field that an export declares.
    init(declared field: Int?) {
        (fields, parser) = (field.map { Fields(date: $0) }, .time(DateFormat()))
    }

    init(of statistics: RecordStatistics, options: ImportOptions) {
        let all = statistics.fields
        var candidates = all.indices.filter { all[$0].holdsTimes }.flatMap {
            Self.candidates(dated: $0, in: statistics)
        }
        // The names may be those of another file or type of record in the same import.
        let numbers = options.timeFields?.compactMap(all.map(\.name).position)
        let chosen = numbers?.count == options.timeFields?.count ? numbers : nil
        if let chosen, let date = chosen.first {
            let named = Fields(date: date, clock: chosen.dropFirst().first)
            candidates.append(.init(value: named, columns: chosen.map { all[$0].name }, score: -100))
        }
        func parser(_ fields: Fields) -> FieldParser? {
            all[fields.date].parser(asTime: true, numberFormat: .decimalPoint, dateOrder: options.dateOrder)
        }
        let ranking = CandidateRanking(.time, candidates, chosen: chosen?.map { all[$0].name }) { one, other in
            let parsers = (parser(one), parser(other))
            return statistics.sample.entries.prefix(200).contains { entry in
                let cell = { (field: Int) in Array(entry.text(ofField: field).utf8)[...] }
                guard let first = Self.written(one, parsers.0, cell),
                    let second = Self.written(other, parsers.1, cell)
                else { return false }
                return abs(first.seconds - second.seconds) >= 60
            }
        }
        (fields, choices) = (ranking.best, [ranking.choice])
        guard let fields else { return }
        self.parser = parser(fields)
        findZone(for: fields, in: statistics, options: options)
    }

    /// `cell` gives a record's text in a field, and `row` how far through its file the record is.
    @inline(__always)
    func timestamp(row: Int? = nil, cell: (Int) -> ArraySlice<UInt8>) -> Timestamp? {
        guard let fields, var time = Self.written(fields, parser, cell) else { return nil }
        if isUTC { time.isZoneless = false }
        let own = zoneField.flatMap { resolver.zone(cell($0)) }
        if time.isZoneless {
            return (own ?? zone).map { resolver.instant(of: time, in: $0, row: row) } ?? time.placed(in: nil)
        }
        if time.utcOffset == nil, let own { time.utcOffset = own.secondsFromGMT(for: time.date) }
        return time
    }

    @inline(__always)
    private static func written(_ fields: Fields, _ parser: FieldParser?, _ cell: (Int) -> ArraySlice<UInt8>)
        -> Timestamp?
    {
        guard let time = parser?.timestamp(cell(fields.date)) else { return nil }
        return fields.clock.flatMap { time.at(clock: cell($0)) } ?? time
    }

    /// The candidates for one date field: by itself, and paired with each field of times of day that could complete it.
    private static func candidates(dated date: Int, in statistics: RecordStatistics) -> [CandidateRanking<Fields>
        .Candidate]
    {
        let (all, field) = (statistics.fields, statistics.fields[date])
        let isSparse = field.filled * 4 < statistics.count && field.words.timeRank != 0
        let isBookkeeping = field.words.mentions(["edit", "edited", "modified", "updated", "end"])
        // Plain names such as `time` and `date` are ranked. Their scores differ by more than the margin, so they are
        // never ambiguous.
        let nameScore = field.words.timeRank.map { 30 - Double($0) } ?? 0
        let score = nameScore + (field.hint.isTime ? 400 : 0) - (isSparse ? 100 : 0) - (isBookkeeping ? 50 : 0)
        let alone = CandidateRanking<Fields>.Candidate(value: Fields(date: date), columns: [field.name], score: score)
        let parser = field.parser(asTime: true, numberFormat: .decimalPoint, dateOrder: .dayFirst)
        let isBareDay = statistics.sample.entries.prefix(200).allSatisfy {
            (parser?.timestamp(Array($0.text(ofField: date).utf8)[...])?.seconds ?? 0).remainder(dividingBy: 86_400)
                == 0
        }
        guard !field.hasClock, isBareDay else { return [alone] }
        return [alone]
            + all.indices.compactMap { clock in
                guard clock != date, let fit = fit(ofClock: clock, toDate: date, in: statistics) else { return nil }
                return .init(
                    value: Fields(date: date, clock: clock), columns: [field.name, all[clock].name],
                    score: score + fit)
            }
    }

    /// How well a field's name and place say that it is the time of day of a date. Nil if it is not.
    private static func fit(ofClock clock: Int, toDate date: Int, in statistics: RecordStatistics) -> Double? {
        let field = statistics.fields[clock]
        guard field.holdsClocks || field.words.namesClock else { return nil }
        let idle = NameWords.clockWords.union([
            "date", "day", "datum", "tag", "jour", "fecha", "data", "of", "local", "utc", "gmt",
        ])
        let stems = [field, statistics.fields[date]].map { $0.words.words.filter { !idle.contains($0) } }
        guard field.holdsClocks else {
            // 1405 and 14.05 could be any number, so the names must agree and every value must fit.
            let values = statistics.sample.entries.prefix(200).map { $0.text(ofField: clock) }.filter { !$0.isEmpty }
            let fits =
                !values.isEmpty && values.allSatisfy { Timestamp(seconds: 0).at(clock: Array($0.utf8)[...]) != nil }
            return fits && stems[0] == stems[1] ? 3 : nil
        }
        if stems[0] == stems[1] { return 4 }
        let others: Set = [
            "duration", "elapsed", "length", "pace", "lap", "total", "moving", "travel", "wait", "open", "opens",
            "opening", "close", "closes", "closing", "hours", "sunrise", "sunset", "offset", "zone", "timezone",
        ]
        guard !field.words.mentions(others) else { return nil }
        if field.words.mentions(["end", "stop", "finish", "to", "out"]) { return 1 }
        return stems[0].isEmpty || abs(clock - date) == 1 ? 3 : 2
    }

    private mutating func findZone(for fields: Fields, in statistics: RecordStatistics, options: ImportOptions) {
        let all = statistics.fields
        let names = [fields.date, fields.clock].compactMap { $0.map { all[$0].name } }.joined(separator: " ")
        let stated = names.firstMatch(of: /(?i)(?:^|[^a-z])(?:utc|gmt)\s?([+-]\d\d?(?::?\d\d)?)?(?![a-z])/)
        let isNamedUTC = stated != nil || names.contains("UTC") || names.contains("Utc")
        zone = stated?.1.flatMap { TimeZone(parsing: String($0)) }
        isUTC = isNamedUTC && zone == nil
        let column = options.zone.flatMap(all.map(\.name).position)
        if column == nil, let name = options.zone, !name.isEmpty { zone = TimeZone(parsing: name) }

        let values = { (field: Int) in
            statistics.sample.entries.prefix(300).map { Array($0.text(ofField: field).utf8)[...] }.filter {
                !$0.isEmpty
            }
        }
        let candidates = all.indices.compactMap { number -> CandidateRanking<(Int, ZoneResolver)>.Candidate? in
            guard number != fields.date, number != fields.clock, case let texts = values(number),
                let score = Self.zoneScore(all[number].words, texts) ?? (number == column ? 0 : nil)
            else { return nil }
            let resolver = ZoneResolver(offsetUnit: Self.offsetUnit(of: texts))
            guard number == column || texts.count(where: { resolver.zone($0) != nil }) * 3 > texts.count * 2 else {
                return nil
            }
            return .init(value: (number, resolver), columns: [all[number].name], score: score)
        }
        let chosen = options.zone.map { _ in column.map { [all[$0].name] } ?? [] }
        let ranking = CandidateRanking(.zone, candidates, chosen: chosen) { one, other in
            statistics.sample.entries.prefix(200).contains { entry in
                let cell = { (field: Int) in Array(entry.text(ofField: field).utf8)[...] }
                let date = Self.written(fields, parser, cell)?.date ?? Date(timeIntervalSince1970: 0)
                let offsets = [one, other].compactMap { $0.1.zone(cell($0.0))?.secondsFromGMT(for: date) }
                return offsets.first != offsets.last
            }
        }
        if let best = ranking.best { (zoneField, resolver) = best }
        if zoneField == nil, options.zone == nil {
            unreadZoneField = all.indices.first { number in
                number != fields.date && number != fields.clock && !candidates.contains { $0.value.0 == number }
                    && Self.zoneScore(all[number].words, values(number)) ?? 0 >= 2
            }
        }
        choices.append(ranking.choice)
    }

    /// Nil if neither the name nor the values suggest zones. A number under "zone" is as likely a fare zone.
    private static func zoneScore(_ name: NameWords, _ values: [ArraySlice<UInt8>]) -> Double? {
        guard let first = values.first else { return nil }
        let isNamed =
            name.mentions(["tz", "timezone", "utcoffset", "gmtoffset", "tzoffset", "tzid", "zeitzone", "fuseau"])
            || name.mentions(["time", "utc", "gmt"]) && name.mentions(["zone"])
            || name.mentions(["utc", "gmt"]) && name.mentions(["offset"])
        let text = String(utf8: first)
        // An offset is exact where a zone's name leaves autumn's repeated hour open.
        let isOffset = text.wholeMatch(of: /(UTC|GMT)?[+-](\d\d?:\d\d|[01]\d(00|30|45))|(UTC|GMT)[+-]\d\d?/) != nil
        let isTime = name.mentions(["offset"]) && Timestamp(iso: first)?.utcOffset != nil
        let isPlace = text.wholeMatch(of: /[A-Z][A-Za-z]+(\/[A-Z][A-Za-z_+\d-]+)+/) != nil
        let isHinted = name.mentions(["offset", "zone", "utc", "gmt"])
        guard isNamed || isTime || isPlace || isOffset && isHinted else { return nil }
        return (isNamed ? 2 : 0) + (isOffset || isTime ? 2 : isPlace ? 1 : 0)
    }

    /// Offsets are written in hours, minutes, seconds or milliseconds, which their size tells apart.
    private static func offsetUnit(of values: [ArraySlice<UInt8>]) -> Double {
        let numbers = values.compactMap(NumberFormat.decimalPoint.lenientNumber).map { abs($0) }
        let largest = numbers.max() ?? 0
        // +0530 and -1000 are hours and minutes.
        let isClock = values.allSatisfy { $0.count == 5 && !$0[$0.startIndex].isDigit } && largest <= 1400
        return largest <= 14 || isClock ? 3600 : largest <= 840 ? 60 : largest <= 50_400 ? 1 : 0.001
    }
}
