import AmbitIndex
import AmbitSupport
import AmbitTracks
import Foundation

/// An array of your own values as one layer of places, in memory and without a file.
///
/// A query may filter, sort and measure by any key path. Without a sort, values are listed in the order in which they
/// first appeared. Queries throw if two values have the same id, or if a number that they use is not finite.
public final class ArraySource<Element: Identifiable & Equatable & Sendable>: LayerSource, SnapshotProvider {
    private let layer: ArrayLayer<Element>
    private let assigned: Locked<(values: [Element], version: Int64)>
    /// The lock is held while the index catches up, which every query of the new values must wait for anyway.
    private let indexed = Locked<ArraySnapshot<Element>.Contents?>(nil)
    private let listeners = Listeners()
    private let cache = ColumnCache(byteLimit: 64 << 20)
    private let blockCapacity: Int
    package let executor = QueryExecutor()

    /// Creates a source.
    ///
    /// - Parameters:
    ///   - values: The first values.
    ///   - position: Where a value is, if anywhere.
    ///   - name: What its marker is called.
    ///   - time: What a query's `from` and `to` test. Without it, a query that has either throws.
    ///   - fields: Names for the properties that a search looks in, or that a filter in text uses.
    public convenience init(
        _ values: [Element], position: @escaping @Sendable (Element) -> Coordinate?,
        name: @escaping @Sendable (Element) -> String? = { _ in nil },
        time: (@Sendable (Element) -> Date?)? = nil,
        fields: [String: PartialKeyPath<Element>] = [:]
    ) {
        self.init(
            values, layer: ArrayLayer(position: position, title: name, time: time, fields: fields),
            blockCapacity: Block.standardCapacity)
    }

    init(_ values: [Element], layer: ArrayLayer<Element>, blockCapacity: Int) {
        (self.layer, assigned, self.blockCapacity) = (layer, Locked((values, 0)), blockCapacity)
    }

    /// The values. Any thread may set them, and one change in place, such as `values.append(value)`, is atomic.
    ///
    /// The next query indexes those that differ by `==`, so that must compare every property that queries use.
    public var values: [Element] {
        get { assigned.value.values }
        _modify {
            // The version is raised after the change, so no query can take the old values for those of the new version.
            defer {
                assigned.value.version += 1
                listeners.notify()
            }
            yield &assigned.value.values
        }
    }

    /// Returns a query whose rows are the values themselves.
    public func query(viewport: Viewport? = nil, where filter: Filter<Element>? = nil) -> Query<Element> {
        var query = Query(viewport: viewport, layers: nil, filter: filter) { record in
            guard let value = record.storage.element?.value as? Element else {
                throw AmbitError(
                    .wrongType, about: record.id.description,
                    "Record \(record.id) is not from an array of \(Element.self).")
            }
            return value
        }
        query.isForArray = true
        return query
    }

    /// How Ambit reads the source.
    public var snapshots: Snapshots { Snapshots(self) }

    package func withSnapshot<Output>(_ body: (any Snapshot) throws -> Output) throws -> Output {
        let cancellation = Cancellation.current
        func setup(of rows: ArrayRows<Element>, cancellation: Cancellation?) -> IndexSetup {
            IndexSetup(
                kind: .places, fields: [.time], storage: rows, cache: cache, blockCapacity: blockCapacity,
                cancellation: cancellation)
        }
        let contents = try indexed.withLock(unless: cancellation) { indexed in
            let (values, version) = assigned.value
            if let indexed, indexed.version == version { return indexed }
            let (rows, changes) = try ArrayRows.make(of: values, after: indexed?.rows, layer: layer)
            let building = setup(of: rows, cancellation: nil)
            let patched = try indexed.flatMap {
                try changes.ids.isEmpty ? $0.state : LayerIndex($0.state, setup: building).applying(changes)
            }
            let contents = (version: version, rows: rows, state: try patched ?? building.buildInMemory())
            indexed = contents
            return contents
        }
        cache.tick()
        let index = LayerIndex(contents.state, setup: setup(of: contents.rows, cancellation: cancellation))
        return try body(ArraySnapshot(version: contents.version, rows: contents.rows, index: index))
    }

    package func prepare<Row>(for query: Query<Row>, needsPosition: Bool) throws {
        try query.checkProperties(stored: false)
        if let names = query.layers, let name = names.first, !names.contains(where: layer.name.isSameName) {
            throw AmbitError.unknownLayer(name, among: [layer.name])
        }
        if let name = query.parsedFieldNames.first(where: {
            layer.field(named: $0) ?? layer.field(named: $0.outerFieldName) == nil
        }) {
            let message = AmbitError.unknownField(name, among: layer.fieldNames).description
            throw AmbitError(.unknownField, about: name, "\(message) To add one, name it in the source's `fields`.")
        }
        if layer.time == nil, query.from != nil || query.to != nil {
            throw AmbitError(
                .invalidRequest, about: "time",
                "The query has a period, but the \(Element.self) values have no time; expected a source that was created with `time`."
            )
        }
    }

    package func onChange(_ listener: @escaping @Sendable () -> Void) -> Subscription { listeners.add(listener) }
}

private struct ArraySnapshot<Element: Identifiable & Equatable & Sendable>: Snapshot {
    typealias Contents = (version: Int64, rows: ArrayRows<Element>, state: IndexState)

    let version: Int64
    let rows: ArrayRows<Element>
    let index: LayerIndex

    var sourceLayers: [any SourceLayer] { [rows.layer] }

    func index(ofLayer id: Int) -> LayerIndex { index }
    func renderedRanges(ofLayer id: Int) -> [RenderedRange] { [] }
    func labels(of ids: [RecordID]) throws -> [Record] { try records(ids) }

    func records(_ ids: [RecordID]) throws -> [Record] {
        try ids.compactMap { id in
            try (id.layer == rows.layer.id ? rows[id.row] : nil).map { try rows.layer.record(of: $0, id: id) }
        }
    }
}
