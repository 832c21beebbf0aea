import AmbitStore
import AmbitSupport
import Foundation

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

/// What an export wrote.
public struct ExportReport: Hashable, Sendable {
    /// How many records were written.
    public internal(set) var records = 0
    /// What the format could not hold, and how much was left out as private.
    public internal(set) var warnings: [String] = []
}

extension Store {
    /// Writes all that a query selects to a file, from one committed state. The query's limit and sort do not apply.
    ///
    /// The file appears only once it is whole. If the export fails or its task is cancelled, one that was there stays.
    /// Nobody else can read the file who cannot read the store. Records that touch a ``PrivateZone`` are left out.
    ///
    /// - Throws: ``AmbitError`` if the file is a store, a store's side file, or a source of this store.
    @discardableResult
    public func export<Row>(_ query: Query<Row>, as format: ExportFormat, to file: URL) async throws -> ExportReport {
        try await export(query, as: format, to: file, includingPrivateZones: false)
    }

    /// Like ``export(_:as:to:)``, but the file may have the records of private zones too, as for a copy of one's own.
    @discardableResult
    public func export<Row>(_ query: Query<Row>, as format: ExportFormat, to file: URL, includingPrivateZones: Bool)
        async throws -> ExportReport
    {
        try await cancellably(as: "Ambit.export") { isCancelled in
            try Cancellation.$current.withValue(Cancellation(when: isCancelled)) {
                try self.exportNow(
                    query, as: format, to: file, includingPrivateZones: includingPrivateZones, isCancelled: isCancelled)
            }
        }
    }

    package func exportNow(
        _ query: Query<some Any>, as format: ExportFormat, to file: URL, includingPrivateZones: Bool = false,
        isCancelled: @escaping () -> Bool
    )
        throws -> ExportReport
    {
        try writeExport(to: file) { output in
            try exportNow(query, as: format, includingPrivateZones: includingPrivateZones) { bytes in
                if isCancelled() { throw CancellationError() }
                try output.write(bytes)
            }
        }
    }

    /// Treats a file that the shell has opened as standard output like any other that an export is written to.
    package func prepareStandardOutputForExport() throws {
        try ExportDestination(URL(filePath: "/dev/stdout"), named: "Standard output", for: self).restrict(STDOUT_FILENO)
    }

    /// Hands the bytes to `send` a chunk at a time. A query that is wrong throws before the first.
    package func exportNow(
        _ query: Query<some Any>, as format: ExportFormat, includingPrivateZones: Bool = false,
        send: @escaping ([UInt8]) throws -> Void
    )
        throws
        -> ExportReport
    {
        try scanning(query, includingPrivateZones: includingPrivateZones) { scans in
            let output = ExportOutput(send: send)
            let writer: any ExportWriter.Type =
                switch format.writer {
                case .geojson: GeoJSONWriter.self
                case .csv: CSVWriter.self
                case .gpx: GPXWriter.self
                case .kml: KMLWriter.self
                }
            try writer.init(output: output).write(ExportLayer.all(scans, mapping: writer.mapping))
            try output.flush()
            if case let count = scans.reduce(0, { $0 + $1.privateCount }), count > 0 {
                output.report.warnings.append("Left out \(count.counting("record")) in private zones.")
            }
            return output.report
        }
    }
}
