import AmbitStore

/// One file, table or service layer, in a format that a reader takes.
struct Dataset {
    var file: SourceFile
    let format: SourceFormat
    /// Whether it was found in a folder, an archive or the like. It is then skipped, not refused, if it has no
    /// positions.
    let isOptional: Bool
    /// The name of the original format, where Ambit reads a converted copy.
    var formatName: String?
    /// Whether its coordinates were asked for in a known system, so that the user's options do not apply to them.
    var isInKnownSystem = false
    var credit: String?
    /// Set if it is known to lack some of its source's records.
    var incompleteReason: String?
    /// The field that was the primary key of the table that it was converted from.
    var keyField: String?
}

/// A kind of file that Ambit reads. It is told from the content, never from the name.
enum SourceFormat {
    case csv(CSVDialect)
    case jsonTable(JSONTable)
    case database(DatabaseTable)
    case geoJSON, esri, gpx, kml, tcx, fit
    /// Google Takeout's `Records.json`, which has raw fixes.
    case records
    /// Google's visits, activities and paths.
    case timeline
    case overland, ownTracksRecorder
    case ownTracks(key: String?)
    /// Records of one of Ambit's own exports, which have been parsed already.
    case exported(name: String, isRecorded: Bool, read: (RecordSink) throws -> Void)

    private static let xmlRoots: [String: @Sendable () -> SourceFormat] = [
        "gpx": { .gpx }, "TrainingCenterDatabase": { .tcx }, "kml": { .kml }, "Document": { .kml }, "Folder": { .kml },
        "Placemark": { .kml },
    ]

    /// Tells the formats that are text apart.
    init(textOf file: SourceFile, options: ImportOptions) throws {
        let sample = try TextStream(file, encoding: options.encoding).next()
        let start = sample.drop { $0.isSpace || $0 == 0x1E }
        guard !start.isEmpty else { throw NoSpatialData(reason: "the file is empty") }
        if let mark = ["```", "//", "/*"].first(where: { start.starts(with: $0.utf8) }) {
            throw NoSpatialData(
                reason: "it starts with \(mark), as a comment or a code fence does", advice: "remove that.",
                place: "line 1")
        }
        // A table's first column may well be called "[id]", so a bracket alone is not enough.
        if start.first == UInt8(ascii: "{") || start.first == UInt8(ascii: "[") && Self.opensJSONArray(start) {
            try self.init(json: TextStream(file, encoding: options.encoding), options: options)
        } else if start.first == UInt8(ascii: "<") {
            if let noData = Self.nonSpatialXML(start) { throw noData }
            // Without a root element it is malformed, and the GPX reader will report the parser's error.
            self = XMLStream.rootName(in: start).flatMap { Self.xmlRoots[$0]?() } ?? .gpx
        } else if sample.prefix(4096).count(where: { $0 < 9 || (14..<27).contains($0) }) * 20 > min(sample.count, 4096)
        {
            throw NoSpatialData(reason: "this is not text")
        } else if OwnTracksReader.isRecorderFile(start) {
            self = .ownTracksRecorder
        } else {
            self = try .csv(CSVDialect(sample: sample, file: file, options: options))
        }
    }

    /// If the text is XML or HTML of a kind that holds no spatial data, the error that says so.
    static func nonSpatialXML(_ start: ArraySlice<UInt8>) -> NoSpatialData? {
        guard start.first == UInt8(ascii: "<") else { return nil }
        // Most HTML is not well-formed XML, so libxml2 may find no root in it.
        var html: String? { String(utf8: start.prefix(4096)).contains(/(?i)<(!doctype )?html/) ? "html" : nil }
        guard let root = XMLStream.rootName(in: start) ?? html, xmlRoots[root] == nil else { return nil }
        if root.lowercased() == "html" {
            return NoSpatialData(
                reason: "this is a web page", advice: "expected the data itself. Look for its download link.")
        }
        return NoSpatialData(
            reason: "this is XML, but not GPX, KML or TCX",
            advice: root == "HealthData"
                ? "Apple Health keeps its routes in the folder workout-routes."
                : "expected <gpx>, <kml> or <TrainingCenterDatabase>, found <\(root.printable)>.")
    }

