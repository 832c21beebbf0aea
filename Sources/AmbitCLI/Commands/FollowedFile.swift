import AmbitFormats
import AmbitStore
import AmbitSupport
import Foundation

/// The database that `--follow` names, if any, as a mirror of all its tables that have positions.
struct FollowedFile {
    /// The options of an import that a mirror has too.
    static let optionNames = ["layer", "as", "latitude", "longitude"]

    private let source: MirrorSource?

    var isEmpty: Bool { source == nil }

    init(_ databases: [URL], _ arguments: Arguments) throws {
        for name in Command.importOptions.map(\.name) where arguments.has(name) {
            if databases.isEmpty { throw AmbitError.wrongCall("--\(name) needs --follow.") }
            if !Self.optionNames.contains(name) { throw AmbitError.wrongCall("--\(name) does not go with --follow.") }
        }
        let options = try ImportOptions(arguments)
        guard databases.count <= 1 else { throw AmbitError.wrongCall("--follow takes one database.") }
        guard options.tableKind != .table else {
            throw AmbitError.wrongCall("--follow needs --as places or --as track.")
        }
        guard (options.latitudeField == nil) == (options.longitudeField == nil) else {
            throw AmbitError.wrongCall("--latitude and --longitude go together.")
        }
        let position = options.latitudeField.map { PositionPath(latitude: $0, longitude: options.longitudeField ?? "") }
        source = try databases.first.map {
            try MirrorSource.tables(
                in: $0, layer: options.layer, kind: options.tableKind == .track ? .track : .places, position: position)
        }
    }

    /// Catches up, so that the page opens on the data, and follows for as long as `body` runs.
    func mirror(into store: Store, during body: () throws -> Void) throws {
        guard let source else { return try body() }
        let (done, result) = (
            DispatchSemaphore(value: 0), Locked<Result<UpdateReport, any Error>>(.failure(CancellationError()))
        )
        Task {
            do { result.value = .success(try await store.update(from: source)) } catch {
                result.value = .failure(error)
            }
            done.signal()
        }
        done.wait()
        let report = try result.value.get()
        Output.remark(
            "Following \(source.layer.printable): \(report.added.grouped) added, \(report.updated.grouped) updated, \(report.removed.grouped) removed."
        )
        for problem in report.problems { Output.remark(problem) }
        let follower = Task { await store.follow(source) { Output.remark($0.description) } }
        defer { follower.cancel() }
        try body()
    }
}
