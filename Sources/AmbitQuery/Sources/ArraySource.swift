import AmbitIndex
import AmbitSupport
import AmbitTracks
import Foundation

/// An array of your own values as one layer of places, in memory and without a file.
///
/// The values need be neither `Codable` nor `Equatable`. A query may filter, sort and measure by any key path. Without a
/// sort, values are listed in the order in which they first appeared.
/// Queries throw if two values have the same id, or if a number that they use is not finite.
public final class ArraySource<Element: Identifiable & Sendable>: LayerSource, SnapshotProvider {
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
        _ values: [Element], position: @escaping @Sendable (Element) -> Coordinate? = { _ in nil },
        name: @escaping @Sendable (Element) -> String? = { _ in nil },
        time: (@Sendable (Element) -> Date?)? = nil,
        fields: [String: PartialKeyPath<Element>] = [:]
    ) {
        self.init(
            values, layer: ArrayLayer(position: position, title: name, time: time, fields: fields),
            blockCapacity: Block.standardCapacity)
    }

    /// Creates a source of values whose position is two numbers.
    public convenience init(
        _ values: [Element], latitude: @escaping @Sendable (Element) -> Double?,
        longitude: @escaping @Sendable (Element) -> Double?,
        name: @escaping @Sendable (Element) -> String? = { _ in nil },
        time: (@Sendable (Element) -> Date?)? = nil, fields: [String: PartialKeyPath<Element>] = [:]
    ) {
        self.init(
            values,
            position: { value in
                latitude(value).flatMap { north in longitude(value).map { Coordinate(latitude: north, longitude: $0) } }
            }, name: name, time: time, fields: fields)
    }

    init(_ values: [Element], layer: ArrayLayer<Element>, blockCapacity: Int) {
        (self.layer, assigned, self.blockCapacity) = (layer, Locked((values, 0)), blockCapacity)
    }

    /// The values. Any thread may set them, and one change in place, such as `values.append(value)`, is atomic.
    ///
    /// Setting them costs nothing. The next query, off the main thread, indexes again those that differ in a property
    /// which queries use.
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

    /// Sets the values unless they are this very array, as they are at most redraws of a view.
    package func update(to array: [Element]) {
        // Only the addresses are compared.
        let isSame = values.withUnsafeBufferPointer { old in
            array.withUnsafeBufferPointer { $0.count == old.count && $0.baseAddress == old.baseAddress }
        }
        if !isSame { values = array }
    }

    /// Returns a query whose rows are the values themselves.
    public func query(viewport: Viewport? = nil, where filter: Filter<Element>? = nil) -> Query<Element> {
        Self.query(viewport: viewport, where: filter)
    }

    package static func query(viewport: Viewport?, where filter: Filter<Element>?) -> Query<Element> {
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
            // An object may have changed in place, and then there is no earlier value to compare it with.
            let earlier = Element.self is AnyClass ? nil : indexed
            let (rows, changes) = try (indexed?.rows ?? ArrayRows(layer: layer)).replaced(by: values)
            let building = setup(of: rows, cancellation: nil)
            let patched = try earlier.flatMap {
                try changes.ids.isEmpty
                    ? $0.state
                    : changes.ids.count > values.count / 2
                        ? nil : LayerIndex($0.state, setup: building).applying(changes)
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
        // Before the query has its snapshot, so that every later assignment is compared in these properties too.
        for property in query.properties { layer.field(storing: property) }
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

private struct ArraySnapshot<Element: Identifiable & Sendable>: Snapshot {
    typealias Contents = (version: Int64, rows: ArrayRows<Element>, state: IndexState)

    let version: Int64
    let rows: ArrayRows<Element>
    let index: LayerIndex

    var sourceLayers: [any SourceLayer] { [rows.layer] }

    func index(ofLayer id: Int) -> LayerIndex { index }
    func renderedRanges(ofLayer id: Int) -> [RenderedRange] { [] }
    func element(withID id: RecordID) -> Record.Element? { rows.element(withID: id) }
    func labels(of ids: [RecordID]) -> [Record] { ids.compactMap { rows.record($0, withFields: false) } }
    func records(_ ids: [RecordID]) -> [Record] { ids.compactMap { rows.record($0, withFields: true) } }
}

/// A value that an ``ArraySource`` can hold in a project whose types are on the main actor by default, as a new Xcode
/// project's are.
///
/// Queries read values on other threads, and naming this protocol in a type's declaration keeps the type off the main
/// actor. Anywhere else, `Identifiable` is enough.
public protocol LayerValue: Identifiable, Sendable {}
