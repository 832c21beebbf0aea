import AmbitStore

/// A kind of file that Ambit reads. It is told from the content, never from the name.
enum SourceFormat {
    case csv(CSVDialect)
    case jsonTable(JSONTable)
    case database(DatabaseTable)
    case geoJSON, esri, gpx, kml, tcx, fit
    /// Google's raw fixes.
    case records
    /// What Google has worked out from them.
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
        guard !start.isEmpty else { throw Unrelated(reason: "the file is empty") }
        if let mark = ["```", "//", "/*"].first(where: { start.starts(with: $0.utf8) }) {
            throw Unrelated(
                reason: "it starts with \(mark), as a comment or a code fence does", advice: "remove that.",
                place: "line 1")
        }
        // A table's first column may well be called "[id]", so a bracket alone is not enough.
        if start.first == UInt8(ascii: "{") || start.first == UInt8(ascii: "[") && Self.opensJSONArray(start) {
            try self.init(json: TextStream(file, encoding: options.encoding), options: options)
        } else if start.first == UInt8(ascii: "<") {
            if let unrelated = Self.unrelatedXML(start) { throw unrelated }
            // With no root at all it is malformed, and any of the readers will say how.
            self = XMLStream.rootName(in: start).flatMap { Self.xmlRoots[$0]?() } ?? .gpx
        } else if sample.prefix(4096).count(where: { $0 < 9 || (14..<27).contains($0) }) * 20 > min(sample.count, 4096)
        {
            throw Unrelated(reason: "this is not text")
        } else if OwnTracksReader.isRecorderFile(start) {
            self = .ownTracksRecorder
        } else {
            self = try .csv(CSVDialect(sample: sample, file: file, options: options))
        }
    }

    /// Why text that starts as XML holds nothing to import, if it does not.
    static func unrelatedXML(_ start: ArraySlice<UInt8>) -> Unrelated? {
        guard start.first == UInt8(ascii: "<"), let root = XMLStream.rootName(in: start), xmlRoots[root] == nil else {
            return nil
        }
        if root.lowercased() == "html" {
            return Unrelated(
                reason: "this is a web page", advice: "expected the data itself. Look for its download link.")
        }
        return Unrelated(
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
        case .records: try RecordsReader(sink: sink).read()
        case .timeline: try TimelineReader(sink: sink).read()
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
