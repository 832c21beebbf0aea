import AmbitFormats
import AmbitStore
import Foundation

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
        return try sheetNames(job).enumerated().compactMap { number, name in
            let files = ["automatic", "preserve", "sheet"].map { job.folder.appending(path: "\($0)\(number)") }
            guard FileManager.default.fileExists(atPath: files[0].path),
                try SheetCells.merge(values: files[0], shown: files[1], into: files[2])
            else { return nil }
            return ImportTools.ConvertedLayer(name: name, url: files[2])
        }
    }

    /// Gnumeric's own format lists them near its start.
    private func sheetNames(_ job: ImportTools.Conversion) throws -> [String] {
        try run(["-T", "Gnumeric_XmlIO:sax:0"], "book", job)
        let file = try FileHandle(forReadingFrom: job.folder.appending(path: "book"))
        defer { try? file.close() }
        let head = String(decoding: try file.read(upToCount: 1 << 18) ?? Data(), as: UTF8.self)
        let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")]
        return head.components(separatedBy: "</gnm:SheetName>").dropLast().map { text in
            let name = String(text.split(separator: ">", omittingEmptySubsequences: false).last ?? "")
            return entities.reduce(name) { $0.replacing($1.0, with: $1.1) }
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
