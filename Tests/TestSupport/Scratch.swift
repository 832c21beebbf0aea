import Ambit
import AmbitCSQLite
import AmbitSupport
import Foundation
import Testing

/// A temporary folder with a store's file in it. All are deleted when the tests end.
struct Scratch {
    private static let root: URL = {
        atexit { try? FileManager.default.removeItem(at: Scratch.root) }
        return FileManager.default.temporaryDirectory.appending(path: "ambit-\(UUID().uuidString)")
    }()

    let folder = root.appending(path: UUID().uuidString)

    var url: URL { folder.appending(path: "test.ambit") }

    init() throws { try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true) }

    /// Small blocks give a few hundred records as deep a tree as millions have.
    func open(blockCapacity: Int = 16, _ configure: (inout Store.Options) -> Void = { _ in }) throws -> Store {
        var options = Store.Options()
        options.blockCapacity = blockCapacity
        configure(&options)
        return try Store(at: url, options: options)
    }

    func file(_ name: String, _ text: String) throws -> URL { try file(name, Data(text.utf8)) }

    func file(_ name: String, _ data: Data) throws -> URL {
        let url = folder.appending(path: name)
        try FileManager.default.createDirectory(at: url.deletingLastPathComponent(), withIntermediateDirectories: true)
        try data.write(to: url)
        // `make fuzz` starts from the tests' fixtures.
        if let seeds = ProcessInfo.processInfo.environment["AMBIT_FIXTURES"], data.count < 4096 {
            try data.write(to: URL(filePath: seeds).appending(path: UUID().uuidString))
        }
        return url
    }

    /// Runs SQL as another program would, and returns the rows as the `sqlite3` shell prints them.
    @discardableResult
    func sql(_ text: String) throws -> [String] { try OutsideConnection(url).run(text) }
}

/// A plain SQLite connection that knows nothing of Ambit.
final class OutsideConnection {
    struct Failure: Error {
        let message: String
    }

    private var handle: OpaquePointer?

    init(_ url: URL) throws {
        guard sqlite3_open(url.path, &handle) == SQLITE_OK else { throw Failure(message: "cannot open") }
        sqlite3_busy_timeout(handle, 30_000)
        try run("PRAGMA trusted_schema = OFF; PRAGMA synchronous = OFF")
    }

    deinit { sqlite3_close(handle) }

    @discardableResult
    func run(_ text: String) throws -> [String] {
        var rows: [String] = []
        let code = withUnsafeMutablePointer(to: &rows) { rows in
            sqlite3_exec(
                handle, text,
                { rows, count, values, _ in
                    let cells = (0..<Int(count)).map { values?[$0].map { String(cString: $0) } ?? "" }
                    rows?.assumingMemoryBound(to: [String].self).pointee.append(cells.joined(separator: "|"))
                    return 0
                }, rows, nil)
        }
        guard code == SQLITE_OK else { throw Failure(message: String(cString: sqlite3_errmsg(handle))) }
        return rows
    }
}

/// A store with one file imported into it.
struct Imported {
    let scratch: Scratch
    let store: Store
    private(set) var report: ImportReport

    init(_ text: String, as name: String = "data.csv", _ configure: (inout ImportOptions) -> Void = { _ in })
        async throws
    {
        try await self.init(Data(text.utf8), as: name, configure)
    }

    init(
        _ data: Data, as name: String = "data.csv", blockCapacity: Int = 16,
        _ configure: (inout ImportOptions) -> Void = { _ in }
    ) async throws {
        scratch = try Scratch()
        store = try scratch.open(blockCapacity: blockCapacity)
        var options = ImportOptions()
        configure(&options)
        report = try await store.importSources([scratch.file(name, data)], options: options)
    }

    @discardableResult
    func add(_ text: String, as name: String = "data.csv", _ configure: (inout ImportOptions) -> Void = { _ in })
        async throws -> ImportReport
    {
        var options = ImportOptions()
        configure(&options)
        return try await store.importSources([scratch.file(name, text)], options: options)
    }

