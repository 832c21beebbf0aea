import AmbitStore
import Foundation

/// Resolves one origin into datasets: it downloads, unpacks and converts, and lists folders and the tables of
/// databases.
final class SourceResolver {
    private(set) var datasets: [Dataset] = []
    private(set) var skipped: [ImportReport.SkippedFile] = []

    let job: ImportJob
    let options: ImportOptions
    /// How many more bytes may be unpacked.
    var allowance = 0
    /// Whether a limit on unpacking has been passed, which stops the whole import and not just one member.
    var isOverLimit = false

    init(_ origin: Origin, options: ImportOptions, job: ImportJob) throws {
        (self.job, self.options) = (job, options)
        func file(at url: URL) throws -> SourceFile {
            let file = try SourceFile(at: url, name: origin.name, stem: origin.stem, location: origin.location)
            allowance = Self.allowance(for: file.size)
            return file
        }
        switch origin.kind {
        case .stream(let url): try take(file(at: spool(url, named: origin.name)), isOptional: false)
        case .path(let url) where FileStatus(url)?.type == .typeDirectory: try take(folder: file(at: url))
        case .path(let url):
            var named = try file(at: url)
            // Any of a Shapefile's parts stands for the whole.
            let shapes = url.deletingPathExtension().appendingPathExtension("shp")
            if SourceFile.mainFile(of: url.path) == shapes.path.lowercased(), FileStatus(shapes) != nil {
                named = try named.converted(to: shapes)
            }
            try take(named, isOptional: false)
        case .web(let address):
            let client = WebClient(for: address, options: options, job: job)
            let service = ArcGISAddress(address).map { ArcGISService($0, client: client, job: job, options: options) }
            let key = ImportJob.Download(
                url: address.url(token: options.token), credentials: address.credentials,
                includesTables: service != nil && options.tableKind == .table)
            if let service {
                let download = try job.services[key] ?? service.download()
                job.services[key] = download
                (datasets, skipped) = download
            } else {
                let url = try job.downloads[key] ?? client.download(address)
                job.downloads[key] = url
                try take(file(at: url), isOptional: false)
            }
        }
    }

    /// Lists a file as skipped, or else what is at `path` within it.
    func skip(_ file: SourceFile, _ path: String? = nil, because reason: String) {
        let suffix = path.map { "/" + $0.split(separator: "/").joined(separator: "/") } ?? ""
        skipped.append(.init(name: (file.name + suffix).printable, reason: reason, location: file.location + suffix))
    }

    func take(_ file: SourceFile, isOptional: Bool, depth: Int = 0) throws {
        try job.checkCancellation()
        do {
            guard !ForeignDatabase.isStore(file.url.absoluteURL.path) else {
                throw NoSpatialData(
                    reason: "this is an Ambit store", advice: "ambit export writes its records to a file.")
            }
            switch FileSignature(of: try ByteFile(file).bytes(at: 0)) {
            case .noSpatialData(let noun): throw NoSpatialData(reason: "this is \(noun)")
            case .gzip: try take(gzip: file, isOptional: isOptional, depth: depth + 1)
            case .zip: try take(archive: file, isZip: true, isOptional: isOptional, depth: depth + 1)
            case .otherArchive: try take(archive: file, isZip: false, isOptional: isOptional, depth: depth + 1)
            case .database: try take(database: file, isOptional: isOptional)
            case .convertible(let format): try take(file, as: format, isOptional: isOptional)
            case .fit: datasets.append(Dataset(file: file, format: .fit, isOptional: isOptional))
            case nil:
                if let export = try ExportFile(file, options: options, tools: job.tools) {
                    datasets += try export.datasets(isOptional: isOptional, job: job)
                    return
                }
                datasets.append(
                    Dataset(file: file, format: try textFormat(of: file, isOptional), isOptional: isOptional))
            }
        } catch let noSpatialData as NoSpatialData {
            guard isOptional else { throw noSpatialData.error(about: file) }
            skip(file, because: noSpatialData.reason)
        } catch let failure as ToolFailure {
            throw file.error(failure.message)
        }
    }

    /// Adds the files of a folder or an archive, except for sidecar files, which are read with their main file.
    func take(members: [(path: String, url: URL)], of container: SourceFile, depth: Int) throws {
        let paths = Set(members.map { $0.path.lowercased() })
        for (path, url) in members where SourceFile.mainFile(of: path).map(paths.contains) != true {
            let count = datasets.count
            do { try take(container.member(path, at: url), isOptional: true, depth: depth) } catch let error
                as AmbitError
                where error.kind == .badSource && !isOverLimit
            {
                datasets.removeLast(datasets.count - count)
                skip(broken: path, in: container, error)
            }
        }
    }

    /// Lists a member as broken, so that the rest can go on without it.
    func skip(broken path: String, in container: SourceFile, _ error: AmbitError) {
        var member = SourceFile(standingFor: "\(container.name)/\(path)".printable)
        member.location = "\(container.location)/\(path)"
        skipped.append(.init(broken: member, error))
    }

    private func take(folder: SourceFile) throws {
        guard access(folder.url.path, R_OK | X_OK) == 0 else { throw folder.error("the folder cannot be read.") }
        var members: [(path: String, url: URL)] = []
        for (path, obstacle) in FolderWalk.entries(of: folder.url) {
            if let obstacle {
                skip(folder, path, because: obstacle)
            } else {
                members.append((path, folder.url.appending(path: path)))
            }
        }
        allowance = Self.allowance(for: members.reduce(0) { $0 + (FileStatus($1.url)?.size ?? 0) })
        try take(members: members, of: folder, depth: 0)
    }

