import AmbitStore

/// The first of an import's two passes over a file. It finds every fault, and learns what the fields hold.
///
/// It needs no store, so a bad file is refused before anything is locked, let alone written.
struct SourceSurvey {
    let file: SourceFile
    let format: SourceFormat
    let names: FieldNames
    /// One for each form of record that the file has.
    private(set) var groups: [GroupSurvey] = []
    private(set) var notes: [String] = []

    /// `progress` hears of the bytes and the records read so far.
    init(of file: SourceFile, options: ImportOptions, progress: @escaping (Int, Int) throws -> Void) throws {
        self.file = file
        format = try SourceFormat(of: file, options: options)
        names = FieldNames(of: file)
        let all = SourceRecord.Form.allCases.map { [names] in GroupSurvey(form: $0, names: names, options: options) }
        let stream = try TextStream(file) { try progress($0, all.reduce(0) { $0 + $1.count }) }
        notes = try format.read(stream, names: names) { all[$0.form.rawValue].add($0) }
        groups = all.filter { $0.count > 0 }
        if groups.isEmpty {
            let empty =
                if case .csv = format { all[SourceRecord.Form.row.rawValue] } else {
                    all[SourceRecord.Form.place.rawValue]
                }
            groups = [empty]
            notes.append(file.note("it has no records."))
        }
        for group in groups { group.finish() }
        if options.tableKind != .table || options.positionFields != nil { try requirePositions(options) }
    }

    private func requirePositions(_ options: ImportOptions) throws {
        let fields = "Its fields are \(listing(names.all))."
        if let table = groups.first(where: { $0.form == .row }), table.positionColumns == nil {
            if let chosen = options.positionFields {
                let name = [chosen.latitude, chosen.longitude].first { !names.all.contains($0) } ?? chosen.longitude
                throw AmbitError(
                    .unknownField, about: name,
                    file.note("there is no column \(name.quoted). \(suggestion(for: name, among: names.all))"))
            }
            throw file.error(
                "expected columns for latitude and longitude, found \(listing(names.all)). Name them with --latitude and "
                    + "--longitude, or import the rows without positions with --as table.")
        }
        guard groups.allSatisfy({ $0.count > 0 && !$0.hasPosition }), let first = groups[0].firstFault else { return }
        throw file.error(
            at: first.place,
            "\(first.fault), and no other record has a usable position; expected WGS 84 degrees. "
                + "\(names.all.isEmpty ? "" : fields + " ")Choose other columns with --latitude and --longitude, or do without positions with --as table."
        )
    }
}
