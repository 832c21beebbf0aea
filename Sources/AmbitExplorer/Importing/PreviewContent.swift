import AmbitFormats
import AmbitStore
import AmbitSupport

/// How a source would be read, with the controls that correct it. Nothing has been stored yet.
package struct PreviewContent: Sendable, Encodable {
    package struct Option: Hashable, Sendable, Encodable {
        package let value: String
        package let label: String
    }

    /// A menu, whose choice is a value of the ``ImportForm``.
    package struct Control: Hashable, Sendable, Encodable {
        package let name: String
        package let label: String
        package let options: [Option]
        package let chosen: String
    }

    /// A choice that the importer cannot make without the user.
    package struct Question: Hashable, Sendable, Encodable {
        package struct Answer: Hashable, Sendable, Encodable {
            package let label: String
            package let values: [String: String]
        }

        package let text: String
        package let answers: [Answer]
    }

    private static let (mostTables, mostColumns) = (20, 40)
    private static let encodings = [
        ("UTF-8", "Unicode"), ("UTF-16LE", "Unicode"), ("WINDOWS-1252", "Western European"),
        ("WINDOWS-1250", "Central European"), ("WINDOWS-1251", "Cyrillic"), ("KOI8-R", "Cyrillic"),
        ("WINDOWS-1253", "Greek"),
        ("WINDOWS-1254", "Turkish"), ("WINDOWS-1255", "Hebrew"), ("WINDOWS-1256", "Arabic"), ("WINDOWS-1257", "Baltic"),
        ("WINDOWS-1258", "Vietnamese"), ("CP874", "Thai"), ("CP932", "Japanese"), ("EUC-JP", "Japanese"),
        ("CP949", "Korean"),
        ("GB18030", "Simplified Chinese"), ("BIG5", "Traditional Chinese"), ("MACINTOSH", "Classic Mac"),
        ("CP850", "DOS"),
    ]

    /// A line for each file, sheet or layer in the source.
    package private(set) var summaries: [String] = []
    /// The name of the table that is previewed, if the source has several.
    package private(set) var shownTable: String?
    package private(set) var columns: [String] = []
    /// The columns that give the position, the time, the zone or the mover.
    package private(set) var chosenColumns: [String] = []
    package private(set) var rows: [[String]] = []
    package private(set) var controls: [Control] = []
    package private(set) var questions: [Question] = []
    package private(set) var warnings: [String] = []
    package private(set) var problem: String?
    package private(set) var canImport = false

    init(_ preview: ImportPreview, form: ImportForm) {
        let tables = preview.tables
        summaries = tables.prefix(Self.mostTables).map { table in
            let contents =
                table.problem == nil
                ? table.records.counting(Self.noun(of: table, form)) : "cannot be imported as it is"
            return "\(tables.count > 1 ? table.source : table.format): \(contents)"
        }
        if tables.count > Self.mostTables { summaries.append("And \((tables.count - Self.mostTables).grouped) more") }
        canImport = tables.contains { $0.problem == nil && !$0.choices.contains(where: \.isDoubtful) }
        let sound = tables.filter { $0.problem == nil }
        let doubtful = sound.first { $0.choices.contains(where: \.isDoubtful) }
        guard let table = doubtful ?? sound.first(where: { !$0.choices.isEmpty }) ?? sound.first ?? tables.first else {
            problem = "Nothing in it can be imported."
            return
        }
        shownTable = tables.count > 1 ? table.source : nil
        chosenColumns = table.choices.flatMap(\.columns)
        let shown = table.columns.indices.filter { $0 < Self.mostColumns || chosenColumns.contains(table.columns[$0]) }
        columns = shown.map { table.columns[$0] }
        rows = table.rows.map { row in shown.map { $0 < row.count ? row[$0] : "" } }
        controls = Self.controls(of: table, form)
        questions = table.choices.filter(\.isDoubtful).map(Self.question)
        problem = table.problem.map(ImportForm.withoutFlags)
        warnings = (tables.compactMap { $0.source == table.source ? nil : $0.problem } + table.warnings)
            .prefix(Self.mostTables).map(ImportForm.withoutFlags)
    }

    /// Keeps what was shown, so that the choice which failed can be changed back.
    mutating func refuse(_ form: ImportForm, because reason: String) {
        (problem, canImport, questions) = (ImportForm.withoutFlags(reason), false, [])
        controls = controls.map {
            Control(name: $0.name, label: $0.label, options: $0.options, chosen: form.values[$0.name] ?? $0.chosen)
        }
    }

    private static func isPlainTable(_ table: ImportPreview.Table, _ form: ImportForm) -> Bool {
        table.kind == .places && form.values["as"] == "table"
    }

    private static func noun(of table: ImportPreview.Table, _ form: ImportForm) -> String {
        isPlainTable(table, form) ? "item" : table.kind == .track ? "fix" : table.kind == .shapes ? "shape" : "place"
    }

    private static func controls(of table: ImportPreview.Table, _ form: ImportForm) -> [Control] {
        func choice(_ subject: ColumnChoice.Subject) -> ColumnChoice? { table.choices.first { $0.subject == subject } }
        func menu(_ subject: ColumnChoice.Subject, _ label: String, none: String, others: [String]) -> Control {
            let chosen = choice(subject)?.columns ?? []
            let lists = ([chosen] + (choice(subject)?.candidates ?? []) + others.map { [$0] }).filter { !$0.isEmpty }
                .uniqued()
            let options = lists.map { Option(value: ImportForm.value(of: $0), label: $0.joined(separator: " and ")) }
            return Control(
                name: subject.rawValue, label: label,
                options: [Option(value: ImportForm.value(of: []), label: none)] + options,
                chosen: form.values[subject.rawValue] ?? ImportForm.value(of: chosen))
        }
        var controls: [Control] = []
        if table.kind != .shapes {
            let kinds = [("places", "Places"), ("track", "A track"), ("table", "A table, with no positions")]
            controls.append(
                Control(
                    name: "as", label: "Read as", options: kinds.map { Option(value: $0, label: $1) },
                    chosen: form.values["as"] ?? table.kind.rawValue))
        }
        if choice(.position) != nil || table.problem != nil && !table.columns.isEmpty {
            let position = choice(.position)?.columns ?? []
            let options = [Option(value: "", label: "None")] + table.columns.map { Option(value: $0, label: $0) }
            controls += [("latitude", position.first), ("longitude", position.last)].map { axis, column in
                Control(name: axis, label: axis.asLabel, options: options, chosen: form.values[axis] ?? column ?? "")
            }
        }
        if !table.choices.isEmpty {
            controls.append(menu(.time, "Time", none: "None", others: table.columns))
            if choice(.time)?.columns.isEmpty == false || form.values["zone"] != nil {
                controls.append(menu(.zone, "Time zone", none: "As written", others: []))
            }
            if table.kind == .track || form.values["mover"] != nil {
                controls.append(menu(.mover, "Mover", none: "All one", others: table.columns))
            }
        }
        if let found = form.values["encoding"] ?? table.encoding ?? (table.problem == nil ? nil : "") {
            let known = encodings.map { Option(value: $0, label: "\($1) (\($0))") }
            let own =
                known.contains { $0.value == found }
                ? [] : [Option(value: found, label: found.isEmpty ? "Automatic" : found)]
            controls.append(Control(name: "encoding", label: "Encoding", options: own + known, chosen: found))
        }
        return controls
    }

    private static func question(about choice: ColumnChoice) -> Question {
        Question(
            text: "Which gives the \(choice.subject.rawValue)?",
            answers: choice.candidates.filter { !$0.isEmpty }.prefix(6).map { columns in
                Question.Answer(
                    label: columns.joined(separator: " and "),
                    values: choice.subject == .position
                        ? ["latitude": columns[0], "longitude": columns[columns.count - 1]]
                        : [choice.subject.rawValue: ImportForm.value(of: columns)])
            })
    }
}