    private func textFormat(of file: SourceFile, _ isOptional: Bool) throws -> SourceFormat {
        do {
            let format = try SourceFormat(textOf: file, options: options)
            // Google Photos writes one beside each picture, and thousands of them must not become as many layers.
            if isOptional, case .jsonTable(let table) = format, table.isOneObject {
                throw NoSpatialData(reason: "this is a single JSON object")
            }
            return format
        } catch let error as AmbitError where isOptional {
            // Malformed JSON is only a broken source if it looks as if it was meant to be one.
            let start = try TextStream(file).next().prefix(4096)
            let marks = ["\"features\"", "\"locations\"", "\"lat", "\"coordinates\"", "\"startTime\"", "\"_type\""]
            guard !marks.contains(where: { start.firstRange(of: $0.utf8) != nil }) else { throw error }
            throw NoSpatialData(reason: "this is in no format that Ambit reads")
        }
    }

    /// Reads a copy of the database and its WAL. The WAL has the latest rows, and opening the original would create
    /// files beside it.
    private func take(database file: SourceFile, isOptional: Bool) throws {
        let copy = try file.converted(to: copyWithLog(of: file))
        let tables: [DatabaseTable]
        do {
            tables = try DatabaseTable.all(in: ForeignDatabase(copyAt: copy.url.path), options: options)
        } catch let error as AmbitError where error.kind == .storage {
            throw file.error("this is an SQLite database, but it is damaged or cut off.")
        }
        let wanted = tables.filter { $0.positions != nil || options.tableKind == .table }
        guard !wanted.isEmpty else {
            throw NoSpatialData(
                reason: "none of this database's tables has columns of positions",
                advice: NoSpatialData.table(withoutPositionsAmong: tables.flatMap(\.header)).advice)
        }
        for table in tables {
            var member = try copy.member(table.title, at: copy.url)
            guard table.positions != nil || options.tableKind == .table else {
                skip(member, because: "it has no columns of positions")
                continue
            }
            member.stem = wanted.count == 1 ? file.stem : table.title
            datasets.append(Dataset(file: member, format: .database(table), isOptional: isOptional || wanted.count > 1))
        }
    }

    private func copyWithLog(of file: SourceFile) throws -> URL {
        let path = file.url.resolvingSymlinksInPath().path
        let suffixes = ["", "-wal", "-journal"]
        func state() -> [String?] { suffixes.map { FileStatus(URL(filePath: path + $0))?.fingerprint } }
        for _ in 0..<3 {
            let (before, copy) = (state(), try job.workspace.newFolder().appending(path: "data"))
            for (suffix, fingerprint) in zip(suffixes, before) where fingerprint != nil {
                let read = try ByteFile(file.converted(to: URL(filePath: path + suffix))).chunks()
                try write(read, to: OutputFile(creating: URL(filePath: copy.path + suffix)))
            }
            if state() == before { return copy }
        }
        throw file.error("it keeps changing while it is read. Close the program that is writing to it.")
    }

    private func take(_ file: SourceFile, as format: ImportTools.ConvertibleFormat, isOptional: Bool) throws {
        let convert: (ImportTools.Conversion) throws -> [ImportTools.ConvertedLayer]
        switch job.tools.converter(format) {
        case .installed(let converter): convert = converter
        case .missing(let advice): throw NoSpatialData(reason: "this is \(format.noun): \(advice)", advice: "")
        }
        let layers: [ImportTools.ConvertedLayer]
        do {
            let source = format == .geoPackage ? try copyWithLog(of: file) : file.url
            layers = try convert(
                ImportTools.Conversion(
                    file: source, format: format, folder: job.workspace.newFolder(),
                    reprojects: options.coordinateSystem == nil && !options.swapsAxes, isCancelled: job.isCancelled))
        } catch is ToolFailure where format == .xls && !file.name.lowercased().hasSuffix(".xls") {
            // Word's old files start just as Excel's do.
            throw NoSpatialData(reason: "this is an office document")
        }
        guard !layers.isEmpty else { throw NoSpatialData(reason: "this is \(format.noun) with no features or rows") }
        for layer in layers {
            var member = try file.member(layer.name, at: layer.url)
            (member.name, member.stem) = layers.count == 1 ? (file.name, file.stem) : (member.name, layer.name)
            let count = datasets.count
            try take(member, isOptional: isOptional || layers.count > 1)
            if datasets.count > count {
                (datasets[count].formatName, datasets[count].keyField) = (format.rawValue, layer.keyField)
            }
        }
    }

    /// Copies a pipe, since every source is read twice.
    private func spool(_ url: URL, named name: String) throws -> URL {
        if url.path != "/dev/stdin", FileStatus(url)?.type == .typeRegular { return url }
        let descriptor = url.path == "/dev/stdin" ? dup(STDIN_FILENO) : open(url.path, O_RDONLY | O_CLOEXEC)
        defer { close(descriptor) }
        let output = try job.workspace.newFile()
        try write(
            { [job] in
                var request = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
                while descriptor >= 0, poll(&request, 1, 100) <= 0 { try job.checkCancellation() }
                var chunk = [UInt8](repeating: 0, count: 1 << 16)
                guard case let count = read(descriptor, &chunk, chunk.count), count >= 0 else {
                    throw AmbitError(
                        .badSource, about: name, "\(name): it cannot be read: \(String(cString: strerror(errno))).")
                }
                return Array(chunk.prefix(count))
            }, to: output)
        return output.url
    }

    func write(_ read: () throws -> [UInt8], to output: OutputFile) throws {
        while case let chunk = try read(), !chunk.isEmpty {
            try job.checkCancellation()
            try output.write(chunk)
        }
    }
}

extension ImportTools.ConvertibleFormat {
    fileprivate var noun: String { isSpreadsheet ? "a spreadsheet" : "a \(rawValue)" }
}
