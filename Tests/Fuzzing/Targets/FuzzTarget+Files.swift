import Ambit
import Foundation

@testable import AmbitFormats

extension FuzzTarget {
    /// One for each reader. Formats are told by content, so each turns away the files that another would get.
    static let files: [FuzzTarget] = [
        "csv", "json", "geojson", "esri", "google", "trackers", "gpx", "kml", "tcx", "fit", "archive",
    ].map { name in
        FuzzTarget(name: name, seeds: { try fixtures(for: name) }, parse: { try importFile($0, as: name) })
    }

    /// Ambit's own exports have a reader of their own, and any other may get one that has been mutated.
    static let exports = FuzzTarget(name: "exports") {
        var query = Query(where: try Filter(parsing: "time < TIMESTAMP('2023-11-14T22:20:00Z')"))
        return try [["shops"], ["walk"], nil].flatMap { layers in
            query.layers = layers
            return try ExportFormat.allCases.map { format in
                var bytes: [UInt8] = []
                _ = try Store.sample().exportNow(query, as: format) { bytes += $0 }
                return bytes
            }
        }
    } parse: {
        try importFile($0, as: nil)
    }

    /// The files that the importing tests have written, which `make fuzz` has them keep.
    private static func fixtures(for name: String) throws -> [[UInt8]] {
        guard let folder = ProcessInfo.processInfo.environment["AMBIT_FIXTURES"] else { return [] }
        return try FileManager.default.contentsOfDirectory(atPath: folder).compactMap {
            let url = URL(filePath: folder).appending(path: $0)
            let input = try Array(Data(contentsOf: url))
            return try reader(of: url, holding: input) == name ? input : nil
        }
    }

    private static func importFile(_ input: [UInt8], as name: String?) throws {
        let job = ImportJob()
        let url = try job.workspace.newFolder().appending(path: "input")
        try OutputFile(creating: url).write(input)
        guard try name == nil || [name, nil].contains(reader(of: url, holding: input)) else { throw Foreign() }
        let importer = try Importer([Origin(url)], options: ImportOptions(), job: job)
        // The reader has had its turn. What follows costs twenty times as much, so one length in eight goes on.
        guard input.count % 8 == 0 else { return }
        let store = try Store.forFuzzing()
        _ = try importer.load(into: store)
        do {
            try store.requireSoundIndex()
            try draw(store)
        } catch let error as AmbitError {
            throw Broken(promise: "what was imported can be used: \(error)")
        }
    }

    /// Nil if it is refused before any reader has it.
    private static func reader(of url: URL, holding input: [UInt8]) throws -> String? {
        switch FileSignature(of: input) {
        case .gzip, .zip: return "archive"
        case .fit: return "fit"
        case .some: return "none"
        case nil: break
        }
        let file = try SourceFile(at: url, name: "input", stem: "input", location: "input")
        return switch try? SourceFormat(textOf: file, options: ImportOptions()) {
        case .csv: "csv"
        case .jsonTable: "json"
        case .geoJSON: "geojson"
        case .esri: "esri"
        case .records, .timeline: "google"
        case .overland, .ownTracks, .ownTracksRecorder: "trackers"
        case .gpx: "gpx"
        case .kml: "kml"
        case .tcx: "tcx"
        case .database, .fit, .exported, nil: nil
        }
    }

    /// A value that a reader lets through must not trap what comes after it.
    private static func draw(_ store: Store) throws {
        var query = Query(viewport: Viewport(bounds: Bounds(west: -180, south: -90, east: 180, north: 90), zoom: 3))
        let fields = try store.readLayers().flatMap(\.fields)
        query.measure = fields.first { $0.type == .number }.map { FieldName($0.name) }
        _ = try store.readFrame(query)
        _ = try store.read { try History(HistoryQuery(), in: $0).timeline() }
        for format in ExportFormat.allCases { _ = try store.exportNow(Query(), as: format) { _ in } }
    }
}
