/// A format that records can be exported in. Later releases may add formats.
public struct ExportFormat: RawRepresentable, Hashable, Sendable, CaseIterable, CustomStringConvertible {
    enum Writer: String, CaseIterable {
        case geojson, csv, gpx, kml
    }

    let writer: Writer

    /// The format's name, which is also the ending of its files' names.
    public var rawValue: String { writer.rawValue }

    /// The same name.
    public var description: String { rawValue }

    /// Finds the format with this name.
    public init?(rawValue: String) {
        guard let writer = Writer(rawValue: rawValue) else { return nil }
        self.writer = writer
    }

    private init(writer: Writer) { self.writer = writer }

    /// GeoJSON, which holds everything.
    public static let geoJSON = ExportFormat(writer: .geojson)
    /// A table, with shapes as well-known text.
    public static let csv = ExportFormat(writer: .csv)
    /// GPX 1.1, which has no records without a position, and shows polygons as routes.
    public static let gpx = ExportFormat(writer: .gpx)
    /// KML 2.2.
    public static let kml = ExportFormat(writer: .kml)

    /// Every format.
    public static let allCases = Writer.allCases.map { ExportFormat(writer: $0) }
}
