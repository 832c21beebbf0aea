import AmbitIndex
import AmbitSupport
import AmbitTracks
import Foundation

/// The values of a store's options that its readers and writers need.
struct StoreConfiguration: Sendable {
    var cacheSize: Int
    let busyTimeout: TimeInterval
    let blockCapacity: Int
    let renderedRangeSize: Int
    let appFolders: AppFolders
    /// Nil unless the store is read-only.
    var restriction: Restriction?

    /// For work that reads each block about once, and so gains little from a large cache.
    func limitingCache(to byteCount: Int) -> StoreConfiguration {
        var limited = self
        limited.cacheSize = min(cacheSize, byteCount)
        return limited
    }
}

/// Loads each layer's index for one committed state: the saved blocks, with the logged changes applied.
///
/// All the queries of that state share one loader. It starts from the index of an earlier state where it can, and
/// shares its unchanged blocks. It only reads, so it needs no write lock, and works on a store that cannot be written.
final class IndexLoader: @unchecked Sendable {  // `shared.condition` guards all mutable state.
    struct Entry {
        let index: IndexState
        let ranges: [RenderedRange]
        /// The version of the state that it was loaded for.
        fileprivate let version: Int64
        fileprivate let schema: LayerSchema
        fileprivate let generation: Int64
        /// The last entry of the log that `index` reflects.
        fileprivate let sequence: Int64
        fileprivate let schemaVersion: Int64?

    }

    /// What the loaders of a store's successive states have in common.
    private final class Shared {
        let condition = NSCondition()
        let verified = Locked<Set<Int64>>([])
        /// For each layer, the entry of the latest state that has loaded it.
        var latest: [Int: Entry] = [:]
        /// A layer is loaded for one state at a time, so that a later state can start from the result.
        var loading: Set<Int> = []
        /// The generations of the saved indexes that were found to be damaged.
        var damagedGenerations: Set<Int64> = []
        /// How often damage has been found. A load that began before that may have used the damaged blocks.
        var damageCount = 0
    }

    let version: Int64
    let cache: ColumnCache
    private let shared: Shared
    let options: StoreConfiguration
    private let isWriting: Bool
    private let logEntries: ChangeLog.EntriesByLayer?
    /// For each layer, the entry of this state if it has been loaded, and otherwise that of an earlier state.
    private var entries: [Int: Entry] = [:]

    /// `isWriting` means that it runs inside ``SavedIndex/trackingSchemaChanges(_:for:)``, which has already invalidated any saved
    /// index whose table may have been replaced.
    init(options: StoreConfiguration, version: Int64 = 0, layerCount: Int = 1, isWriting: Bool = false) {
        logEntries = ChangeLog.entriesByLayer(layerCount: layerCount)
        (self.version, cache, shared) = (version, ColumnCache(byteLimit: options.cacheSize), Shared())
        (self.options, self.isWriting) = (options, isWriting)
    }

    /// The loader of the next state, which has these layers.
    init(after earlier: IndexLoader, catalogue: Catalogue) {
        (version, cache, shared) = (earlier.version + 1, earlier.cache, earlier.shared)
        (options, isWriting) = (earlier.options, false)
        logEntries = ChangeLog.entriesByLayer(layerCount: catalogue.layers.count)
        shared.condition.withLock {
            for id in shared.latest.keys where catalogue.layer(id: id) == nil { shared.latest[id] = nil }
            entries = shared.latest
        }
    }

    var damagedGenerations: Set<Int64> { shared.condition.withLock { shared.damagedGenerations } }

    /// Marks every index that has been loaded as damaged. They are built from the rows until a writer saves them again.
    func markLoadedIndexesDamaged() {
        shared.condition.withLock {
            shared.damagedGenerations.formUnion(entries.values.map(\.generation))
            (entries, shared.latest) = ([:], [:])
            shared.damageCount += 1
        }
    }

    func setup(
        for schema: LayerSchema, fields: [ColumnKey], on connections: ConnectionGroup,
        unless cancellation: Cancellation? = nil
    ) -> IndexSetup {
        IndexSetup(
            kind: schema.indexKind, fields: fields,
            storage: TableStorage(schema, on: connections, verified: shared.verified, cancellation: cancellation),
            cache: cache, blockCapacity: options.blockCapacity, renderedRangeSize: options.renderedRangeSize,
            cancellation: cancellation)
    }

    /// A layer's index, to be read through `connections`, which must see this loader's state.
    ///
    /// Once it has started, loading is not cancelled. Every later query needs the same work, and a run of cancelled ones
    /// would never get it done.
    func index(of schema: LayerSchema, on connections: ConnectionGroup, unless cancellation: Cancellation? = nil) throws
        -> (index: LayerIndex, ranges: [RenderedRange])
    {
        let entry = try entry(of: schema, on: connections, unless: cancellation)
        return (
            LayerIndex(
                entry.index,
                setup: setup(for: schema, fields: entry.index.fields, on: connections, unless: cancellation)),
            entry.ranges
        )
    }