    func rows(where filter: String? = nil) async throws -> [Ambit.Record] {
        try await store.frame(Query(where: filter.map(Filter.init(parsing:)))).rows
    }

    func rows(in layer: String) async throws -> [Ambit.Record] { try await store.rows(in: layer) }

    func values(_ field: String) async throws -> [FieldValue] { try await rows().map { $0.fields[field] ?? .null } }

    func frame(_ west: Double, _ south: Double, _ east: Double, _ north: Double, zoom: Double) async throws -> Frame<
        Ambit.Record
    > {
        try await store.frame(
            Query(viewport: Viewport(bounds: Bounds(west: west, south: south, east: east, north: north), zoom: zoom)))
    }
}

extension Store {
    func rows(in layer: String) async throws -> [Ambit.Record] {
        var query = Query(layers: [layer])
        query.limit = 100_000
        return try await page(query).rows
    }

    func layerCounts() async throws -> [String] { try await layers().map { "\($0.name) \($0.kind) \($0.count)" } }
}

func at(_ latitude: Double, _ longitude: Double) -> Coordinate { Coordinate(latitude: latitude, longitude: longitude) }

/// Whether two positions are within about a metre.
func isNear(_ one: Coordinate?, _ other: Coordinate) -> Bool {
    one.map { abs($0.latitude - other.latitude) < 1e-5 && abs($0.longitude - other.longitude) < 1e-5 } ?? false
}

let gardenSample = URL(filePath: #filePath).appending(path: "../../../Samples/garden.json").standardized

/// Expects an `AmbitError` of one kind whose message has all of `phrases`.
func expectError(
    _ kind: AmbitError.Kind, _ phrases: String..., sourceLocation: SourceLocation = #_sourceLocation,
    body: () async throws -> Void
) async {
    let error = await #expect(throws: AmbitError.self, sourceLocation: sourceLocation) { try await body() }
    #expect(error?.kind == kind, "\(error?.description ?? "")", sourceLocation: sourceLocation)
    for phrase in phrases {
        #expect(
            error?.description.contains(phrase) == true, "\(error?.description ?? "")", sourceLocation: sourceLocation)
    }
}

func date(_ text: String) -> Date { (try? Date(text, strategy: .iso8601)) ?? .distantPast }

/// Whether `condition` comes true. It waits far longer than that should take, and only if it does not.
func eventually(isolation: isolated (any Actor)? = #isolation, _ condition: () -> Bool) async -> Bool {
    for _ in 0..<60_000 where !condition() { try? await Task.sleep(for: .milliseconds(1)) }
    return condition()
}

extension Scratch {
    /// Which of the texts and numbers are in the store's file or one beside it, in any form that Ambit writes.
    ///
    /// Another process reads them, since closing a file here would drop SQLite's locks on it.
    func remains(of texts: [String], _ numbers: [Double] = []) throws -> [String] {
        let (cat, pipe) = (Process(), Pipe())
        cat.executableURL = URL(filePath: "/bin/cat")
        cat.arguments = ["", "-wal", "-shm"].map { url.path + $0 }.filter(FileManager.default.fileExists)
        cat.standardOutput = pipe
        try cat.run()
        let bytes = try pipe.fileHandleForReading.readToEnd() ?? Data()
        let found = numbers.filter { number in
            let binary = [number.bitPattern.bigEndian, number.bitPattern.littleEndian].map { bits in
                withUnsafeBytes(of: bits) { Data($0) }
            }
            return (binary + [Data(String(number).utf8)]).contains { bytes.range(of: $0) != nil }
        }
        return texts.filter { bytes.range(of: Data($0.utf8)) != nil } + found.map { String($0) }
    }
}

extension Store {
    func exported(_ layers: [String]? = nil, as format: ExportFormat) async throws -> String {
        let file = try Scratch().folder.appending(path: "export")
        try await export(Query(layers: layers), as: format, to: file)
        return String(decoding: try Data(contentsOf: file), as: UTF8.self)
    }
}
