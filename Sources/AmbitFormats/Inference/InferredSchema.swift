import AmbitStore

/// The inferred schema of one type of record: each field's type, and which fields are the time, the name and the id.
struct InferredSchema {
    let statistics: RecordStatistics
    /// By the field's number. Nil where the field has no values.
    private(set) var parsers: [FieldParser?]
    let time: TimeColumns
    private(set) var notes: [String] = []
    /// The field that says which vehicle, animal or device a fix is of.
    private(set) var deviceField: Int?
    /// Whether the records move as a logger's do, whatever their order and their other fields.
    private(set) var movesLikeFixes = false
    private var moverChoice: ColumnChoice?
    private var roles: [FieldRole: Int] = [:]
    private let positionChoice: ColumnChoice?
    /// What an export says of its fields, by name.
    private let declared: [String: LayerPlan.Field]?
    /// Whether the format does not say if these points are places or fixes.
    private let mayBeFixes: Bool
    private let isRecorded: Bool
    /// For each field that is text only because of a few non-numbers, the warning that says so.
    private var strayNotes: [Int: String] = [:]
    private var numberFormat = NumberFormat.decimalPoint

    var timeField: Int? { time.fields?.date }

    /// The fields that fill Ambit's own columns, and the kind of layer that has each.
    private static let reserved: [String: Layer.Kind] = ["ambit_flag": .track, "ambit_heights": .shapes]

    init(of statistics: RecordStatistics, in source: SourceAnalysis, options: ImportOptions) throws {
        defer { statistics.sample = RecordSample() }
        let (fields, file) = (statistics.fields, source.file)
        (self.statistics, isRecorded) = (statistics, source.format.isRecorded)
        positionChoice = source.format.table?.positions?.choice
        if let list = source.context.declared[statistics.recordType] {
            let byName = Dictionary(list.map { ($0.name, $0) }) { first, _ in first }
            let timed = list.first { $0.builtIn == "time" } ?? list.first { $0.roles.contains(.time) }
            (declared, mayBeFixes) = (byName, false)
            time = TimeColumns(declared: fields.firstIndex { $0.name == timed?.name })
            parsers = fields.map {
                byName[$0.name]?.type.map(FieldParser.init)
                    ?? $0.parser(asTime: false, numberFormat: .decimalPoint, dateOrder: nil)
            }
            return
        }
        let isGeoJSON = if case .geoJSON = source.format { true } else { false }
        (declared, mayBeFixes) = (
            nil, statistics.recordType == .row || isGeoJSON && statistics.recordType == .place && statistics.count > 1
        )
        let time = TimeColumns(of: statistics, options: options)
        self.time = time

        let proven = Set(
            fields.compactMap(\.provenNumberFormat)
                + (source.format.table?.positions?.hasDecimalCommas == true ? [.decimalComma] : []))
        var numberFormat = proven == [.decimalComma] ? NumberFormat.decimalComma : .decimalPoint
        if let doubtful = fields.first(where: \.hasDoubtfulCommas) {
            if proven.isEmpty, case .csv(let dialect) = source.format, dialect.separator == UInt8(ascii: ";") {
                numberFormat = .decimalComma
            }
            let meaning = numberFormat == .decimalComma ? "decimal marks" : "thousands separators"
            notes.append(file.note("the commas in \(doubtful.name.quoted) are read as \(meaning)."))
        }
        self.numberFormat = numberFormat
        parsers = fields.indices.map { number in
            options.numberFields.position(of: fields[number].name) != nil
                ? fields[number].numberParser(numberFormat: numberFormat)
                : fields[number].parser(
                    asTime: number == time.fields?.date, numberFormat: numberFormat, dateOrder: options.dateOrder,
                    zone: time.zone)
        }

        if statistics.recordType != .fix {
            let types = freeFields.compactMap { number in parsers[number].map { (number, $0.type) } }
            roles = RoleInference(for: statistics, types: Dictionary(uniqueKeysWithValues: types)).fields
        }
        roles[.time] = timeField
        if let unread = time.unreadZoneField {
            notes.append(
                file.note(
                    "the zones in \(fields[unread].name.quoted) are not known, so they are not used. Name one with --zone."
                ))
        }
        if timeField == nil, options.timeFields == nil, statistics.recordType == .fix,
            let unread = fields.first(where: { $0.name == "time" && $0.filled > 0 })
        {
            notes.append(
                file.note(
                    "the values of \(unread.name.quoted) cannot be read as times, so the fixes are untimed. Expected ISO 8601."
                ))
        }
        if mayBeFixes && timeField != nil && options.tableKind == nil
            || options.tableKind == .track && statistics.recordType != .fix
        {
            let detector = TrackDetector(of: statistics, free: freeFields, time: time, options: options)
            (deviceField, moverChoice) = (detector.moverField, detector.choice)
            movesLikeFixes = detector.isTrack(statistics, free: freeFields, parsers: parsers)
        } else {
            deviceField =
                options.moverField.flatMap(fields.map(\.name).position)
                ?? self.fields.first { fields[$0].words.fixColumn == "device" }
        }

        for (number, field) in fields.enumerated() {
            if field.hasAmbiguousDates, options.dateOrder == nil, let date = field.ambiguousDate {
                let doubt =
                    "\(date.text.quoted) in \(field.name.quoted) could have the day or the month first. Say which with --dates dmy or --dates mdy."
                guard number != timeField else { throw file.error(at: date.place, doubt) }
                notes.append(file.note(at: date.place, doubt + " It is kept as text."))
            } else if parsers[number] == .serialDays {
                notes.append(
                    file.note(
                        "the numbers in \(field.name.quoted) are read as a spreadsheet's dates, where 45292 is 2024-01-01."
                    ))
            } else if parsers[number] == .text, roles[.name] != number, let stray = field.firstStrayText {
                notes.append(
                    file.note(
                        at: stray.place,
                        "\(stray.text.quoted) is not a number, so the whole field \(field.name.quoted) is text."))
                strayNotes[number] = notes.last
            }
        }
    }

