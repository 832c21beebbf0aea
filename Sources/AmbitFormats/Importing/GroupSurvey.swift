import AmbitStore

/// What the records of one form have in common.
final class GroupSurvey {
    let form: SourceRecord.Form
    private(set) var count = 0
    private(set) var hasPosition = false
    private(set) var firstFault: (place: String, fault: String)?
    /// By the field's number.
    private(set) var fields: [FieldSurvey] = []
    private(set) var positionColumns: PositionColumns?
    /// The field that looks like the source's own id, and has a distinct value in every record.
    private(set) var idField: Int?

    private let names: FieldNames
    private let options: ImportOptions

    init(form: SourceRecord.Form, names: FieldNames, options: ImportOptions) {
        (self.form, self.names, self.options) = (form, names, options)
    }

    func position(of record: SourceRecord) -> SourceRecord.Position {
        guard let columns = positionColumns else { return record.position }
        return .init(
            latitude: record.text(ofField: columns.latitude).trimmed,
            longitude: record.text(ofField: columns.longitude).trimmed)
    }

    func add(_ record: SourceRecord) {
        if fields.count < names.all.count { takeNewNames() }
        count += 1
        for cell in record.cells
        where cell.field != positionColumns?.latitude && cell.field != positionColumns?.longitude {
            fields[cell.field].add(cell, of: record)
        }
        guard !hasPosition else { return }
        if let fault = record.geometry.map(\.fault) ?? position(of: record).faultIfUnusable {
            if firstFault == nil { firstFault = (record.place, fault) }
        } else {
            hasPosition = true
        }
    }

    func finish() {
        takeNewNames()
        let candidates = fields.indices.filter { fields[$0].words.idRank != nil }
        idField = candidates.filter { fields[$0].isDistinct(among: count) }.min {
            fields[$0].words.idRank ?? 0 < fields[$1].words.idRank ?? 0
        }
    }

    private func takeNewNames() {
        guard fields.count < names.all.count else { return }
        fields += names.all[fields.count...].map(FieldSurvey.init)
        guard form == .row else { return }
        positionColumns = PositionColumns(among: names.all, options: options)
        for index in fields.indices {
            fields[index].isPresent = fields[index].name != FieldNames.placeholder(forColumn: index)
        }
    }
}

extension SourceRecord.Position {
    fileprivate var faultIfUnusable: String? { coordinate == nil ? fault : nil }
}
