import AmbitSupport
import Foundation

/// Data that an app keeps elsewhere, of which a layer of a store is to be a copy.
///
/// Pass it to ``Store/follow(_:onError:)``. The source stays the truth: it is never written to, and the layer refuses
/// edits. The layer can be dropped at any time, and the next update makes it again.
public struct MirrorSource: Sendable {
    /// The name of the layer.
    public let layer: String
    /// Brings the layer up to date. With `isQuick`, it may put off a comparison of all rows.
    let update: @Sendable (Store, _ isQuick: Bool) async throws -> MirrorUpdate
    /// Calls its argument at once, and whenever the source may have changed, until the task is cancelled.
    let watch: @Sendable (@escaping @Sendable () -> Void) async -> Void
}

extension MirrorSource {
    /// A table or a view of an SQLite database, or an entity of a Core Data or SwiftData file.
    ///
    /// - Parameters:
    ///   - name: The table or the entity. Its primary key identifies a row, and in a view the column `id` does.
    ///   - database: The file.
    ///   - layer: The layer. By default it has the table's name.
    ///   - kind: Whether the rows are places, or the fixes of a track.
    /// - Returns: The source.
    public static func table(_ name: String, in database: URL, layer: String? = nil, kind: Layer.Kind = .places)
        -> MirrorSource
    {
        MirrorSource(.table(name), in: database, layer: layer ?? name, kind: kind)
    }

    /// The result of a query of an SQLite database, with joins or with other names for its columns.
    ///
    /// - Parameters:
    ///   - sql: One `SELECT`.
    ///   - database: The file.
    ///   - layer: The layer.
    ///   - id: The column that identifies a row.
    ///   - kind: Whether the rows are places, or the fixes of a track.
    /// - Returns: The source.
    public static func select(
        _ sql: String, in database: URL, layer: String, id: String = "id", kind: Layer.Kind = .places
    )
        -> MirrorSource
    {
        MirrorSource(.select(sql, id: id), in: database, layer: layer, kind: kind)
    }

    /// Every table of a database that has positions, those that it gets later too. It throws if there is none yet.
    package static func tables(in url: URL, layer: String?, kind: Layer.Kind, position: PositionPath?) throws
        -> MirrorSource
    {
        let name = url.relativePath.printable
        @Sendable func tables(on connection: Connection) throws -> [(layer: String, rows: SQLiteRows)] {
            // A track cannot be without positions, so only a table that has them can be read as one.
            let placed = try ForeignTable.all(on: connection).map(\.title).filter {
                (try? SQLiteRows(.table($0), kind: .track, position: position, on: connection)) != nil
            }
            guard layer == nil || placed.count <= 1 else {
                throw AmbitError(
                    .invalidRequest,
                    "\(name) has positions in \(listing(placed)), so one name for a layer is not enough.")
            }
            return try placed.map {
                try (layer ?? $0, SQLiteRows(.table($0), kind: kind, position: position, on: connection))
            }
        }
        let layers = try FollowedDatabase(path: url.absoluteURL.path).read { connection, verify in
            let layers = try tables(on: connection).map(\.layer)
            try verify()
            return layers
        }
        guard !layers.isEmpty else {
            throw AmbitError(
                .badSource, about: url.path,
                "\(name) has no table with \(position?.description ?? "a latitude and a longitude"). Name the columns with --latitude and --longitude."
            )
        }
        return MirrorSource(layer: layers.joined(separator: ", "), in: url) { connection, rows, isQuick in
            let found = try tables(on: connection)
            let updates = try found.map { try $0.rows.update($0.layer, with: rows, isQuick: isQuick) }
            try rows.keepOnly(mirrors: found.map(\.layer), ofFile: url.lastPathComponent)
            return updates.reduce(into: MirrorUpdate()) { $0.add($1) }
        }
    }

    private init(_ selection: SQLiteRows.Selection, in url: URL, layer: String, kind: Layer.Kind) {
        self.init(layer: layer, in: url) { connection, rows, isQuick in
            try SQLiteRows(selection, kind: kind, position: nil, on: connection).update(
                layer, with: rows, isQuick: isQuick)
        }
    }

    private init(
        layer: String, in url: URL,
        update: @escaping @Sendable (Connection, RowWriter, _ isQuick: Bool) throws -> MirrorUpdate
    ) {
        let database = FollowedDatabase(path: url.absoluteURL.path)
        self.init(layer: layer) { store, isQuick in
            try await store.writer.queue.run {
                try database.read { connection, verify in
                    try store.editNow(undoable: false) { editor in
                        let result = try update(connection, editor.rows, isQuick)
                        try verify()
                        return result
                    }
                }
            }
        } watch: {
            await database.watch($0)
        }
    }

    /// The objects of a framework that posts one of `notifications` after it saves. `open` runs on a background thread.
    package init(
        layer: String, notifications: [Notification.Name], open: @escaping @Sendable () throws -> any RowSource
    ) {
        self.init(layer: layer) { store, isQuick in
            try await store.edit(undoable: false) { try open().update(layer, with: $0.rows, isQuick: isQuick) }
        } watch: { changed in
            let center = NotificationCenter.default
            let observers = notifications.map {
                center.addObserver(forName: $0, object: nil, queue: nil) { _ in changed() }
            }
            changed()
            while (try? await Task.sleep(for: .seconds(86_400))) != nil {}
            for observer in observers { center.removeObserver(observer) }
        }
    }

    /// A source of your own, such as a web service or another store.
    ///
    /// - Parameters:
    ///   - type: The type of the values.
    ///   - layer: The layer. By default it is named after the type.
    ///   - interval: How often ``Store/follow(_:onError:)`` asks.
    ///   - changes: Returns the changes since a token, which is the one that it last returned. Given nil, it returns all
    ///     the values. If the token has expired, it does the same, and sets ``Changes/startsOver``.
    public init<Row: Codable & Identifiable & Sendable>(
        _ type: Row.Type, layer: String? = nil, every interval: Duration = .seconds(60),
        changes: @escaping @Sendable (_ token: String?) async throws -> Changes<Row>
    ) where Row.ID: Codable & Sendable {
        let layer = layer ?? "\(type)"
        self.init(layer: layer) { store, _ in
            MirrorUpdate(report: try await store.applyPages(of: changes, to: layer))
        } watch: { changed in
            repeat { changed() } while (try? await Task.sleep(for: max(interval, .milliseconds(10)))) != nil
        }
    }
}
