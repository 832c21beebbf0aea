import AmbitFormats
import AmbitServer
import AmbitStore
import AmbitSupport
import Foundation

extension Command {
    private static let exportFormats = ExportFormat.allCases.map(\.rawValue) + ["gpkg", "mvt"]

    /// The options that only some formats take.
    private static let formatOptions: [(option: Option, formats: [String])] = [
        (Option("zoom", "Z", help: "mvt: the deepest zoom (default: 14, or more while there are clusters)"), ["mvt"]),
        (Option("field", "FIELD", help: "mvt: only this field; repeat it for several"), ["mvt"]),
        (Option("url", "ADDRESS", help: "mvt: where the folder will be served"), ["mvt"]),
    ]

    static let export = Command(
        name: "export", summary: "Write all of a store's records, or some, as a file or as vector tiles",
        operands: "STORE",
        operandCount: 1...1,
        options: [
            Option(
                "format", exportFormats.joined(separator: "|"), help: "The format (default: as the file's name ends)"),
            Option(
                "output", "FILE", letter: "o",
                help: "The file to write, or for mvt the folder (default: standard output)"),
            Option("bbox", "W,S,E,N", help: "Only records in this box, in degrees"),
        ] + selectionOptions + formatOptions.map(\.option),
        examples: [
            "ambit export trees.ambit -o trees.geojson",
            "ambit export walks.ambit --format gpx --from 2024-03-01 --to 2024-04-01 > march.gpx",
            "ambit export trees.ambit --format mvt -o tiles --url https://example.org/tiles",
        ]
    ) { arguments in
        let file = arguments["output"].flatMap { $0 == "-" ? nil : URL(filePath: $0) }
        let format = try exportFormat(arguments, file: file)
        let names = ["bbox"] + selectionOptions.map(\.name)
        let parameters = try ViewParameters(arguments.options.filter { names.contains($0.name) }, prefix: "--")
        let store = try arguments.existingStore()
        let query = try parameters.query(in: store)
        switch format {
        case "mvt": try exportTiles(query, of: store, to: file, arguments)
        case "gpkg":
            let (writer, interruption) = (try GeoPackageWriter(), Interruption.shared)
            let count = try store.deliver(to: file) { send in
                try writer.write(query, of: store, isCancelled: { interruption.hasHappened }, send: send)
            }
            remark(on: count, writtenTo: file)
        default: try ExportFormat(rawValue: format).map { try exportRecords(query, of: store, as: $0, to: file) }
        }
        return 0
    }

    private static func exportFormat(_ arguments: Arguments, file: URL?) throws -> String {
        guard let format = arguments["format"] ?? exportFormats.first(where: { $0 == file?.pathExtension.lowercased() })
        else { throw AmbitError.wrongCall("Say which format with --format: \(exportFormats.joined(separator: ", ")).") }
        guard exportFormats.contains(format) else {
            throw AmbitError.wrongCall(
                "--format cannot be \(format.quoted). \(suggestion(for: format, among: exportFormats))")
        }
        for (option, formats) in formatOptions where arguments.has(option.name) && !formats.contains(format) {
            throw AmbitError.wrongCall("--\(option.name) needs --format \(formats.joined(separator: " or ")).")
        }
        return format
    }

    private static func exportRecords(_ query: Query<Record>, of store: Store, as format: ExportFormat, to file: URL?)
        throws
    {
        if file == nil { try store.prepareStandardOutputForExport() }
        let report =
            try file.map { file in
                let interruption = Interruption.shared
                return try store.exportNow(query, as: format, to: file) { interruption.hasHappened }
            } ?? store.exportNow(query, as: format, send: Output.result(bytes:))
        for warning in report.warnings { Output.remark("warning: \(warning)") }
        remark(on: report.records, writtenTo: file)
    }

    private static func exportTiles(_ query: Query<Record>, of store: Store, to folder: URL?, _ arguments: Arguments)
        throws
    {
        guard let folder else { throw AmbitError.wrongCall("Vector tiles need a folder: add -o FOLDER.") }
        let tiles = try TileFolder(
            zoom: arguments["zoom"], address: arguments["url"], fieldNames: arguments.all("field"))
        let interruption = Interruption.shared
        let parts = try Cancellation.$current.withValue(Cancellation { interruption.hasHappened }) {
            try tiles.write(query, of: store, to: folder)
        }
        for part in parts {
            Output.remark(
                "Wrote \(part.tileCount.counting("tile")), to zoom \(part.zoom), for \(folder.appending(path: part.name).relativePath.printable).json."
                    + (part.hasClusters ? " The deepest still have clusters; a greater --zoom would open more." : ""))
        }
        if parts.isEmpty { Output.remark("warning: no layer has positions, so the folder is empty.") }
        if !parts.isEmpty, !arguments.has("url") {
            Output.remark(
                "warning: the TileJSON has relative addresses, which most clients refuse. Give the folder's with --url."
            )
        }
    }

    private static func remark(on count: Int, writtenTo file: URL?) {
        if let file { Output.remark("Wrote \(count.counting("record")) to \(file.relativePath.printable).") }
    }
}

extension Store {
    /// Gives `body` a function that writes to the file, or else to standard output.
    fileprivate func deliver<Result>(to file: URL?, _ body: (_ send: ([UInt8]) throws -> Void) throws -> Result) throws
        -> Result
    {
        if let file { return try writeExport(to: file) { output in try body { try output.write($0) } } }
        try prepareStandardOutputForExport()
        return try body(Output.result(bytes:))
    }
}
