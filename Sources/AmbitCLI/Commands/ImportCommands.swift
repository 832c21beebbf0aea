import AmbitFormats
import AmbitServer
import AmbitStore
import Foundation

extension Command {
    static let accessOptions = [
        Option(
            "source-token", "SECRET", help: "The token that a URL needs (default: $AMBIT_SOURCE_TOKEN); never stored"),
        .sourceHost,
        Option("timeout", "SECONDS", help: "How long a server may stay silent before another try (default: 30)"),
    ]

    static let importOptions = [
        Option("layer", "NAME", help: "The layer to import into (default: the file's name)"),
        Option(
            "as", "places|track|table", help: "Read rows or points as places, a track, or a table without positions"),
        Option("key", "FIELD", help: "The field that identifies a record; repeat it for several"),
        Option("latitude", "COLUMN", help: "The column of latitudes or northings, if Ambit does not find it"),
        Option("longitude", "COLUMN", help: "The column of longitudes or eastings; the same one if it holds both"),
        Option("crs", "SYSTEM", help: "The coordinate system of the numbers, such as EPSG:27700"),
        Option("swap-axes", help: "The file has its latitudes and longitudes the other way round"),
        Option("dates", "dmy|mdy", help: "Whether the day or the month comes first in 03/09/2024"),
        Option("time", "COLUMN", help: "The column of times; repeat it for a date and a time of day"),
        Option("zone", "NAME", help: "The zone of times that name none, such as Europe/Oslo or +09:00, or its column"),
        Option("mover", "COLUMN", help: "The column that says which vehicle, animal or device a fix is of"),
        Option("number", "FIELD", help: "Read a field as numbers though some values are not; repeat it for several"),
        Option("encoding", "NAME", help: "The encoding of the text, such as windows-1250 (default: detected)"),
        Option("credit", "TEXT", help: "Whom the map credits for the data"),
    ]

    static let `import` = Command(
        name: "import", summary: "Add files, folders, archives or URLs to a store, which is created if it is missing",
        details: """
            Formats are told by content: CSV, GeoJSON, plain JSON, GPX, KML, KMZ, TCX, FIT, ArcGIS services and Esri JSON,
            Google Timeline and Saved Places, OwnTracks, Overland, Core Data and other SQLite databases, and zip, tar and
            gzip files of them. With GDAL, also Shapefiles and GeoPackages, and with Gnumeric, spreadsheets.
            A - is standard input.
            """,
        operands: "STORE SOURCE...", operandCount: 2...Int.max, options: importOptions + accessOptions + [.json],
        examples: [
            "ambit import trees.ambit trees.csv", "ambit import walks.ambit *.gpx --layer walks",
            "ambit import years.ambit takeout.zip", "ambit import shop.ambit prices.csv --as table --key sku",
            "ambit import garden.ambit https://example.org/arcgis/rest/services/Plants/FeatureServer/0",
        ]
    ) { arguments in
        let origins = try arguments.operands.dropFirst().map(Origin.init(typed:))
        let report = try importOrigins(origins, into: URL(filePath: arguments.operands[0]), arguments: arguments)
        if arguments.has("json") { Output.result(object: report.json) } else { Output.result(report.text) }
        return 0
    }

    /// If it fails or is interrupted, the store is as it was, or is not there.
    static func importOrigins(_ origins: [Origin], into url: URL, arguments: Arguments) throws -> ImportReport {
        var options = try ImportOptions(arguments)
        if !origins.allSatisfy(arguments.tokenScope.admits) { options.token = nil }
        // An existing store is opened first, so that a bad one fails before a long file is read.
        let store = FileManager.default.fileExists(atPath: url.path) ? try Store(at: url, options: .forAnyApp) : nil
        return try withImportJob { job in
            let importer = try Importer(origins, options: options, job: job)
            return try store.map(importer.load(into:)) ?? importer.load(intoStoreAt: url)
        }
    }

    /// Shows progress while `body` runs, and its warnings afterwards.
    static func withImportJob(_ body: (ImportJob) throws -> ImportReport) throws -> ImportReport {
        let (interruption, progress) = (Interruption.shared, ProgressLine())
        defer { progress.clear() }
        let report = try body(
            ImportJob(tools: .command, isCancelled: { interruption.hasHappened }, progress: progress.update))
        progress.clear()
        for line in report.remarks { Output.remark(line) }
        return report
    }
}

extension ImportOptions {
    init(_ arguments: Arguments) throws {
        self.init(layer: arguments["layer"])
        (tableKind, dateOrder) = try (arguments.choice("as"), arguments.choice("dates"))
        (keyFields, credit) = (arguments.all("key"), arguments["credit"])
        (latitudeField, longitudeField) = (arguments["latitude"], arguments["longitude"])
        (coordinateSystem, swapsAxes) = (arguments["crs"], arguments.has("swap-axes"))
        timeFields = arguments.all("time").isEmpty ? nil : arguments.all("time").filter { !$0.isEmpty }
        (zone, moverField, encoding) = (arguments["zone"], arguments["mover"], arguments["encoding"])
        numberFields = arguments.all("number")
        token = (arguments["source-token"] ?? ProcessInfo.processInfo.environment["AMBIT_SOURCE_TOKEN"]).flatMap {
            $0.isEmpty ? nil : $0
        }
        guard let text = arguments["timeout"] else { return }
        guard let seconds = Double(text), seconds > 0 else {
            throw AmbitError.wrongCall("--timeout is \(text.quoted); expected a number of seconds above 0.")
        }
        timeout = seconds
    }
}