    var name: String {
        switch self {
        case .csv: "CSV"
        case .jsonTable: "JSON"
        case .database(let table): table.isCoreData ? "Core Data" : "SQLite"
        case .geoJSON: "GeoJSON"
        case .esri: "Esri JSON"
        case .gpx: "GPX"
        case .kml: "KML"
        case .tcx: "TCX"
        case .fit: "FIT"
        case .records: "Google Records"
        case .timeline: "Google Timeline"
        case .overland: "Overland"
        case .ownTracks, .ownTracksRecorder: "OwnTracks"
        case .exported(let name, _, _): name
        }
    }

    /// For a table, its columns' names and where its positions are.
    var table: (header: [String], positions: PositionColumns?)? {
        switch self {
        case .csv(let table): (table.header, table.positions)
        case .jsonTable(let table): (table.header, table.positions)
        case .database(let table): (table.header, table.positions)
        default: nil
        }
    }

    /// Whether it comes from a GPS receiver, in degrees. The files of one folder or archive then share their layers.
    var isRecorded: Bool {
        switch self {
        case .csv, .jsonTable, .database, .geoJSON, .esri, .kml: false
        case .exported(_, let isRecorded, _): isRecorded
        default: true
        }
    }

    func read(into sink: RecordSink) throws {
        switch self {
        case .csv(let dialect): try CSVReader(dialect: dialect).read(into: sink)
        case .jsonTable(let table): try table.read(into: sink)
        case .database(let table): try table.read(into: sink)
        case .geoJSON: try GeoJSONReader(into: sink).read()
        case .esri: try EsriReader(sink: sink).read()
        case .gpx: try XMLStream.parse(sink.text(), into: GPXReader(into: sink))
        case .kml: try XMLStream.parse(sink.text(), into: KMLReader(into: sink))
        case .tcx: try XMLStream.parse(sink.text(), into: TCXReader(into: sink))
        case .fit: try FITReader(sink: sink).read()
        case .records: try GoogleRecordsReader(sink: sink).read()
        case .timeline: try GoogleTimelineReader(sink: sink).read()
        case .overland: try OverlandReader(sink: sink).read()
        case .ownTracks(let key): try OwnTracksReader(sink: sink).readJSON(under: key)
        case .ownTracksRecorder: try OwnTracksReader(sink: sink).readRecorderFile()
        case .exported(_, _, let read): try read(sink)
        }
    }

    private static func opensJSONArray(_ text: ArraySlice<UInt8>) -> Bool {
        text.dropFirst().first { !$0.isSpace }.map { "{[]\"-".utf8.contains($0) || $0.isDigit } ?? true
    }
}

extension SourceFormat {
    private struct Found: Error {
        // This is safe, because the error is caught on the thread that throws it.
        nonisolated(unsafe) let format: SourceFormat
    }

    /// Detects the kind of JSON from its first keys and items, and stops reading as soon as it knows.
    init(json stream: TextStream, options: ImportOptions) throws {
        var json = JSONScanner(stream)
        var (documents, budget) = ([JSONNode](), TableSample.byteLimit)
        do {
            while documents.count < 50, budget > 0, try json.hasAnotherDocument() {
                guard try json.nextKind() == .object else {
                    try Self.sniffItems(&json, under: nil, beside: .null, options: options)
                    continue
                }
                var members: [(key: String, value: JSONNode)] = []
                try json.object { json, key in
                    if GoogleTimelineReader.keys.contains(key) { throw Found(format: .timeline) }
                    if ["geometry", "geometries", "crs"].contains(key) { throw Found(format: .geoJSON) }
                    if try json.nextKind() == .array, key != "coordinates" {
                        try Self.sniffItems(&json, under: key, beside: .object(members), options: options)
                        members.append((key, .array([])))
                    } else {
                        members.append((key, try JSONNode(sampling: &json, budget: &budget)))
                        if Self.isGeoJSON(.object(members.suffix(1))) { throw Found(format: .geoJSON) }
                        for (path, value) in JSONNode.object(members.suffix(1)).leaves
                        where value.elements.first?.members.isEmpty == false {
                            let table = JSONTable(
                                path: path, sample: value.elements, options: options)
                            if table.positions != nil { throw Found(format: .jsonTable(table)) }
                        }
                    }
                }
                documents.append(.object(members))
                if let format = try Self.format(ofDocument: .object(members)) { throw Found(format: format) }
            }
        } catch let found as Found {
            self = found.format
            return
        }
        let table = JSONTable(path: [], isOneObject: documents.count == 1, sample: documents, options: options)
        guard table.positions != nil || options.tableKind == .table && !documents.isEmpty else {
            let keys = documents.first?.members.map(\.key) ?? []
            throw NoSpatialData(
                reason: "this is JSON, but not GeoJSON or another form with positions",
                advice: "expected features, or objects with a latitude and a longitude"
                    + (keys.isEmpty ? "." : ", found \(listing(keys))."))
        }
        self = .jsonTable(table)
    }

