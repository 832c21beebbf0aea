import AmbitStore

/// A kind of file that Ambit reads. It is told from the content, never from the name.
enum SourceFormat {
    case csv(CSVDialect)
    case geoJSON
    case gpx

    private static let expectation = "expected CSV, GeoJSON or GPX."
    private static let signatures = [
        ("PK\u{3}\u{4}", "a zip archive or a spreadsheet"), ("SQLite format 3", "an SQLite database"),
        ("%PDF", "a PDF document"),
    ]

    init(of file: SourceFile, options: ImportOptions) throws {
        let sample = try TextStream(file).next()
        let start = sample.drop { $0.isSpace || $0 == 0x1E }
        guard !start.isEmpty else { throw file.error("the file is empty; \(Self.expectation)") }
        if let known = Self.signatures.first(where: { sample.starts(with: $0.0.utf8) }) {
            throw file.error("this is \(known.1); \(Self.expectation)")
        }
        if sample.starts(with: [0x1F, 0x8B]) { throw file.error("this is a gzip file; \(Self.expectation)") }
        if let mark = ["```", "//", "/*"].first(where: { start.starts(with: $0.utf8) }) {
            throw file.error(
                at: "line 1",
                "it starts with \(mark), as a comment or a code fence does. Remove that; \(Self.expectation)")
        }
        // A table's first column may well be called "[id]", so a bracket alone is not enough.
        if start.first == UInt8(ascii: "{") || start.first == UInt8(ascii: "[") && Self.opensJSONArray(start) {
            self = .geoJSON
        } else if start.first == UInt8(ascii: "<") {
            self = .gpx
        } else if sample.prefix(4096).count(where: { $0 < 9 || (14..<27).contains($0) }) * 20 > min(sample.count, 4096)
        {
            throw file.error("this is not text; \(Self.expectation)")
        } else {
            self = try .csv(CSVDialect(sample: sample, file: file, options: options))
        }
    }

    var name: String {
        switch self {
        case .csv: "CSV"
        case .geoJSON: "GeoJSON"
        case .gpx: "GPX"
        }
    }

    /// Streams every record to `body`, and returns what a person should know about how the file was read.
    @discardableResult
    func read(_ stream: TextStream, names: FieldNames, body: @escaping (SourceRecord) throws -> Void) throws -> [String]
    {
        switch self {
        case .csv(let dialect): return try CSVReader(dialect: dialect, names: names).read(stream, body: body)
        case .geoJSON: try GeoJSONReader(names: names, body: body).read(stream)
        case .gpx: try XMLStream.parse(stream, into: GPXReader(file: stream.file, names: names, body: body))
        }
        return []
    }

    private static func opensJSONArray(_ text: ArraySlice<UInt8>) -> Bool {
        text.dropFirst().first { !$0.isSpace }.map { "{[]\"-".utf8.contains($0) || $0.isDigit } ?? true
    }
}
