import AmbitStore

/// What a survey's fields are taken to mean: their types, and which ones are the time, the name and the id.
struct Interpretation {
    let survey: GroupSurvey
    /// By the field's number. Nil where the field has no values.
    let readings: [FieldReading?]
    let timeField: Int?
    /// A column of times of day that completes the dates of `timeField`.
    let clockField: Int?
    private(set) var notes: [String] = []

    init(of survey: GroupSurvey, in source: SourceSurvey, options: ImportOptions) throws {
        self.survey = survey
        let (fields, file) = (survey.fields, source.file)
        let timed = fields.indices.filter { fields[$0].holdsTimes }
        let time = timed.min { fields[$0].words.timeRank ?? .max < fields[$1].words.timeRank ?? .max }
        timeField = time
        clockField = time.flatMap {
            fields[$0].words.words.contains("date") && !fields[$0].hasClock
                ? fields.firstIndex(where: \.holdsClocks) : nil
        }

        let proven = Set(fields.compactMap(\.provenSpelling))
        var spelling = proven == [.decimalComma] ? NumberSpelling.decimalComma : .decimalPoint
        if let doubtful = fields.first(where: \.hasDoubtfulCommas) {
            if proven.isEmpty, case .csv(let dialect) = source.format, dialect.separator == UInt8(ascii: ";") {
                spelling = .decimalComma
            }
            let meaning = spelling == .decimalComma ? "decimal marks" : "thousands separators"
            notes.append(file.note("the commas in \(doubtful.name.quoted) are read as \(meaning)."))
        }
        readings = fields.indices.map {
            fields[$0].reading(asTime: $0 == time, spelling: spelling, dateOrder: options.dateOrder)
        }

        for (number, field) in fields.enumerated() {
            if field.hasAmbiguousDates, options.dateOrder == nil, let date = field.ambiguousDate {
                let doubt =
                    "\(date.text.quoted) in \(field.name.quoted) could have the day or the month first. Say which with --dates dmy or --dates mdy."
                guard number != time else { throw file.error(at: date.place, doubt) }
                notes.append(file.note(at: date.place, doubt + " It is kept as text."))
            } else if readings[number] == .serialDays {
                notes.append(
                    file.note(
                        "the numbers in \(field.name.quoted) are read as a spreadsheet's dates, where 45292 is 2024-01-01."
                    ))
            } else if readings[number] == .text, field.words.nameRank == nil, let stray = field.strayText {
                notes.append(
                    file.note(
                        at: stray.place,
                        "\(stray.text.quoted) is not a number, so the whole field \(field.name.quoted) is text."))
            }
        }
    }

    func timestamp(of record: SourceRecord) -> Timestamp? {
        guard let timeField, let time = readings[timeField]?.timestamp(record.text(ofField: timeField).trimmed) else {
            return nil
        }
        return clockField.flatMap { time.at(clock: record.text(ofField: $0).trimmed) } ?? time
    }

    /// The fields that go into the layer, by number.
    var fields: [Int] {
        survey.fields.indices.filter { number in
            let field = survey.fields[number]
            return field.filled > 0
                || field.isPresent && (survey.form != .row || field.name != FieldNames.placeholder(forColumn: number))
        }
    }

    var deviceField: Int? { fields.first { survey.fields[$0].words.fixColumn == "device" } }

    /// Whether these are timed rows that have only a fix's kind of fields. In order, they are a track.
    var looksLikeFixes: Bool {
        guard survey.form == .row, let position = survey.positionColumns, timeField != nil else { return false }
        let known = [position.latitude, position.longitude, timeField, clockField]
        return fields.allSatisfy { known.contains($0) || survey.fields[$0].words.describesFix || readings[$0] == nil }
    }

    /// The layer's fields, in the order of ``fields``.
    func plannedFields(for kind: Layer.Kind) -> [LayerPlan.Field] {
        func best(_ rank: (NameWords) -> Int?) -> Int? {
            fields.compactMap { number in rank(survey.fields[number].words).map { ($0, number) } }
                .filter { readings[$1] == .text || $0 == 0 }.min(by: <)?.1
        }
        let roles: [(FieldRole, Int?)] = [
            (.name, best(\.nameRank)), (.description, best(\.descriptionRank)), (.time, timeField),
        ]
        let builtIns = Dictionary(uniqueKeysWithValues: kind.builtInFields.map { ($0.name, $0.type) })
        var taken = Set<String>()
        return fields.map { number in
            let field = survey.fields[number]
            var plan = LayerPlan.Field(name: field.name, type: readings[number]?.type)
            let role = roles.first { $0.1 == number }?.0
            if number == survey.positionColumns?.latitude || number == survey.positionColumns?.longitude {
                plan.builtIn = number == survey.positionColumns?.latitude ? "latitude" : "longitude"
            } else if let role, builtIns[role.rawValue] != nil {
                // A fix's time always goes into the compact built-in column.
                let fillsBuiltIn = field.name.lowercased() == role.rawValue || kind == .track
                if fillsBuiltIn { plan.builtIn = role.rawValue } else { plan.role = role }
            } else if field.name.lowercased() == "time", plan.type == nil, timeField == nil {
                plan.builtIn = "time"
            } else if kind == .track, let column = field.words.fixColumn,
                column == "device" || plan.type ?? .number == .number,
                taken.insert(column).inserted
            {
                plan.builtIn = column
            }
            return plan
        }
    }
}
