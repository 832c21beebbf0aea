import AmbitStore

/// Finds where each row of a table is, whatever format the table came in.
struct TableRows {

    private let sink: RecordSink
    private let columns: PositionColumns?
    private let recordingColumn: Int?
    /// The columns of the commonest kind of position, two plain angles, which is worth reading without `columns`.
    private var plainPair: (latitude: Int, longitude: Int)?
    private let geometryColumn: Int?
    private let header: [String]
    private var lastRecording: [UInt8] = []
    /// The coordinate systems that the geometries have named, by number.
    private var systems: [Int: CoordinateSystem] = [:]
    private var rowCount = 0

    init(header: [String], positions columns: PositionColumns?, sink: RecordSink) throws {
        (self.sink, self.columns, recordingColumn) = (sink, columns, header.firstIndex(of: ReservedField.recording))
        (self.header, geometryColumn) = (header, columns?.geometry)
        let (context, names) = (sink.context, sink.names)
        for name in header { try names.number(of: name) }
        for case let column? in [columns?.geometry, recordingColumn] {
            names.hints[header[column], default: .init()].isDropped = true
        }
        if let column = columns?.geometry, columns?.holdsFeatures == true {
            names.hints[header[column]] = .init(isPosition: true)
        }
        switch columns?.point {
        case .pair(let latitude, let longitude):
            if latitude.isPlain, longitude.isPlain { plainPair = (latitude.degrees, longitude.degrees) }
            for column in latitude.companions + longitude.companions {
                names.hints[header[column], default: .init()].isPosition = true
            }
            for (column, axis) in [(latitude.degrees, "latitude"), (longitude.degrees, "longitude")] {
                if context.system?.toDegrees != nil {
                    names.hints[header[column], default: .init()].isPosition = true
                } else if context.options.swapsAxes {
                    names.hints[header[column], default: .init()].isDropped = true
                } else {
                    names.hints[header[column], default: .init()].axis = axis
                }
            }
        case .combined(let column, _, let isGuess):
            names.hints[header[column], default: .init()].isPosition = true
            if isGuess, !context.options.swapsAxes {
                sink.note(
                    "\(header[column].quoted) is read as a latitude and then a longitude. If it is the other way round, use --swap-axes."
                )
            }
        case .mapLink, nil: break
        }
    }

    mutating func emit(_ row: inout SourceRecord) throws {
        row.recordType = .row
        rowCount += 1
        if let column = geometryColumn, case let text = row.text(ofField: column).trimmed, !text.isEmpty {
            guard var geometry = GeometryCell.geometry(text) else {
                row.position = .unreadable(String(utf8: text))
                if let sort = kindOfNonRecord(row) { return sink.skipEntry(sort) }
                return try sink.emit(&row)
            }
            if let toDegrees = try system(of: text, at: row)?.toDegrees {
                geometry.points = geometry.points.map { (toDegrees($0.coordinate), $0.z) }
                geometry.shape = geometry.shape.mapVertices(toDegrees)
            }
            return try sink.emit(&row, at: geometry, pointsAs: .row)
        }
        if let (latitude, longitude) = plainPair {
            row.position = .init(
                latitude: row.text(ofField: latitude).trimmed, longitude: row.text(ofField: longitude).trimmed)
        } else {
            row.position = columns?.point?.position { row.text(ofField: $0).trimmed } ?? .missing
        }
        if row.position.coordinate == nil, let sort = kindOfNonRecord(row) { return sink.skipEntry(sort) }
        guard let recordingColumn, case let recording = row.text(ofField: recordingColumn), !recording.isEmpty else {
            return try sink.emit(&row)
        }
        if !recording.elementsEqual(lastRecording) {
            lastRecording = Array(recording)
            sink.startRecording(named: nil)
        }
        try sink.emit(fix: &row)
    }

    /// The system that a geometry's cell names, unless the user has named one.
    private mutating func system(of text: ArraySlice<UInt8>, at row: SourceRecord) throws -> CoordinateSystem? {
        guard sink.context.system == nil, let srid = GeometryCell.srid(of: text), srid != 0 else { return nil }
        if systems[srid] == nil { systems[srid] = try sink.system(named: String(srid), at: row.place) }
        return systems[srid]
    }

    private static let totalWords: Set = [
        "total", "totals", "grandtotal", "subtotal", "sum", "average", "mean", "summe", "gesamt", "totaal", "totale",
        "totalgeneral", "итого", "合計", "合计",
    ]
    private static let angleUnits: Set = [
        "deg", "degree", "degrees", "dd", "decimal", "grad", "wgs84", "wgs", "m", "ft", "metres", "meters", "float",
        "double",
    ]

    /// If a row without a position is part of the table's layout, such as a row of totals, its kind. Otherwise nil.
    private func kindOfNonRecord(_ row: SourceRecord) -> String? {
        guard let column = columns?.mainColumn else { return nil }
        let text = String(utf8: row.text(ofField: column).trimmed.prefix(100))
        if text == header[column] { return "repeated header" }
        if rowCount <= 2, Self.holdsUnits(row, position: text) { return "row of units" }
        guard let first = row.cells.firstIndex(where: { !$0.range.isEmpty }), row.cells[first].range.count < 20,
            row.cells[(first + 1)...].allSatisfy({ $0.range.isEmpty || Self.isQuantity(row[$0]) }),
            Self.totalWords.contains(NameWords(String(utf8: row[row.cells[first]])).joined)
        else { return nil }
        return "row of totals"
    }

    /// `position` is the text in the row's first column of positions.
    private static func holdsUnits(_ row: SourceRecord, position: String) -> Bool {
        let texts = row.cells.map { row[$0].trimmed }.filter { !$0.isEmpty && !isMissingMarker($0) }
        guard !texts.isEmpty, !texts.contains(where: { $0[$0.startIndex].isDigit }) else { return false }
        return NameWords(position).mentions(angleUnits) || position == "°"
            || texts.allSatisfy { "([".utf8.contains($0[$0.startIndex]) || Amount(Array("1".utf8)[...] + $0) != nil }
    }

    private static func isQuantity(_ text: ArraySlice<UInt8>) -> Bool {
        NumberFormat.allCases.contains { $0.lenientNumber(text) != nil } || isMissingMarker(text)
            || Amount(text) != nil
    }
}

extension NoSpatialData {
    static func table(withoutPositionsAmong names: [String]) -> NoSpatialData {
        NoSpatialData(
            reason: "it has no columns of positions",
            advice:
                "expected columns for latitude and longitude, found \(listing(names)). Name them with --latitude and "
                + "--longitude, or import the rows without positions with --as table.")
    }
}
