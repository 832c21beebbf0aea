import AmbitStore

/// What the records of one form have in common.
final class GroupSurvey {
    let form: SourceRecord.Form
    @exclusivity(unchecked) private(set) var count = 0
    @exclusivity(unchecked) private(set) var hasPosition = false
    private(set) var firstFault: (place: String, fault: String)?
    /// By the field's number.
    @exclusivity(unchecked) private(set) var fields: [FieldSurvey] = []
    /// The field that looks like the source's own id, and has a distinct value in every record.
    ///
    /// It may only number the rows. The loader sees that, and then matches records by their content.
    private(set) var idField: Int?
    /// Some of the records, until the roles have been guessed from them.
    @exclusivity(unchecked) var sample = RecordSample()

    private let facts: SourceFacts
    /// By the field's number, whether its values are looked at. A position's are not.
    @exclusivity(unchecked) private var isSurveyed: [Bool] = []
    /// How near to 0, 0 any record comes that is not there, in degrees.
    @exclusivity(unchecked) private var nearestToZero = Double.infinity

    init(form: SourceRecord.Form, facts: SourceFacts) { (self.form, self.facts) = (form, facts) }

    /// Whether rows at 0, 0 have no position. Geocoders write that when they fail, and no land is within 4° of there.
    var isZeroUnplaced: Bool { form == .row && nearestToZero.isFinite && nearestToZero > 4 && facts.declared.isEmpty }

    /// The built-in column that a field fills with half of the position.
    func axis(ofField number: Int) -> String? { form == .shape ? nil : fields[number].hint.axis }

    /// The names of its fields must have been taken.
    func add(_ record: SourceRecord) {
        count += 1
        for cell in record.cells where isSurveyed[cell.field] { fields[cell.field].add(cell, of: record) }
        if form != .fix { sample.offer(record, number: count) }
        if case .given(let given) = record.position, case let distance = max(abs(given.latitude), abs(given.longitude)),
            distance > 0
        {
            nearestToZero = min(nearestToZero, distance)
        }
        guard !hasPosition else { return }
        if let fault = record.geometry.map(\.fault) ?? (record.position.coordinate == nil ? record.position.fault : nil)
        {
            if firstFault == nil
                || firstFault?.fault == SourceRecord.Position.missing.fault && fault != firstFault?.fault
            {
                firstFault = (record.place, fault)
            }
        } else {
            hasPosition = true
        }
    }

    /// `isAlone` if the file has no other form of record. If it has, an empty column is taken to be theirs.
    func finish(isAlone: Bool) {
        takeNewNames()
        let isTable = form == .row || facts.positionColumns != nil
        for number in fields.indices where isTable && fields[number].filled == 0 {
            let isNamed = fields[number].name != FieldNames.placeholder(forColumn: number)
            fields[number].isPresent = axis(ofField: number) != nil || isAlone && isNamed && isSurveyed[number]
        }
        let candidates = fields.indices.filter { fields[$0].idRank != nil }
        idField = candidates.filter { fields[$0].isDistinct(among: count) }.min {
            fields[$0].idRank ?? 0 < fields[$1].idRank ?? 0
        }
        idField = idField ?? fields.firstIndex { $0.numbersRows(among: count) }
    }

    func takeNewNames() {
        for name in facts.names.all[fields.count...] {
            var hint = facts.names.hints[name] ?? .init()
            if facts.options.timeFields?.first?.lowercased() == name.lowercased() { hint.isTime = true }
            fields.append(FieldSurvey(name: name, hint: hint, expectsDates: facts.options.dateOrder != nil))
            isSurveyed.append(!fields[fields.count - 1].hint.isDropped && axis(ofField: fields.count - 1) == nil)
        }
    }
}
