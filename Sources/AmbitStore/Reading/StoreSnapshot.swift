import AmbitIndex
import AmbitSupport
import AmbitTracks

/// What all the snapshots of one committed state share. It is immutable, apart from caches of derived values.
final class StoreState: Sendable {
    /// Every layer and field of the file, which is what the indexes are made from.
    let wholeCatalogue: Catalogue
    /// Nil unless the store is read-only.
    let shown: ShownState?
    let loader: IndexLoader
    fileprivate let layers = Memo<Bool, [Layer]>()
    fileprivate let records = RecordReader.Cache()
    fileprivate let derived = Memo<ObjectIdentifier, any Sendable>()
    /// What is handed on from each state to the next.
    fileprivate let lasting: Memo<ObjectIdentifier, any Sendable>

    init(_ catalogue: Catalogue, loader: IndexLoader, after earlier: StoreState? = nil, shown: ShownState? = nil) {
        (wholeCatalogue, self.loader, self.shown, lasting) = (catalogue, loader, shown, earlier?.lasting ?? Memo())
    }

    var version: Int64 { loader.version }
}

/// One committed state of a store, and an open read transaction that sees it.
///
/// It is valid only inside the closure that receives it. A transaction that stayed open would keep the WAL from being
/// truncated, and erased records from leaving the file.
package struct StoreSnapshot: Snapshot {
    /// Only the thread that received the snapshot may use it, and only while no plan is running.
    let connection: Connection
    private let state: StoreState
    private let connections: ConnectionGroup
    package let cancellation: Cancellation?

    init(
        of state: StoreState, on connection: Connection, among connections: ConnectionGroup, cancellation: Cancellation?
    ) {
        (self.state, self.connection, self.connections, self.cancellation) = (
            state, connection, connections, cancellation
        )
    }

    /// Creates a snapshot on a connection outside the pool, which must have an open transaction.
    init(on connection: Connection, catalogue: Catalogue, options: StoreConfiguration, isWriting: Bool = false) {
        self.init(
            of: StoreState(
                catalogue,
                loader: IndexLoader(options: options, layerCount: catalogue.layers.count, isWriting: isWriting)),
            on: connection,
            among: ConnectionGroup(connection), cancellation: nil)
    }

    var catalogue: Catalogue { state.shown?.catalogue ?? state.wholeCatalogue }
    package var isReadOnly: Bool { state.shown != nil }
    var loader: IndexLoader { state.loader }
    package var version: Int64 { state.version }
    package var sourceLayers: [any SourceLayer] { catalogue.layers }

    /// Runs `body`, and if that meets a damaged index, again with one that is built from the rows.
    func run<Output>(_ body: (StoreSnapshot) throws -> Output) throws -> Output {
        loader.cache.tick()
        do { return try body(self) } catch is DamagedIndex {
            loader.markLoadedIndexesDamaged()
            return try body(self)
        }
    }

    func index(of schema: LayerSchema) throws -> LayerIndex {
        let whole = try wholeIndex(ofLayer: schema.id, unless: cancellation).index
        return try zonedIndex(ofLayer: schema.id)?.state.map { LayerIndex($0, setup: whole.setup) } ?? whole
    }

    package func index(ofLayer id: Int) throws -> LayerIndex { try index(of: schema(id)) }

    package func renderedRanges(ofLayer id: Int) throws -> [RenderedRange] {
        try wholeIndex(ofLayer: id, unless: cancellation).ranges
    }

    package func records(_ ids: [RecordID]) throws -> [Record] { try read(ids) { try $0.record(at: $1) } }

    package func recordsWithGeometry(_ ids: [RecordID]) throws -> [Record] {
        try read(ids) { try $0.recordWithGeometry(at: $1) }
    }

    package func labels(of ids: [RecordID]) throws -> [Record] { try read(ids) { try $0.label(at: $1) } }

    package func element(withID id: RecordID) -> Record.Element? { nil }

    package func record(_ id: RecordID) throws -> Record? { try records([id]).first }

    package func layers() throws -> [Layer] { try state.layers.value(for: true, unless: cancellation, describeLayers) }

    /// A value that is worked out once for each state.
    package func derived<Value: Sendable>(_ make: () throws -> Value) throws -> Value {
        try state.derived.value(for: ObjectIdentifier(Value.self), unless: cancellation, make) as? Value ?? make()
    }

    /// A value that is made once and shared by all later states, such as a cache that can tell what has changed.
    package func lasting<Value: Sendable>(_ make: () -> Value) throws -> Value {
        try state.lasting.value(for: ObjectIdentifier(Value.self), unless: cancellation, make) as? Value ?? make()
    }

    /// The box of a shape's vertices.
    package func bounds(ofShape id: RecordID) throws -> Bounds? { try geometry(of: id)?.vertexBounds }

    package func geometry(of id: RecordID) throws -> Geometry? {
        try shown(among: [id]).first.flatMap { try catalogue.geometry(of: $0, connection) }
    }

    /// Throws if the store's restriction names a layer or a field that it cannot show.
    func checkRestriction() throws { try loader.options.restriction?.check(state.wholeCatalogue, connection) }

    private func wholeIndex(ofLayer id: Int, unless cancellation: Cancellation?) throws -> (
        index: LayerIndex, ranges: [RenderedRange]
    ) {
        let shown = try schema(id)
        return try loader.index(of: state.wholeCatalogue.layer(id: id) ?? shown, on: connections, unless: cancellation)
    }

    /// Nil unless the store is read-only and has private zones.
    private func zonedIndex(ofLayer id: Int) throws -> ZonedIndex? {
        guard let zones = state.shown?.zones, !zones.isEmpty else { return nil }
        return try ZonedIndex.of(wholeIndex(ofLayer: id, unless: nil).index, outside: zones, unless: cancellation)
    }

    /// Leaves out the records that a read-only store hides.
    private func shown(among ids: [RecordID]) throws -> [RecordID] {
        guard isReadOnly else { return ids }
        guard ids.count <= ShownState.recordLimit else {
            throw AmbitError(
                .invalidRequest,
                "The query needs \(ids.count.counting("record")); the limit is \(ShownState.recordLimit.grouped).")
        }
        var hidden: [Int: IDSet] = [:]
        for layer in Set(ids.map(\.layer)) where catalogue.layer(id: layer) != nil {
            hidden[layer] = try zonedIndex(ofLayer: layer)?.hiddenIDs
        }
        return hidden.isEmpty ? ids : ids.filter { hidden[$0.layer]?.contains($0.row) != true }
    }

    private func schema(_ id: Int) throws -> LayerSchema {
        guard let schema = catalogue.layer(id: id) else {
            throw AmbitError(.unknownLayer, "There is no layer number \(id).")
        }
        return schema
    }

    private func read(_ ids: [RecordID], _ body: (RecordReader, RecordID) throws -> Record?) throws -> [Record] {
        guard case let ids = try shown(among: ids), !ids.isEmpty else { return [] }
        return try connections.use { connection in
            let reader = RecordReader(
                connection, layers: Set(ids.map(\.layer)).compactMap(catalogue.layer(id:)), cache: state.records)
            return try ids.enumerated().compactMap { number, id in
                if number % 256 == 255 { try cancellation?.check() }
                return try body(reader, id)
            }
        }
    }

    private func describeLayers() throws -> [Layer] {
        try catalogue.layers.map { schema in
            let index = try self.index(of: schema)
            let times =
                try schema.timeKey == LayerSchema.noColumn ? NumberSummary() : index.summary(of: schema.timeKey).numbers
            let credits = try connection.all(
                "SELECT DISTINCT credit FROM main.ambit_sources WHERE layer = ?", FieldValue(schema.id)
            ) { $0.text(0) }
            return Layer(
                name: schema.name, kind: schema.kind,
                fields: schema.fieldColumns.map {
                    Layer.Field(
                        name: $0.fieldName, label: $0.label ?? $0.fieldName.asLabel, type: $0.type, column: $0.name,
                        isFromSource: !$0.fieldNames.isEmpty)
                },
                roles: schema.roles,
                count: index.extent.count, unplacedCount: index.extent.count - index.extent.placed,
                bounds: index.extent.bounds,
                period: times.count == 0
                    ? nil : Timestamp(seconds: times.minimum).date...Timestamp(seconds: times.maximum).date,
                credits: credits.compactMap { $0 }, keyFields: schema.keyFields, number: schema.id,
                isImported: !credits.isEmpty)
        }
    }
}
