import AmbitFormats
import AmbitStore
import Foundation

/// The options of an import as the text of a form, by the names of its controls.
package struct ImportForm: Sendable {
    private static let axes = ["latitude", "longitude"]
    /// Their controls hold lists of columns, as JSON, where an empty list is the choice of none.
    private static let subjects: [ColumnChoice.Subject] = [.time, .zone, .mover]

    private(set) var values: [String: String]

    package init(_ values: [String: String]) { self.values = values.filter { !$1.allSatisfy(\.isWhitespace) } }

    static func value(of columns: [String]) -> String {
        let encoder = JSONEncoder()
        encoder.outputFormatting = .withoutEscapingSlashes
        return String(decoding: (try? encoder.encode(columns)) ?? Data(), as: UTF8.self)
    }

    package var options: ImportOptions {
        let typed = values.mapValues { $0.trimmingCharacters(in: .whitespaces) }
        var options = ImportOptions(layer: typed["layer"])
        options.tableKind = typed["as"].flatMap(ImportOptions.TableKind.init)
        options.dateOrder = typed["dates"].flatMap(DateOrder.init)
        (options.latitudeField, options.longitudeField) = (typed["latitude"], typed["longitude"])
        (options.coordinateSystem, options.swapsAxes) = (typed["crs"], typed["swap"] != nil)
        (options.encoding, options.token) = (typed["encoding"], typed["secret"])
        for subject in Self.subjects {
            let columns = values[subject.rawValue].flatMap {
                try? JSONDecoder().decode([String].self, from: Data($0.utf8))
            }
            if let columns { options.choose(columns, as: subject) }
        }
        return options
    }

    /// Whether only one of a position's two columns has been chosen so far.
    var hasHalfAPosition: Bool { Self.axes.count { values[$0] != nil } == 1 }

    /// Takes the controls that were changed in a preview. An empty value leaves the choice to the reader again.
    mutating func correct(_ changes: [String: String], in preview: PreviewContent) {
        if changes["encoding"] != nil {
            // The columns' names may read differently now.
            for name in Self.axes + ["time", "mover"] where values[name]?.allSatisfy(\.isASCII) == false {
                values[name] = nil
            }
        }
        if Self.axes.contains(where: { changes[$0] != nil }) {
            let isNone = Self.axes.contains { changes[$0] == "" }
            for axis in Self.axes { values[axis] = isNone ? nil : preview.controls.first { $0.name == axis }?.chosen }
            if isNone { values["as"] = "table" } else if values["as"] == "table" { values["as"] = nil }
        }
        self = ImportForm(values.merging(changes) { $1 })
    }
}

extension ImportForm {
    /// Pairs of a command-line flag, as a message names it, and the form's word for it.
    private static let optionNames = [
        ("--dates dmy or --dates mdy", "“Dates” under Options"), ("--swap-axes", "“Swap the axes” under Options"),
        ("--crs", "“Coordinate system” under Options"), ("pass --source-token", "enter it under Options"),
        ("--as table", "“Read as”"), ("--latitude", "“Latitude”"), ("--longitude", "“Longitude”"),
        ("--encoding", "“Encoding”"), ("--time", "“Time”"), ("--zone", "“Time zone”"), ("--mover", "“Mover”"),
        ("another format that ambit import --help lists", "another format of map data"), (", with --layer", ""),
        ("say so with --source-host", "import its address again with that token"),
        ("\" is text.", "\" is text. Settings can make it a number again."),
    ]

    /// Rewords an importer's message for someone who uses the form, and has never seen the command's flags.
    static func withoutFlags(_ message: String) -> String {
        optionNames.reduce(message) { $0.replacing($1.0, with: $1.1) }
    }
}
