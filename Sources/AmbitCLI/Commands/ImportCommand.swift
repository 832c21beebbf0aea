import AmbitFormats
import AmbitStore
import Foundation

extension Command {
    static let importOptions = [
        Option("layer", "NAME", help: "The layer to import into (default: the file's name)"),
        Option("as", "KIND", help: "Read rows or points as places, a track, or a table without positions"),
        Option("key", "FIELD", help: "The field that identifies a record; repeat it for several"),
        Option("latitude", "COLUMN", help: "The column of latitudes, if Ambit does not find it"),
        Option("longitude", "COLUMN", help: "The column of longitudes"),
        Option("dates", "dmy|mdy", help: "Whether the day or the month comes first in 03/09/2024"),
        Option("credit", "TEXT", help: "Whom the map credits for the data"),
    ]

    static let `import` = Command(
        name: "import", summary: "Add CSV, GeoJSON or GPX files to a store, which is created if it is missing",
        operands: "STORE SOURCE...", operandCount: 2...Int.max, options: importOptions + [.json],
        examples: [
            "ambit import trees.ambit trees.csv", "ambit import walks.ambit *.gpx --layer walks",
            "ambit import shop.ambit prices.csv --as table --key sku",
        ]
    ) { arguments in
        let urls = arguments.operands.map { URL(filePath: $0) }
        let report = try importFiles(Array(urls.dropFirst()), into: urls[0], arguments: arguments)
        if arguments.has("json") { Output.result(json: report) } else { Output.result(report.text) }
        return 0
    }

    /// Imports with progress and warnings. If it fails or is interrupted, the store is as it was, or is not there.
    static func importFiles(_ sources: [URL], into url: URL, arguments: Arguments) throws -> ImportReport {
        let options = try ImportOptions(arguments)
        let (interruption, progress) = (Interruption.shared, ProgressLine())
        defer { progress.clear() }
        let isNew = !FileManager.default.fileExists(atPath: url.path)
        // A store that will be refused is refused before a long file is read.
        var store = isNew ? nil : try Store(at: url)
        let importer = try Importer(
            sources, options: options, isCancelled: { interruption.hasHappened }, progress: progress.update)
        do {
            let opened = try store ?? Store(at: url)
            store = opened
            let report = try importer.load(into: opened)
            progress.clear()
            for warning in report.warnings { Output.remark("warning: \(warning)") }
            return report
        } catch {
            // Unless another process has meanwhile put something into it.
            if isNew, (error as? AmbitError)?.kind != .busy, (try? store?.readLayers().isEmpty) == true {
                store = nil
                for suffix in ["", "-wal", "-shm"] { try? FileManager.default.removeItem(atPath: url.path + suffix) }
            }
            throw error
        }
    }
}

extension ImportOptions {
    fileprivate init(_ arguments: Arguments) throws {
        self.init(layer: arguments["layer"])
        tableKind = try arguments.choice("as")
        dateOrder = try arguments.choice("dates")
        keyFields = arguments.all("key")
        credit = arguments["credit"]
        if let latitude = arguments["latitude"], let longitude = arguments["longitude"] {
            positionFields = (latitude, longitude)
        } else if arguments.has("latitude") || arguments.has("longitude") {
            throw AmbitError.wrongCall("--latitude and --longitude go together.")
        }
    }
}