extension Command {
    static let refresh = Command(
        name: "refresh", summary: "Read a store's sources again, and add, update and remove records to match",
        details: """
            What was edited or deleted in the store stays so. A missing, empty or incomplete source removes nothing, and a
            track keeps its history. ambit restore brings back whatever is removed or overwritten.
            """,
        operands: "STORE", operandCount: 1...1,
        options: [Option("layer", "NAME", help: "Only the sources of this layer")] + accessOptions + [
            .json
        ],
        examples: ["ambit refresh garden.ambit", "ambit refresh garden.ambit --layer Plants --json"]
    ) { arguments in
        let (access, store) = try (ImportOptions(arguments), arguments.existingStore())
        let report = try withImportJob {
            try Importer(refreshing: store, layer: access.layer, access: access, scope: arguments.tokenScope, job: $0)
                .load(into: store)
        }
        if arguments.has("json") { Output.result(object: report.json) } else { Output.result(report.text) }
        return 0
    }
}

extension Command.Option {
    static let sourceHost = Self(
        "source-host", "HOST", help: "The only server that the token may go to (default: $AMBIT_SOURCE_HOST)")
}

extension Arguments {
    var tokenScope: TokenScope {
        let isFromEnvironment = !has("source-token")
        let ambient = isFromEnvironment ? ProcessInfo.processInfo.environment["AMBIT_SOURCE_HOST"] : nil
        return TokenScope(host: self["source-host"] ?? ambient, isFromEnvironment: isFromEnvironment)
    }
}

extension Command {
    static let restore = Command(
        name: "restore", summary: "Bring back what an import or a refresh removed or overwrote",
        details: """
            It also takes away what that import added to the same layers, and keeps that as a revision in its turn.
            What has been edited in the store stays as it is.
            """,
        operands: "STORE", operandCount: 1...1,
        options: [
            Option(
                "revision", "NUMBER", help: "The revision to restore (default: that of the latest import or refresh)"),
            Option("list", help: "List the revisions, and change nothing"), .json,
        ],
        examples: [
            "ambit restore garden.ambit", "ambit restore garden.ambit --list",
            "ambit restore garden.ambit --revision 3",
        ]
    ) { arguments in
        let number = try arguments["revision"].map { text in
            guard let number = Int(text) else {
                throw AmbitError.wrongCall("--revision is \(text.quoted); expected a number that --list gives.")
            }
            return number
        }
        let store = try arguments.existingStore()
        let revisions =
            try arguments.has("list") ? store.read { try $0.revisions() } : [store.restoreNow(revision: number)]
        if arguments.has("json") {
            Output.result(object: ["revisions": revisions.map(\.json)])
        } else if arguments.has("list") {
            let rows: [[String]] = revisions.map {
                [
                    String($0.id), Timestamp($0.date).iso, $0.cause, $0.removed.grouped, $0.updated.grouped,
                    $0.layers.joined(separator: ", "),
                ]
            }
            let table = Table(
                [["REVISION", "TIME", "BY", "REMOVED", "UPDATED", "LAYERS"]] + rows, rightAligned: [3, 4])
            Output.result(rows.isEmpty ? "There is nothing to restore." : table.text)
        } else {
            let (removed, updated) = (revisions[0].removed, revisions[0].updated)
            Output.result(
                "Restored revision \(revisions[0].id): \(removed.counting("removed record")), and the values of \(updated.counting("other"))."
            )
        }
        return 0
    }
}

extension Revision {
    fileprivate var cause: String { isRestore ? "restore" : "import" }

    fileprivate var json: JSONObject {
        ["id": id, "time": date, "by": cause, "layers": layers, "removed": removed, "updated": updated]
    }
}

extension Command {
    static let skipped = Command(
        name: "skipped", summary: "List the fixes and shapes that imports left out, with the reasons",
        operands: "STORE",
        operandCount: 1...1, options: [Option("limit", "NUMBER", help: "The most to list (default: 1000)"), .json],
        examples: ["ambit skipped walks.ambit", "ambit skipped walks.ambit --limit 20 --json"]
    ) { arguments in
        let text = arguments["limit"] ?? "1000"
        guard let limit = Int(text), limit >= 0 else {
            throw AmbitError.wrongCall("--limit is \(text.quoted); expected a whole number, 0 or more.")
        }
        let (count, records) = try arguments.existingStore().read {
            try ($0.skippedCount(), $0.skippedRecords(limit: limit))
        }
        if arguments.has("json") {
            let list: [JSONObject] = records.map {
                ["layer": $0.layer, "source": $0.source, "place": $0.place, "reason": $0.reason, "content": $0.content]
            }
            Output.result(object: ["count": count, "records": list])
        } else {
            let lines = records.flatMap { ["\($0.source), \($0.place): \($0.reason)", "  " + $0.content] }
            let shown = records.count < count ? "; the first \(records.count.grouped) are listed" : ""
            for line in lines { Output.result(line.printable) }
            Output.result("Imports have skipped \(count.counting("record"))\(shown).")
        }
        return 0
    }
}