    private func entry(of schema: LayerSchema, on connections: ConnectionGroup, unless cancellation: Cancellation?)
        throws -> Entry
    {
        let id = schema.id
        var damageCount = 0
        let known = try shared.condition.withLock { () -> Entry? in
            defer { damageCount = shared.damageCount }
            while entries[id]?.version != version {
                if shared.loading.insert(id).inserted {
                    return shared.latest[id].flatMap { $0.version < version ? $0 : nil } ?? entries[id]
                }
                try shared.condition.wait(unless: cancellation)
            }
            return entries[id]
        }
        if let known, known.version == version { return known }
        let loaded = Result { try load(schema, after: known, on: connections) }
        let kept = try shared.condition.withLock { () -> Entry? in
            shared.loading.remove(id)
            shared.condition.broadcast()
            guard damageCount == shared.damageCount else { return nil }
            let entry = try loaded.get()
            entries[id] = entry
            if shared.latest[id]?.version ?? .min < version { shared.latest[id] = entry }
            return entry
        }
        return try kept ?? entry(of: schema, on: connections, unless: cancellation)
    }

    private func load(_ schema: LayerSchema, after last: Entry?, on connections: ConnectionGroup) throws -> Entry {
        let (saved, schemaVersion) = try connections.use {
            try (SavedIndex(of: schema, $0), $0.integer("PRAGMA schema_version"))
        }
        let log = ChangeLog(connections: connections, entriesByLayer: logEntries)
        func catchUp(_ state: IndexState, since sequence: Int64) throws -> IndexState? {
            let index = LayerIndex(state, setup: setup(for: schema, fields: state.fields, on: connections))
            guard let changes = try log.changes(to: index, of: schema, after: sequence) else { return state }
            return try index.applying(changes, renewing: index.renewingNeighbours)
        }
        func markDamaged() { shared.condition.withLock { _ = shared.damagedGenerations.insert(saved.generation) } }

        let isSavedUsable =
            saved.fields != nil
            && (isWriting || SavedIndex.rulesOutReplacement(from: saved.schemaVersion, to: schemaVersion))
        // The earlier index can be reused only for the same table and columns, since it caches columns that were read
        // on demand.
        let earlier = last.flatMap { last in
            let isSameTable =
                isSavedUsable || SavedIndex.rulesOutReplacement(from: last.schemaVersion, to: schemaVersion)
            return isSameTable && schema.keepsColumns(of: last.schema) ? last : nil
        }
        var grown = earlier?.schema
        grown?.columns = schema.columns
        let continues = grown == schema && earlier?.generation == saved.generation && schema.logsChanges

        var (index, ranges): (IndexState?, [RenderedRange]) = (nil, [])
        if let earlier, continues {
            let old = earlier.index
            let start =
                earlier.schema == schema
                ? old : IndexState(unordered: old.blocks, kind: schema.indexKind, fields: old.fields)
            (index, ranges) = (try catchUp(start, since: earlier.sequence), earlier.ranges)
        } else if isSavedUsable, let fields = saved.fields, !damagedGenerations.contains(saved.generation) {
            do {
                let blocks = try connections.use {
                    try SavedIndex.blocks(of: schema, reusing: earlier?.index.blocks ?? [], $0)
                }
                ranges = try connections.use { try SavedIndex.ranges(of: schema, reusing: earlier?.ranges ?? [], $0) }
                index = try catchUp(IndexState(unordered: blocks, kind: schema.indexKind, fields: fields), since: 0)
            } catch is DamagedIndex {
                markDamaged()
            }
        }

        // Rows can be added or deleted unlogged while a trigger is dropped, or evicted by REPLACE. Comparing the counts
        // detects that.
        let isSchemaUnchanged =
            schemaVersion == saved.schemaVersion || continues && schemaVersion == earlier?.schemaVersion
        if let count = index?.extent.count, !isSchemaUnchanged || schema.evictsUnlogged,
            try connections.use({ try $0.integer("SELECT count(*) FROM \(schema.table)") }) != Int64(count)
        {
            markDamaged()
            index = nil
        }
        return try Entry(
            index: index ?? setup(for: schema, fields: saved.fields ?? [.time], on: connections).buildInMemory(),
            ranges: index == nil ? [] : ranges, version: version, schema: schema, generation: saved.generation,
            sequence: log.end(), schemaVersion: schemaVersion)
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