    /// A copy in which the named fields are parsed as numbers, because the user has converted them since an earlier
    /// import.
    func parsingNumbers(in names: [String]) -> InferredSchema {
        var result = self
        for (number, field) in statistics.fields.enumerated()
        where parsers[number] == .text && names.contains(field.name) {
            result.parsers[number] = field.numberParser(numberFormat: numberFormat)
            result.notes.removeAll { $0 == strayNotes[number] }
        }
        return result
    }

    func timestamp(of record: SourceRecord) -> Timestamp? {
        time.timestamp(row: record.item?.number ?? record.line) { record.text(ofField: $0).trimmed }
    }

    /// What was chosen among the columns, where there was anything to choose from.
    func choices(for kind: Layer.Kind) -> [ColumnChoice] {
        guard !isRecorded else { return [] }
        return [positionChoice].compactMap { $0 } + time.choices
            + [moverChoice].compactMap { kind == .track ? $0 : nil }
    }

    /// The fields that go into the layer, by number.
    var fields: [Int] {
        statistics.fields.indices.filter { statistics.fields[$0].filled > 0 || statistics.fields[$0].isPresent }
    }

    /// The fields that are not part of the position or the time.
    private var freeFields: [Int] {
        fields.filter { number in
            let field = statistics.fields[number]
            return !field.hint.isPosition && statistics.axis(ofField: number) == nil && Self.reserved[field.name] == nil
                && ![timeField, time.fields?.clock, time.zoneField].contains(number)
        }
    }

    var nameField: Int? { roles[.name] }

    /// Whether these are timed points that move as a logger's do, or have only a fix's kind of fields.
    var looksLikeFixes: Bool {
        guard mayBeFixes, statistics.hasPosition, timeField != nil else { return false }
        return movesLikeFixes
            || freeFields.allSatisfy { number in
                let field = statistics.fields[number]
                return parsers[number] == nil || field.words.describesFix || field.hint.idRank != nil
                    || statistics.recordType == .place && field.name == "z"
            }
    }

    /// The layer's fields, in the order of ``fields``.
    func plannedFields(for kind: Layer.Kind) -> [LayerPlan.Field] {
        let builtIns = Set(kind.builtInFields.map(\.name))
        var taken = Set<String>()
        return fields.map { number in
            let field = statistics.fields[number]
            if let plan = declared?[field.name] { return plan }
            var plan = LayerPlan.Field(name: field.name, type: parsers[number]?.type)
            let unit = plan.type == .number ? field.unit : nil
            plan.label = field.hint.label ?? unit.map { "\(field.name.asLabel) (\($0))" }
            plan.domain = field.hint.domain
            plan.roles = roles.filter { $1 == number && (kind != .track || $0 == .time) }.map(\.key)
            let column: String? =
                switch field.name.lowercased() {
                case _ where statistics.axis(ofField: number) != nil: statistics.axis(ofField: number)
                case let name where Self.reserved[name] == kind: name
                // A fix's time always goes into the compact built-in column.
                case let name where number == timeField: name == "time" || kind == .track ? "time" : nil
                case "time": plan.type == nil && timeField == nil ? "time" : nil
                case _ where kind == .track && number == deviceField: "device"
                case let name where (name == "name" || name == "description") && builtIns.contains(name): name
                case "z" where kind == .track && statistics.recordType == .place && plan.type == .number: "altitude"
                // The built-in columns are in metres and seconds.
                case _ where kind == .track && [nil, "m", "m/s"].contains(unit):
                    field.words.fixColumn.flatMap { $0 != "device" && plan.type ?? .number == .number ? $0 : nil }
                default: nil
                }
            if let column, taken.insert(column).inserted {
                plan.builtIn = column
                plan.roles.removeAll { $0.rawValue == column }
            }
            return plan
        }
    }
}
