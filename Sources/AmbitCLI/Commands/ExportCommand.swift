import AmbitExplorer
import AmbitFormats
import AmbitServer
import AmbitStore
import AmbitSupport
import Foundation

extension Command {
    private static let exportFormats = ExportFormat.allCases.map(\.rawValue) + ["gpkg", "png", "mvt"]

    /// The options that only some formats take.
    private static let formatOptions: [(option: Option, formats: [String])] = [
        (Option("size", "WIDTHxHEIGHT", help: "png: its pixels (default: \(Picture.defaultSize))"), ["png"]),
        (Option("view", "NAME|LINK", help: "png: a saved view, or the address of the page"), ["png"]),
        (Option("colour-by", "FIELD", help: "png: colour by this field, in place of the saved style"), ["png"]),
        (Option("basemap", "FILE", help: "png: a raster MBTiles file (default: the countries' outlines)"), ["png"]),
        (Option("zoom", "Z", help: "mvt: the deepest zoom (default: 14, or more while there are clusters)"), ["mvt"]),
        (
            Option("field", "FIELD", help: "gpkg, mvt: only this field, or LAYER:FIELD; repeat it for several"),
            ["gpkg", "mvt"]
        ),
        (Option("url", "ADDRESS", help: "mvt: where the folder will be served"), ["mvt"]),
    ]

    static let export = Command(
        name: "export", summary: "Write all of a store's records, or some, as a file, a picture or vector tiles",
        operands: "STORE",
        operandCount: 1...1,
        options: [
            Option(
                "format", exportFormats.joined(separator: "|"), help: "The format (default: as the file's name ends)"),
            Option(
                "output", "FILE", letter: "o",
                help: "The file to write, or for mvt the folder (default: standard output)"),
            Option("bbox", "W,S,E,N", help: "Only records in this box, in degrees; for png, the box to frame"),
            Option("include-private", help: "Do not leave out the records in private zones"),
        ] + selectionOptions + formatOptions.map(\.option),
        examples: [
            "ambit export trees.ambit -o trees.geojson",
            "ambit export walks.ambit --format gpx --from 2024-03-01 --to 2024-04-01 > march.gpx",
            "ambit export trees.ambit -o trees.png --colour-by species --size 4000x2500",
            "ambit export trees.ambit --format mvt -o tiles --url https://example.org/tiles",
        ]
    ) { arguments in
        let file = arguments["output"].flatMap { $0 == "-" ? nil : URL(filePath: $0) }
        let format = try exportFormat(arguments, file: file)
        let names = ["bbox"] + selectionOptions.map(\.name)
        let parameters = try ViewParameters(arguments.options.filter { names.contains($0.name) }, prefix: "--")
        let store = try arguments.existingStore()
        let query = try parameters.query(in: store)
        let export = Export(query: query, store: store, file: file, arguments: arguments)
        switch format {
        case "gpkg": try export.writeGeoPackage()
        case "png": try export.writePicture()
        case "mvt": try export.writeTiles()
        default: try ExportFormat(rawValue: format).map(export.writeRecords)
        }
        return 0
    }

    private static func exportFormat(_ arguments: Arguments, file: URL?) throws -> String {
        guard let format = arguments["format"] ?? exportFormats.first(where: { $0 == file?.pathExtension.lowercased() })
        else {
            let ending = file?.pathExtension ?? ""
            throw AmbitError.wrongCall(
                (ending.isEmpty ? "" : "Ambit writes no format by the name \(ending.quoted). ")
                    + "Say which format with --format: \(exportFormats.joined(separator: ", ")).")
        }
        guard exportFormats.contains(format) else {
            throw AmbitError.wrongCall(
                "--format cannot be \(format.quoted). \(suggestion(for: format, among: exportFormats))")
        }
        for (option, own) in formatOptions where arguments.has(option.name) && !own.contains(format) {
            throw AmbitError.wrongCall("--\(option.name) needs --format \(own.joined(separator: " or ")).")
        }
        return format
    }
}

/// One call of `ambit export`, whose format has yet to be chosen.
private struct Export {
    let query: Query<Record>
    let store: Store
    /// Nil for standard output.
    let file: URL?
    let arguments: Arguments

    private var includesPrivate: Bool { arguments.has("include-private") }
    private var fields: FieldChoice { FieldChoice(arguments.all("field")) }

