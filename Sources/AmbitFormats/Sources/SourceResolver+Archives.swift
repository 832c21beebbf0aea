import AmbitStore
import Foundation

extension SourceResolver {
    private static let deepestNesting = 5
    private static let mostEntries = 1_000_000

    /// How many bytes a source may unpack to. Location history shrinks about 30 times.
    static func allowance(for packedSize: Int) -> Int { max(1 << 30, packedSize * 200) }

    func take(gzip file: SourceFile, isOptional: Bool, depth: Int) throws {
        func inflater() throws -> Inflater { Inflater(isGzip: true, read: try ByteFile(file).chunks()) }
        // A tar archive is read as it is uncompressed, so that its pictures never reach the disk.
        if case .otherArchive = FileSignature(of: try inflater().next()) {
            return try take(archive: file, isZip: false, isOptional: isOptional, depth: depth)
        }
        try checkNesting(depth)
        let output = try job.workspace.newFile()
        try unpack(inflater().next, to: output)
        try take(file.converted(to: output.url), isOptional: isOptional, depth: depth)
    }

    func take(archive: SourceFile, isZip: Bool, isOptional: Bool, depth: Int) throws {
        try checkNesting(depth)
        var members: [String: URL] = [:]
        var folders: [String: URL] = [:]
        var count = 0
        // `content` is the file in a compressed stream that is not an archive. `broken` has the paths of damaged
        // entries.
        var (content, broken): (URL?, Set<String>) = (nil, [])
        func handle(_ written: String, _ read: (() throws -> [UInt8])?) throws {
            try job.checkCancellation()
            count += 1
            guard count <= Self.mostEntries else {
                isOverLimit = true
                throw ToolFailure("it has more than \(Self.mostEntries.grouped) entries, which is the limit.")
            }
            job.progress.report("Unpacking")
            if written == ImportTools.wholeStream, let read {
                let output = try job.workspace.newFile()
                try unpack(read, to: output)
                content = output.url
                return
            }
            let parts = written.split { $0 == "/" || $0 == "\\" }.filter { $0 != "." }
            let path = parts.joined(separator: "/")
            let name = "\(archive.name)/\(path)".printable
            guard let read, !FolderWalk.isHidden(path) else {
                return skip(archive, path, because: read == nil ? "it is not an ordinary file" : "it is hidden")
            }
            do {
                var first: [UInt8]? = try read()
                if case .noSpatialData(let noun) = FileSignature(of: first ?? []) {
                    return skip(archive, path, because: "this is \(noun)")
                }
                if SourceFile.mainFile(of: path) == nil,
                    let noSpatialData = SourceFormat.nonSpatialXML((first ?? [])[...])
                {
                    return skip(archive, path, because: noSpatialData.reason)
                }
                // No part of an entry's path reaches the disk but its extension, which a Shapefile's parts need.
                let suffix = path.lowercased().firstMatch(of: /(\.[a-z0-9]{1,10})?(-wal|-journal|-shm)?$/)?.0 ?? ""
                let family = String(path.dropLast(suffix.count))
                var folder = try folders[family] ?? job.workspace.newFolder()
                folders[family] = folder
                if FileStatus(folder.appending(path: "data" + suffix)) != nil { folder = try job.workspace.newFolder() }
                let output = try OutputFile(creating: folder.appending(path: "data" + suffix))
                try unpack({ try first.take() ?? read() }, to: output)
                members[path] = output.url
            } catch let failure as ToolFailure {
                let error = AmbitError(.badSource, about: name, "\(name): \(failure.message)")
                guard !isOverLimit else { throw error }
                skip(broken: path, in: archive, error)
                broken.insert(path.lowercased())
            }
        }
        if let unpack = job.tools.unpack {
            try unpack(archive.url, handle)
        } else if isZip {
            try ZipReader.unpack(archive, handle)
        } else {
            throw NoSpatialData(
                reason: "this is an archive that only the ambit command reads", advice: "unpack it first.")
        }
        if let content { return try take(archive.converted(to: content), isOptional: isOptional, depth: depth) }
        // A Shapefile without its fields, or a database without its latest rows, is not whole either.
        let incomplete = Set(broken.compactMap(SourceFile.mainFile))
        for path in members.keys.sorted() where incomplete.contains(path.lowercased()) {
            skip(broken: path, in: archive, AmbitError(.badSource, "a file that belongs to it is broken"))
        }
        broken.formUnion(incomplete)
        members = members.filter {
            !broken.contains($0.key.lowercased()) && SourceFile.mainFile(of: $0.key).map(broken.contains) != true
        }
        try take(members: members.sorted { $0.key < $1.key }.map { ($0, $1) }, of: archive, depth: depth)
    }

    private func unpack(_ read: () throws -> [UInt8], to output: OutputFile) throws {
        try write(
            {
                let chunk = try read()
                allowance -= chunk.count
                guard allowance >= 0 else {
                    isOverLimit = true
                    throw ToolFailure(
                        "it unpacks to more than 1 GB and 200 times its size, which is the limit. Unpack it first.")
                }
                return chunk
            }, to: output)
    }

    private func checkNesting(_ depth: Int) throws {
        guard depth <= Self.deepestNesting else {
            isOverLimit = true
            throw ToolFailure("it is packed more than \(Self.deepestNesting) archives deep, which is the limit.")
        }
    }
}