    /// Throws ``Found`` if an array's first items show what the file is. Otherwise it passes over the array.
    private static func sniffItems(
        _ json: inout JSONScanner, under key: String?, beside: JSONNode, options: ImportOptions
    )
        throws
    {
        var (items, budget) = ([JSONNode](), TableSample.byteLimit)
        func findTable() throws {
            let table = JSONTable(path: key.map { [$0] } ?? [], sample: items, options: options)
            if !items.isEmpty,
                table.positions != nil
                    || options.tableKind == .table && !beside.has("currentVersion") && key != "fields"
            {
                throw Found(format: .jsonTable(table))
            }
        }
        var (isDecided, isEmpty) = (false, true)
        try json.items(key == "features" ? "feature" : "item") { json, _ in
            isEmpty = false
            guard try json.nextKind() == .object, !isDecided else { return try json.skipValue() }
            let item = try JSONNode(sampling: &json, budget: &budget)
            if let format = format(ofItem: item, under: key) { throw Found(format: format) }
            items.append(item)
            isDecided = items.count == 200 || budget <= 0
            if isDecided { try findTable() }
        }
        if !isDecided { try findTable() }
        if key == "features" {
            let isEsri = ["geometryType", "objectIdFieldName", "displayFieldName", "fields"].contains(where: beside.has)
            throw Found(format: isEsri ? .esri : .geoJSON)
        }
        if isEmpty, key == nil || key == "locations" { throw Found(format: key == nil ? .geoJSON : .records) }
    }

    private static func format(ofItem item: JSONNode, under key: String?) -> SourceFormat? {
        if key == "locations" {
            if ["latitudeE7", "timestampMs", "deviceTag"].contains(where: item.has) { return .records }
            if item["properties"].has("timestamp") { return .overland }
        }
        if item.has("_type") { return .ownTracks(key: key) }
        guard key == nil || key == "features" else { return nil }
        if item.has("attributes") && !item.has("type") || ["x", "rings", "paths"].contains(where: item["geometry"].has)
        {
            return .esri
        }
        if item.has("startTime"), GoogleTimelineReader.segmentKeys.contains(where: item.has) { return .timeline }
        return key != nil || isGeoJSON(item) || item["geometry"].has("coordinates") ? .geoJSON : nil
    }

    private static func isGeoJSON(_ object: JSONNode) -> Bool {
        (FeatureGeometry.types + ["Feature", "FeatureCollection"]).contains(object["type"].text ?? "")
    }

    private static func format(ofDocument document: JSONNode) throws -> SourceFormat? {
        if document.has("_type") { return .ownTracks(key: nil) }
        if let failure = EsriReader.error(in: document) {
            throw NoSpatialData(
                reason: "this is an error, and no data: \(failure.message.prefix(200).description.printable)",
                advice: "")
        }
        guard document.has("currentVersion"), document.has("fields") || document.has("layers") else { return nil }
        throw NoSpatialData(
            reason: "this describes an ArcGIS layer or service, and holds none of its records",
            advice: "import the layer's URL instead.")
    }
}
