import AmbitFormats
import AmbitStore
import Foundation

/// A program on the user's path that converts files.
struct ExternalProgram: Sendable {
    struct Outcome {
        let succeeded: Bool
        let output: String
        let errors: String
    }

    private let url: URL

    /// Nil if it is not installed.
    init?(named name: String) {
        let folders = (ProcessInfo.processInfo.environment["PATH"] ?? "").split(separator: ":").filter {
            $0.hasPrefix("/")
        }
        guard let path = folders.map({ "\($0)/\(name)" }).first(where: FileManager.default.isExecutableFile) else {
            return nil
        }
        url = URL(filePath: path)
    }

    /// Waits until it ends, or kills it if the job is cancelled. Its messages do not name the job's folder.
    func run(_ arguments: [String], environment: [String: String], for job: ImportTools.Conversion) throws -> Outcome {
        try run(arguments, environment: environment, in: job.folder, isCancelled: job.isCancelled)
    }

    /// `folder` takes its logs.
    func run(_ arguments: [String], environment: [String: String], in folder: URL, isCancelled: () -> Bool) throws
        -> Outcome
    {
        let logs = ["output", "errors"].map { folder.appending(path: $0) }
        for log in logs { try Data().write(to: log) }
        let process = Process()
        (process.executableURL, process.arguments, process.standardInput) = (url, arguments, FileHandle.nullDevice)
        (process.standardOutput, process.standardError) = try (
            FileHandle(forWritingTo: logs[0]), FileHandle(forWritingTo: logs[1])
        )
        process.environment = ProcessInfo.processInfo.environment.merging(environment) { $1 }
        let done = DispatchSemaphore(value: 0)
        process.terminationHandler = { _ in done.signal() }
        try process.run()
        while done.wait(timeout: .now() + 0.05) == .timedOut {
            if isCancelled() { kill(process.processIdentifier, SIGKILL) }
        }
        if isCancelled() { throw CancellationError() }
        let texts = try logs.map { String(decoding: try Data(contentsOf: $0), as: UTF8.self) }
        return Outcome(
            succeeded: process.terminationStatus == 0, output: texts[0],
            errors: texts[1].replacing(folder.path + "/", with: ""))
    }
}

/// Converts Shapefiles and GeoPackages to GeoJSON or CSV with GDAL's programs.
struct GDAL: Sendable {
    static let requirement = "needs GDAL's ogr2ogr. Install that with \"apt install gdal-bin\" or \"brew install gdal\""
    static let installationAdvice = "reading it " + requirement

    /// The programs on the user's path, if they are there.
    static var installed: GDAL? {
        guard let converter = ExternalProgram(named: "ogr2ogr"), let describer = ExternalProgram(named: "ogrinfo")
        else {
            return nil
        }
        return GDAL(converter: converter, describer: describer)
    }

    private let converter: ExternalProgram
    private let describer: ExternalProgram

    func convert(_ job: ImportTools.Conversion) throws -> [ImportTools.ConvertedLayer] {
        let source = try link(job)
        let settings = try ["--config", "OGR_SKIP", unwantedDrivers(job).joined(separator: ",")]
        let listing = try run(describer, settings + ["-ro", "-so", "-al", "-nomd", source.path], job)
        return try listing.components(separatedBy: "\nLayer name: ").dropFirst().enumerated().compactMap {
            number, text in
            let name = String(text.prefix { $0 != "\n" })
            guard !text.contains("\nFeature Count: 0\n") else { return nil }
            let isTable = text.contains("\nGeometry: None\n")
            let hasSystem = !text.contains("WKT:\n(unknown)") && !text.contains("[\"Undefined ")
            let output = job.folder.appending(path: "layer\(number).\(isTable ? "csv" : "geojson")")
            var arguments = settings + ["-f", isTable ? "CSV" : "GeoJSON"]
            if !isTable { arguments += ["-nlt", "CONVERT_TO_LINEAR"] }
            // A feature that cannot be projected then loses only its geometry. Any other error still stops the import.
            if !isTable, hasSystem, job.reprojects { arguments += ["-t_srs", "EPSG:4326", "-skipfailures"] }
            if !isTable, !hasSystem || !job.reprojects { arguments += ["-a_srs", "NONE"] }
            // A layer's name must never be taken for an option.
            guard !name.hasPrefix("-") else {
                throw ToolFailure("the layer \(name.quoted) starts with a dash. Rename it.")
            }
            // GDAL takes a primary key as the feature's number, and would leave it out of the fields.
            let key = text.components(separatedBy: "\nFID Column = ").dropFirst().first.map {
                String($0.prefix { $0 != "\n" })
            }
            let selection = key.map {
                ["-dialect", "OGRSQL", "-sql", "SELECT FID AS \(Self.quoted($0)), * FROM \(Self.quoted(name))"]
            }
            try run(converter, arguments + [output.path, source.path] + (selection ?? [name]), job)
            return ImportTools.ConvertedLayer(
                name: job.format == .shapefile ? "shapes" : name, url: output, keyField: key)
        }
    }