    func writeRecords(as format: ExportFormat) throws {
        if file == nil { try store.prepareStandardOutputForExport() }
        let report =
            try file.map { file in
                let interruption = Interruption.shared
                return try store.exportNow(query, as: format, to: file, includingPrivateZones: includesPrivate) {
                    interruption.hasHappened
                }
            } ?? store.exportNow(query, as: format, includingPrivateZones: includesPrivate, send: Output.result(bytes:))
        for warning in report.warnings { Output.remark("warning: \(warning)") }
        remark(on: report.records.counting("record"))
    }

    func writeGeoPackage() throws {
        let writer = try GeoPackageWriter(fields: fields, includingPrivateZones: includesPrivate)
        let interruption = Interruption.shared
        let layers = try deliver { send in
            try writer.write(query, of: store, isCancelled: { interruption.hasHappened }, send: send)
        }
        if case let count = layers.reduce(0, { $0 + $1.privateCount }), count > 0 {
            Output.remark("warning: Left out \(count.counting("record")) in private zones.")
        }
        remark(on: layers.reduce(0) { $0 + $1.count }.counting("record"))
    }

    func writePicture() throws {
        let baseMap = try BaseMap(setting: arguments["basemap"] ?? "none")
        guard baseMap == nil || baseMap?.file != nil else {
            throw AmbitError.wrongCall(
                "A picture's --basemap must be an MBTiles file, since nothing is fetched for it.")
        }
        var picture = try Picture(size: arguments["size"] ?? Picture.defaultSize, baseMap: baseMap)
        (picture.request.view, picture.request.colourField) = (arguments["view"] ?? "", arguments["colour-by"])
        (picture.request.selection, picture.request.includesPrivateZones) = (query, includesPrivate)
        let drawn = try deliver { send in
            let drawn = try interruptibly { try picture.draw(from: Explorer(store: store)) }
            try send(drawn.png)
            return drawn
        }
        if drawn.count == 0 {
            Output.remark(
                "warning: No selected record is in the picture."
                    + (arguments.has("bbox") ? " --bbox starts with a longitude." : ""))
        }
        if baseMap != nil, !drawn.hasBaseMap {
            Output.remark("warning: The base map has no tile of this view at its zoom, so the picture is without it.")
        }
        try remarkOnZones()
        remark(on: "a picture of \(drawn.count.counting("record"))")
    }

    func writeTiles() throws {
        guard let folder = file else { throw AmbitError.wrongCall("Vector tiles need a folder: add -o FOLDER.") }
        let tiles = try TileFolder(zoom: arguments["zoom"], address: arguments["url"], fields: fields)
        let (parts, leftOut) = try interruptibly {
            try tiles.write(query, of: store, includingPrivateZones: includesPrivate, to: folder)
        }
        for part in parts {
            Output.remark(
                "Wrote \(part.tileCount.counting("tile")), to zoom \(part.zoom), for \(folder.appending(path: part.name).relativePath.printable).json."
                    + (part.hasClusters ? " The deepest still have clusters; a greater --zoom would open more." : ""))
        }
        try remarkOnZones()
        for name in leftOut {
            Output.remark("Left out \(name.quoted). Location history is written only if --layer names it.")
        }
        if parts.isEmpty {
            Output.remark("warning: No \(leftOut.isEmpty ? "" : "other ")layer has positions, so the folder is empty.")
        }
        if !parts.isEmpty, !arguments.has("url") {
            Output.remark(
                "warning: The TileJSON has relative addresses, which most clients refuse. Give the folder's with --url."
            )
        }
    }

    /// Gives `body` a function that writes to the file, or else to standard output.
    private func deliver<Result>(_ body: (_ send: ([UInt8]) throws -> Void) throws -> Result) throws -> Result {
        if let file { return try store.writeExport(to: file) { output in try body { try output.write($0) } } }
        try store.prepareStandardOutputForExport()
        return try body(Output.result(bytes:))
    }

    /// Has Ctrl-C stop the queries of `body`, so that its draft is removed.
    private func interruptibly<Result>(_ body: () throws -> Result) rethrows -> Result {
        let interruption = Interruption.shared
        return try Cancellation.$current.withValue(Cancellation { interruption.hasHappened }, operation: body)
    }

    private func remarkOnZones() throws {
        guard !includesPrivate, try !store.read({ try $0.privateZones() }).isEmpty else { return }
        Output.remark("Records in private zones are left out.")
    }

    private func remark(on contents: String) {
        if let file { Output.remark("Wrote \(contents) to \(file.relativePath.printable).") }
    }
}
