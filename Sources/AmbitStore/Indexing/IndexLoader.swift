import AmbitIndex

/// Gives each layer's index as of the connection's open transaction: the saved blocks, with the log laid over them.
///
/// It only reads, so it needs no write lock, and it works on a store that cannot be written.
final class IndexLoader {
    private struct State {
        var schema: LayerSchema
        var generation: Int64
        /// The last entry of the log that `index` reflects.
        var sequence: Int64
        var schemaVersion: Int64?
        var evictsUnlogged: Bool
        var index: LayerIndex
        var isCurrent = true
    }

    private let connection: Connection
    /// What the indexes read through. It starts with `connection` alone.
    let pool: ConnectionPool
    let cache: ColumnCache
    private let options: Store.Options
    private let isWriting: Bool
    private var states: [Int: State] = [:]
    /// The generations of saved indexes that proved to be damaged.
    private(set) var distrusted: Set<Int64> = []

    /// With `isWriting`, it runs inside ``SavedIndex/vouching(_:for:)``, which has judged the saved indexes already.
    init(_ connection: Connection, options: Store.Options, isWriting: Bool = false) {
        self.isWriting = isWriting
        self.connection = connection
        pool = ConnectionPool(connection)
        cache = ColumnCache(byteLimit: options.cacheSize)
        self.options = options
    }

    /// Call it when the store may have changed.
    func noteCommit(leaving catalogue: Catalogue) {
        for id in states.keys {
            if catalogue.layer(id: id) == nil { states[id] = nil } else { states[id]?.isCurrent = false }
        }
    }

    /// From now on, builds the indexes that have been in use from the rows, until a writer saves them anew.
    func distrustSavedIndexes() {
        distrusted.formUnion(states.values.map(\.generation))
        states = [:]
    }

    func setup(for schema: LayerSchema, fields: [ColumnKey]) -> IndexSetup {
        IndexSetup(
            kind: schema.indexKind, fields: fields, storage: TableStorage(schema, on: pool),
            cache: cache, blockCapacity: options.blockCapacity, chapterSize: options.chapterSize)
    }

    func index(of schema: LayerSchema) throws -> LayerIndex {
        if let state = states[schema.id], state.isCurrent { return state.index }
        let saved = try SavedIndex(of: schema, connection)
        let latest = try ChangeLog(pool: pool).end()
        var index: LayerIndex?
        let version = try connection.integer("PRAGMA schema_version")
        let isSavedUsable =
            saved.fields != nil && (isWriting || SavedIndex.rulesOutReplacement(from: saved.schemaVersion, to: version))
        // Fields that were indexed on demand are only good for the table and the columns that they were read from.
        let earlier = states[schema.id].flatMap { state in
            let isSameTable = isSavedUsable || SavedIndex.rulesOutReplacement(from: state.schemaVersion, to: version)
            return isSameTable && schema.keepsColumns(of: state.schema) ? state : nil
        }
        var grown = earlier?.schema
        grown?.columns = schema.columns
        let continues = grown == schema && earlier?.generation == saved.generation && schema.isWatched
        if let earlier, continues {
            let start =
                earlier.schema == schema
                ? earlier.index
                : LayerIndex(
                    setup: setup(for: schema, fields: earlier.index.setup.fields), unordered: earlier.index.blocks)
            start.chapters = earlier.index.chapters
            index = try catchUp(start, of: schema, since: earlier.sequence)
        } else if isSavedUsable, let fields = saved.fields, !distrusted.contains(saved.generation) {
            do {
                let blocks = try SavedIndex.blocks(of: schema, reusing: earlier?.index.blocks ?? [], connection)
                let start = LayerIndex(setup: setup(for: schema, fields: fields), unordered: blocks)
                start.chapters = try SavedChapters.all(of: schema, reusing: earlier?.index.chapters ?? [], connection)
                index = try catchUp(start, of: schema, since: 0)
            } catch is DamagedIndex {
                distrusted.insert(saved.generation)
            }
        }
        // Rows can come and go unlogged while a trigger is dropped, or through REPLACE. The count gives that away.
        let isVouchedFor = version == saved.schemaVersion || continues && version == earlier?.schemaVersion
        let known = earlier?.schemaVersion == version ? earlier?.evictsUnlogged : nil
        let evictsUnlogged = try known ?? hasUniqueIndexOfExpressions(schema)
        if let count = index?.extent.count, !isVouchedFor || evictsUnlogged,
            try connection.integer("SELECT count(*) FROM \(schema.table)") != Int64(count)
        {
            distrusted.insert(saved.generation)
            index = nil
        }
        let current = try index ?? setup(for: schema, fields: saved.fields ?? [.time]).buildInMemory()
        states[schema.id] = State(
            schema: schema, generation: saved.generation, sequence: latest, schemaVersion: version,
            evictsUnlogged: evictsUnlogged, index: current)
        return current
    }

    /// The triggers find the rows that `REPLACE` will evict by an index's columns, and such an index names none.
    private func hasUniqueIndexOfExpressions(_ schema: LayerSchema) throws -> Bool {
        let sql = """
            SELECT 1 FROM pragma_index_list(?) list WHERE list."unique"
            AND NOT EXISTS (SELECT 1 FROM pragma_index_xinfo(list.name) part WHERE part.key AND part.name NOTNULL)
            """
        return try connection.integer(sql, .text(schema.name)) != nil
    }

    private func catchUp(_ index: LayerIndex, of schema: LayerSchema, since sequence: Int64) throws -> LayerIndex? {
        guard let changes = try ChangeLog(pool: pool).changes(to: index, of: schema, after: sequence) else {
            return index
        }
        return try index.applying(changes)
    }
}

extension LayerSchema {
    /// Whether the columns are those of `earlier`, but for added ones that change the meaning of no other.
    fileprivate func keepsColumns(of earlier: LayerSchema) -> Bool {
        columns.starts(with: earlier.columns)
            && columns.dropFirst(earlier.columns.count).allSatisfy { added in
                added.role == nil && !kind.builtInColumns.contains { $0.name == added.name.lowercased() }
            }
    }
}