    /// A name in OGR's SQL.
    private static func quoted(_ name: String) -> String { "\"\(name.replacing("\"", with: "\\\""))\"" }

    /// Left to choose, GDAL would take a disguised file for one of its formats that name other files or servers to read.
    private func unwantedDrivers(_ job: ImportTools.Conversion) throws -> [String] {
        let source = job.format == .shapefile ? "ESRI Shapefile" : "GPKG"
        let drivers = try run(describer, ["--formats"], job).split(separator: "\n").compactMap { line in
            line.prefixMatch(of: /\s+(.+?) -[a-z, ]+-\s/).map { String($0.1) }
        }
        guard drivers.contains(source) else { throw ToolFailure("the installed GDAL has no driver for \(source).") }
        return drivers.filter { ![source, "CSV", "GeoJSON"].contains($0) }
    }

    /// GDAL goes by a file's name, so it gets one that says what the content is, with a Shapefile's other parts beside it.
    private func link(_ job: ImportTools.Conversion) throws -> URL {
        let ending = job.format == .shapefile ? "shp" : "gpkg"
        let (source, stem) = (job.folder.appending(path: "source"), job.file.absoluteURL.deletingPathExtension())
        var links = [(ending, job.file.absoluteURL.path)]
        for part in job.format == .shapefile ? ["shx", "dbf", "prj", "cpg"] : [] {
            let found = [part, part.uppercased()].map { stem.path + "." + $0 }.first(
                where: FileManager.default.fileExists)
            guard found != nil || part == "prj" || part == "cpg" else {
                throw ToolFailure(
                    "a Shapefile needs its .shx and .dbf files beside it. Import them all, as a folder or a zip.")
            }
            links += found.map { [(part, $0)] } ?? []
        }
        for (ending, path) in links {
            try FileManager.default.createSymbolicLink(atPath: source.path + "." + ending, withDestinationPath: path)
        }
        return source.appendingPathExtension(ending)
    }

    @discardableResult
    private func run(_ program: ExternalProgram, _ arguments: [String], _ job: ImportTools.Conversion) throws -> String
    {
        let outcome = try program.run(arguments, environment: ["PROJ_NETWORK": "OFF"], for: job)
        // It can report a feature that it could not read, and still succeed.
        let complaint = outcome.errors.split(separator: "\n").first { line in
            line.hasPrefix("ERROR")
                && !line.contains(
                    /(?i)reproject|projection domain|PROJ:|invalid (latitude|coordinate)|tolerance condition|exceeded limits/
                )
        }
        guard outcome.succeeded, complaint == nil else {
            let detail = String((complaint ?? "it could not be opened").prefix(200))
            throw ToolFailure("GDAL cannot read it (\(detail.printable)). Is it cut off or damaged?")
        }
        return outcome.output
    }
}

/// Converts spreadsheets to CSV with Gnumeric's ssconvert, which knows the 1904 system and every cell's format.
struct Gnumeric: Sendable {
    static let installationAdvice =
        "reading it needs Gnumeric's ssconvert. Install that with \"apt install gnumeric\" or \"brew install gnumeric\""

    static var installed: Gnumeric? { ExternalProgram(named: "ssconvert").map(Gnumeric.init) }

    private let program: ExternalProgram

    func convert(_ job: ImportTools.Conversion) throws -> [ImportTools.ConvertedLayer] {
        // Its paths are templates, so the sheets' own names are kept out of them.
        for format in ["automatic", "preserve"] {
            let options = "format=\(format) separator=, eol=unix charset=UTF-8 locale=C"
            try run(["--export-file-per-sheet", "-T", "Gnumeric_stf:stf_assistant", "-O", options], "\(format)%n", job)
        }
        try run(["-T", "Gnumeric_XmlIO:sax:0"], "book", job)
        let names = try Spreadsheet.sheetNames(inGnumericXML: job.folder.appending(path: "book"))
        return try names.enumerated().compactMap { number, name in
            let files = ["automatic", "preserve", "sheet"].map { job.folder.appending(path: "\($0)\(number)") }
            guard FileManager.default.fileExists(atPath: files[0].path),
                try Spreadsheet.merge(values: files[0], shown: files[1], into: files[2])
            else { return nil }
            return ImportTools.ConvertedLayer(name: name, url: files[2])
        }
    }

    private func run(_ arguments: [String], _ output: String, _ job: ImportTools.Conversion) throws {
        // Left to choose, it would try a disguised file as each of its other formats.
        let importer =
            [.xlsx: "Gnumeric_Excel:xlsx", .xls: "Gnumeric_Excel:excel"][job.format] ?? "Gnumeric_OpenCalc:openoffice"
        let paths = [job.file.absoluteURL.path, job.folder.appending(path: output).path]
        let outcome = try program.run(
            ["-I", importer] + arguments + paths, environment: ["LC_ALL": "C.UTF-8", "GSETTINGS_BACKEND": "memory"],
            for: job)
        // It can give up on a sheet halfway, and still succeed.
        let complaint = outcome.errors.split(separator: "\n").first {
            $0.contains("corrupt") || $0.contains("XML-CRITICAL") || $0.contains("damaged")
        }
        guard outcome.succeeded, complaint == nil else {
            throw ToolFailure("Gnumeric cannot read it. Is it cut off, damaged or locked with a password?")
        }
    }
}
