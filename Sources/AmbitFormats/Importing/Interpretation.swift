import AmbitStore

/// What a survey's fields are taken to mean: their types, and which ones are the time, the name and the id.
struct Interpretation {
    let survey: GroupSurvey
    /// By the field's number. Nil where the field has no values.
    private(set) var readings: [FieldReading?]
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
    /// Whether the format leaves it open if these points are places or fixes.
    private let mayBeFixes: Bool
    private let isRecorded: Bool
    /// For each field that odd values make text, the note that says so.
    private var strayNotes: [Int: String] = [:]
    private var spelling = NumberSpelling.decimalPoint

    var timeField: Int? { time.fields?.date }

    /// The fields that fill Ambit's own columns, and the kind of layer that has each.
    private static let reserved: [String: Layer.Kind] = ["ambit_flag": .track, "ambit_heights": .shapes]

    init(of survey: GroupSurvey, in source: SourceSurvey, options: ImportOptions) throws {
        defer { survey.sample = RecordSample() }
        let (fields, file) = (survey.fields, source.file)
        (self.survey, isRecorded) = (survey, source.format.isRecorded)
        positionChoice = source.facts.positionColumns?.choice
        if let list = source.facts.declared[survey.form] {
            let byName = Dictionary(list.map { ($0.name, $0) }) { first, _ in first }
            let timed = list.first { $0.builtIn == "time" } ?? list.first { $0.roles.contains(.time) }
            (declared, mayBeFixes) = (byName, false)
            time = TimeColumns(declared: fields.firstIndex { $0.name == timed?.name })
            readings = fields.map {
                byName[$0.name]?.type.map(FieldReading.init)
                    ?? $0.reading(asTime: false, spelling: .decimalPoint, dateOrder: nil)
            }
            return
        }
        let isGeoJSON = if case .geoJSON = source.format { true } else { false }
        (declared, mayBeFixes) = (nil, survey.form == .row || isGeoJSON && survey.form == .place && survey.count > 1)
        let time = TimeColumns(of: survey, options: options)
        self.time = time

        let proven = Set(
            fields.compactMap(\.provenSpelling)
                + (source.facts.positionColumns?.hasDecimalCommas == true ? [.decimalComma] : []))
        var spelling = proven == [.decimalComma] ? NumberSpelling.decimalComma : .decimalPoint
        if let doubtful = fields.first(where: \.hasDoubtfulCommas) {
            if proven.isEmpty, case .csv(let dialect) = source.format, dialect.separator == UInt8(ascii: ";") {
                spelling = .decimalComma
            }
            let meaning = spelling == .decimalComma ? "decimal marks" : "thousands separators"
            notes.append(file.note("the commas in \(doubtful.name.quoted) are read as \(meaning)."))
        }
        self.spelling = spelling
        readings = fields.indices.map { number in
            options.numberFields.position(of: fields[number].name) != nil
                ? fields[number].numberReading(spelling: spelling)
                : fields[number].reading(
                    asTime: number == time.fields?.date, spelling: spelling, dateOrder: options.dateOrder,
                    zone: time.zone)
        }

        if survey.form != .fix {
            let types = freeFields.compactMap { number in readings[number].map { (number, $0.type) } }
            roles = RoleGuess(for: survey, types: Dictionary(uniqueKeysWithValues: types)).fields
        }
        roles[.time] = timeField
        if let unread = time.unreadZoneField {
            notes.append(
                file.note(
                    "the zones in \(fields[unread].name.quoted) are not known, so they are not used. Name one with --zone."
                ))
        }
        if timeField == nil, options.timeFields == nil, survey.form == .fix,
            let unread = fields.first(where: { $0.name == "time" && $0.filled > 0 })
        {
            notes.append(
                file.note(
                    "the values of \(unread.name.quoted) cannot be read as times, so the fixes are untimed. Expected ISO 8601."
                ))
        }
        if mayBeFixes && timeField != nil && options.tableKind == nil
            || options.tableKind == .track && survey.form != .fix
        {
            let movement = Movement(of: survey, free: freeFields, time: time, options: options)
            (deviceField, moverChoice) = (movement.moverField, movement.choice)
            movesLikeFixes = movement.isTrack(survey, free: freeFields, readings: readings)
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
            } else if readings[number] == .serialDays {
                notes.append(
                    file.note(
                        "the numbers in \(field.name.quoted) are read as a spreadsheet's dates, where 45292 is 2024-01-01."
                    ))
            } else if readings[number] == .text, roles[.name] != number, let stray = field.strayText {
                notes.append(
                    file.note(
                        at: stray.place,
                        "\(stray.text.quoted) is not a number, so the whole field \(field.name.quoted) is text."))
                strayNotes[number] = notes.last
            }
        }
    }

    /// The same, but with fields that the user has made numbers since an earlier import.
    func readingNumbers(in names: [String]) -> Interpretation {
        var result = self
        for (number, field) in survey.fields.enumerated() where readings[number] == .text && names.contains(field.name)
        {
            result.readings[number] = field.numberReading(spelling: spelling)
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
    var fields: [Int] { survey.fields.indices.filter { survey.fields[$0].filled > 0 || survey.fields[$0].isPresent } }

    /// Those of them that are no part of the position or the time.
    private var freeFields: [Int] {
        fields.filter { number in
            let field = survey.fields[number]
            return !field.hint.isPosition && survey.axis(ofField: number) == nil && Self.reserved[field.name] == nil
                && ![timeField, time.fields?.clock, time.zoneField].contains(number)
        }
    }

    var nameField: Int? { roles[.name] }

    /// Whether these are timed points that move as a logger's do, or have only a fix's kind of fields.
    var looksLikeFixes: Bool {
        guard mayBeFixes, survey.hasPosition, timeField != nil else { return false }
        return movesLikeFixes
            || freeFields.allSatisfy { number in
                let field = survey.fields[number]
                return readings[number] == nil || field.words.describesFix || field.hint.idRank != nil
                    || survey.form == .place && field.name == "z"
            }
    }

    /// The layer's fields, in the order of ``fields``.
    func plannedFields(for kind: Layer.Kind) -> [LayerPlan.Field] {
        let builtIns = Set(kind.builtInFields.map(\.name))
        var taken = Set<String>()
        return fields.map { number in
            let field = survey.fields[number]
            if let plan = declared?[field.name] { return plan }
            var plan = LayerPlan.Field(name: field.name, type: readings[number]?.type)
            let unit = plan.type == .number ? field.unit : nil
            plan.label = field.hint.label ?? unit.map { "\(field.name.asLabel) (\($0))" }
            plan.roles = roles.filter { $1 == number && (kind != .track || $0 == .time) }.map(\.key)
            let column: String? =
                switch field.name.lowercased() {
                case _ where survey.axis(ofField: number) != nil: survey.axis(ofField: number)
                case let name where Self.reserved[name] == kind: name
                // A fix's time always goes into the compact built-in column.
                case let name where number == timeField: name == "time" || kind == .track ? "time" : nil
                case "time": plan.type == nil && timeField == nil ? "time" : nil
                case _ where kind == .track && number == deviceField: "device"
                case let name where (name == "name" || name == "description") && builtIns.contains(name): name
                case "z" where kind == .track && survey.form == .place && plan.type == .number: "altitude"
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
