import AmbitFormats
import AmbitServer
import AmbitStore
import Foundation

extension Command {
    static let export = Command(
        name: "export", summary: "Write all of a store's records, or some, as GeoJSON, CSV, GPX or KML",
        operands: "STORE",
        operandCount: 1...1,
        options: [
            Option("format", "geojson|csv|gpx|kml", help: "The format (default: as the file's name ends)"),
            Option("output", "FILE", letter: "o", help: "The file to write (default: standard output)"),
            Option("bbox", "W,S,E,N", help: "Only records in this box, in degrees"),
        ] + selectionOptions,
        examples: [
            "ambit export trees.ambit -o trees.geojson",
            "ambit export walks.ambit --format gpx --from 2024-03-01 --to 2024-04-01 > march.gpx",
        ]
    ) { arguments in
        let file = arguments["output"].flatMap { $0 == "-" ? nil : URL(filePath: $0) }
        guard
            let format = try arguments.choice("format")
                ?? ExportFormat(rawValue: file?.pathExtension.lowercased() ?? "")
        else {
            throw AmbitError.wrongCall("Say which format with --format: geojson, csv, gpx or kml.")
        }
        let selection = arguments.options.filter { $0.name != "format" && $0.name != "output" }
        let (parameters, store) = try (ViewParameters(selection, prefix: "--"), arguments.existingStore())
        let query = try parameters.query(in: store)
        if file == nil { try store.prepareStandardOutputForExport() }
        let report =
            try file.map { file in
                let interruption = Interruption.shared
                return try store.exportNow(query, as: format, to: file) { interruption.hasHappened }
            } ?? store.exportNow(query, as: format, send: Output.result(bytes:))
        for warning in report.warnings { Output.remark("warning: \(warning)") }
        if let file { Output.remark("Wrote \(report.records.counting("record")) to \(file.relativePath.printable).") }
        return 0
    }
}
