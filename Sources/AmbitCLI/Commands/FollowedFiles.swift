import AmbitFormats
import AmbitStore
import AmbitSupport
import Foundation

/// The databases that `--follow` names, with a mirror for each of their tables that has positions.
struct FollowedFiles {
    /// The options of an import that a mirror has too.
    static let optionNames = ["layer", "as", "latitude", "longitude"]

    private let sources: [MirrorSource]

    var isEmpty: Bool { sources.isEmpty }

    init(_ databases: [URL], _ arguments: Arguments) throws {
        for name in Command.importOptions.map(\.name) where arguments.has(name) {
            if databases.isEmpty { throw AmbitError.wrongCall("--\(name) needs --follow.") }
            if !Self.optionNames.contains(name) { throw AmbitError.wrongCall("--\(name) does not go with --follow.") }
        }
        let options = try ImportOptions(arguments)
        guard options.tableKind != .table else {
            throw AmbitError.wrongCall("--follow needs --as places or --as track.")
        }
        guard (options.latitudeField == nil) == (options.longitudeField == nil) else {
            throw AmbitError.wrongCall("--latitude and --longitude go together.")
        }
        let position = options.latitudeField.map { PositionPath(latitude: $0, longitude: options.longitudeField ?? "") }
        sources = try databases.flatMap {
            try MirrorSource.tables(
                in: $0, layer: options.layer, kind: options.tableKind == .track ? .track : .places, position: position)
        }
        let layers = Dictionary(grouping: sources) { $0.layer.lowercased() }
        if let repeated = layers.values.first(where: { $0.count > 1 }) {
            throw AmbitError.wrongCall(
                "Two of the databases have a table \(repeated[0].layer.quoted). Follow one at a time.")
        }
    }

    /// Catches up, so that the page opens on the data, and follows for as long as `body` runs.
    func mirror(into store: Store, during body: () throws -> Void) throws {
        let (done, failure) = (DispatchSemaphore(value: 0), Locked<(any Error)?>(nil))
        Task {
            do {
                for source in sources {
                    let report = try await store.update(from: source)
                    Output.remark(
                        "Following \(source.layer.printable): \(report.added.grouped) added, \(report.updated.grouped) updated, \(report.removed.grouped) removed."
                    )
                    for problem in report.problems { Output.remark(problem) }
                }
            } catch { failure.value = error }
            done.signal()
        }
        done.wait()
        if let error = failure.value { throw error }
        let tasks = sources.map { source in Task { await store.follow(source) { Output.remark($0.description) } } }
        defer { for task in tasks { task.cancel() } }
        try body()
    }
}
