import AmbitIndex
import AmbitSupport
import Foundation

/// The work for one screen: any number of answers from one snapshot, with each condition compiled once.
///
/// Each kind of answer is a method in an extension, such as ``count(in:)``, which only adds its aggregators and returns
/// a ``Planned``. The first ``Planned/get`` then runs all that have been added, in one walk of each layer's tree. So
/// ask for every answer before you get any: one that is added later takes a further walk. Only one thread may use a
/// plan.
package final class Plan {
    /// One layer of a query, and the records that the query selects in it.
    package struct SelectedLayer {
        package let schema: any SourceLayer
        package let selection: Selection

        package var index: LayerIndex { selection.index }
    }

    /// One condition of a query, before it is compiled. Equal terms share a `Matcher`, and so its row masks.
    private enum Term: Hashable {
        case box(Bounds)
        case filter(FilterExpression)
        case period(from: Date?, to: Date?)
        case periods([ClosedRange<Double>])
        case search(String, namesOnly: Bool)
    }

    let snapshot: any Snapshot
    private var layers: [Int: (index: LayerIndex, matchers: [Term: Matcher], rangedKeys: Set<ColumnKey>)] = [:]
    private var walks: [Walk] = []
    private var searches: [() -> Void] = []
    /// The first error of a walk. It leaves aggregators incomplete, so every later answer throws it too.
    private var failure: (any Error)?

    package init(in snapshot: any Snapshot) { self.snapshot = snapshot }

    /// Checks a query against the snapshot, and compiles its conditions for each of its layers.
    package func select<Row>(_ query: Query<Row>) throws -> [SelectedLayer] {
        try query.checkNumbers()
        return try schemas(of: query).map { try select(query, in: $0) }
    }

    /// Adds an aggregator to the next walk.
    func add<Kind: Aggregator>(_ aggregator: Kind, over selection: Selection) -> Aggregation<Kind> {
        let aggregation = Aggregation(aggregator)
        let shared = walks.lastIndex { $0.index === selection.index && $0.hasRoom(for: selection) }
        if shared == nil { walks.append(Walk(of: selection.index)) }
        walks[shared ?? walks.count - 1].add(aggregation, over: selection)
        return aggregation
    }

    /// Adds work that visits the tree in an order of its own, and runs on another core beside the next walk.
    func addSearch<Output>(_ search: @escaping () throws -> Output) -> SharedJob<Output> {
        let job = SharedJob(search)
        searches.append { _ = try? job.finish() }
        return job
    }

    /// An answer whose `get` runs the pending walks and searches, and then `finish`, which reads their results.
    func answer<Answer>(_ finish: @escaping () throws -> Answer) -> Planned<Answer> {
        Planned { [self] in
            let waiting = searches
            searches = []
            func work() throws -> Answer {
                try walk()
                return try finish()
            }
            return try waiting.isEmpty ? work() : sideBySide(work) { for search in waiting { search() } }
        }
    }

    /// Runs the aggregators that have been added since the last walk.
    private func walk() throws {
        let waiting = walks
        walks = []
        do { for walk in waiting where failure == nil { try walk.run() } } catch { failure = error }
        if let failure { throw failure }
    }

    /// The query's layers. It throws if the query names a layer or a field that does not exist.
    private func schemas<Row>(of query: Query<Row>) throws -> [any SourceLayer] {
        // A developer's type gets its layer and fields only with its first save, so their absence is no error.
        let (all, isStrict) = (snapshot.sourceLayers, Row.self == Record.self)
        let named = try query.layers.map { names in
            try Set(
                names.compactMap { name in
                    let layer = all.first { $0.name.isSameName(as: name) }
                    if layer == nil, isStrict { throw AmbitError.unknownLayer(name, among: all.map { $0.name }) }
                    return layer?.id
                })
        }
        let schemas = all.filter { named?.contains($0.id) ?? true }
        for name in isStrict ? query.fieldNames.uniqued() : []
        where !schemas.contains(where: { $0.field(named: name) != nil }) {
            throw AmbitError.unknownField(name, among: schemas.flatMap { $0.fieldNames })
        }
        return schemas
    }

    private func select<Row>(_ query: Query<Row>, in schema: any SourceLayer) throws -> SelectedLayer {
        var layer = try layers[schema.id] ?? (snapshot.index(ofLayer: schema.id), [:], [])
        var parts = query.filter?.expression.resolvingDays(by: query.localMidnights[schema.id], in: schema).terms ?? []
        if parts.count > Walk.capacity / 4 { parts = [.and(parts)] }
        var terms = parts.map(Term.filter)
        if let ranges = query.timeRanges[schema.id] {
            terms.append(.periods(ranges))
        } else if query.from != nil || query.to != nil {
            terms.append(.period(from: query.from, to: query.to))
        }
        if !query.search.isEmpty { terms.append(.search(query.search, namesOnly: query.searchesNamesOnly)) }
        // Only a place is a record without a position. A fix or a shape without one is a damaged row.
        let box = (query.viewport?.bounds ?? (schema.kind == .places ? nil : .world)).map(Term.box)

        let compiler = FilterCompiler(schema: schema, index: layer.index)
        let new = try (terms + [box].compactMap { $0 }).filter { layer.matchers[$0] == nil }.map {
            ($0, try Self.compile($0, with: compiler))
        }
        layer.rangedKeys.formUnion(new.flatMap(\.1.rangedKeys))
        let usesOrder = Matcher.ordersFit(layer.rangedKeys, of: layer.index)
        var filters = terms.compactMap { layer.matchers[$0] }
        for (term, condition) in new {
            let matcher = try Matcher(condition, on: layer.index, usesOrder: usesOrder)
            layer.matchers[term] = matcher
            // A term with a NaN in it does not equal itself, so looking it up again would lose it.
            if term != box { filters.append(matcher) }
        }
        layers[schema.id] = layer
        let selection = Selection(
            layer: schema.id, index: layer.index, filters: filters, box: box.flatMap { layer.matchers[$0] })
        return SelectedLayer(schema: schema, selection: selection)
    }

    private static func compile(_ term: Term, with compiler: FilterCompiler) throws -> Condition {
        switch term {
        case .box(let bounds):
            let kind = compiler.index.setup.kind
            return .inBox(kind == .fixes ? .fixes(in: bounds) : BoxFilter(bounds, kind: kind))
        case .filter(let expression): return try compiler.condition(for: expression)
        case .period(let from, let to): return compiler.condition(from: from, to: to)
        case .periods(let ranges): return .number(.time, in: ranges)
        case .search(let text, let namesOnly):
            return .joining(SearchText(text).conditions(for: compiler.schema, namesOnly: namesOnly))
        }
    }
}

/// An answer that a ``Plan`` has been asked for.
package struct Planned<Answer> {
    /// Runs all that the plan has been asked for so far, and returns this answer.
    package let get: () throws -> Answer
}

extension [Plan.SelectedLayer] {
    package func of(_ kinds: Layer.Kind...) -> Self { filter { kinds.contains($0.schema.kind) } }

    /// The layers whose records a list shows. Fixes would swamp places and shapes, so tracks are listed only if there
    /// is nothing else.
    var listed: Self { of(.places, .shapes).isEmpty ? self : of(.places, .shapes) }
}
