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
        /// For each of the selection's filters, the term of the query's filter that it is, if any. There are none if
        /// the terms were too many to be kept apart.
        var terms: [FilterExpression?] = []

        package var index: LayerIndex { selection.index }
    }

    /// One condition of a query, before it is compiled. Equal terms share a `Matcher`, and so its row masks.
    private enum Term: Equatable {
        case box(Bounds)
        case filter(FilterExpression)
        case inClass(FilterExpression, number: Int)
        case period(from: Date?, to: Date?)
        case periods([ClosedRange<Double>])
        case words([[UInt8]], position: Int, in: [ColumnKey])

        /// What a hand changes it by. Of the terms on one subject, only the latest keeps its masks between queries.
        var subject: [String] {
            switch self {
            case .box: ["box"]
            case .filter(let expression): ["filter"] + expression.subjects
            case .inClass(_, let number): ["class \(number)"]
            case .period, .periods: ["period"]
            case .words(_, let position, let keys): ["word \(position) of \(keys.count)"]
            }
        }

        var expression: FilterExpression? {
            switch self {
            case .filter(let expression), .inClass(let expression, _): expression
            default: nil
            }
        }
    }

    /// A term with all else that its rows depend on, in a layer whose blocks may outlast a change of its columns.
    private struct ResolvedTerm: Equatable {
        let term: Term
        let fields: [IndexedField?]
        let position: PositionPath?
    }

    let snapshot: any Snapshot
    private var layers: [Int: (index: LayerIndex, matchers: [(term: Term, matcher: Matcher)])] = [:]
    /// Work that several answers can use, such as the scores of a search, by what it depends on.
    var shared: [AnyHashable: AnyObject] = [:]
    private var walks: [Walk] = []
    private var searches: [() -> Void] = []
    /// The first error of a walk. It leaves aggregators incomplete, so every later answer throws it too.
    private var failure: (any Error)?

    package init(in snapshot: any Snapshot) { self.snapshot = snapshot }

    /// Checks a query against the snapshot, and compiles its conditions for each of its layers.
    package func select<Row>(_ query: Query<Row>) throws -> [SelectedLayer] {
        try query.checkNumbers()
        return try schemas(of: query).map { try select(query, in: $0, withoutTermsOn: nil) }
    }

    /// A layer of the query, without the filter's top-level terms that test one field and nothing else.
    func select<Row>(_ query: Query<Row>, like layer: SelectedLayer, withoutTermsOn omitted: FieldName<Row>) throws
        -> SelectedLayer
    {
        let (schema, all) = (layer.schema, layer.selection)
        guard layer.terms.count == all.filters.count else {
            return try select(query, in: schema, withoutTermsOn: omitted)
        }
        let filters = zip(all.filters, layer.terms).filter { $1?.testsOnly(omitted, in: schema) != true }.map(\.0)
        return SelectedLayer(
            schema: schema, selection: Selection(layer: all.layer, index: all.index, filters: filters, box: all.box))
    }

    /// Compiles the filters that divide a layer's records into classes. Each keeps its masks, as the query's terms do.
    func matchers(forClasses classes: [Filter<Record>], in layer: SelectedLayer) throws -> [Matcher] {
        let compiler = FilterCompiler(schema: layer.schema, index: layer.index)
        return try classes.enumerated().map { try matcher(for: .inClass($1.expression, number: $0), with: compiler) }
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
        let (names, properties) = (query.parsedFieldNames, query.properties)
        let schemas = try all.filter { named?.contains($0.id) ?? true }.map { schema in
            try ResolvedLayer(schema, names: names, properties: properties) { try index(of: schema) }
        }
        for name in isStrict ? names : []
        where !schemas.contains(where: { $0.field(named: name) != nil }) {
            let error = AmbitError.unknownField(name, among: schemas.flatMap { $0.fieldNames })
            guard query.filter?.expression.compares(withField: name) == true else { throw error }
            throw AmbitError(.unknownField, about: name, "\(error) Text goes in single quotes.")
        }
        return schemas
    }

    private func index(of schema: any SourceLayer) throws -> LayerIndex {
        if let known = layers[schema.id] { return known.index }
        let index = try snapshot.index(ofLayer: schema.id)
        layers[schema.id] = (index, [])
        return index
    }

    private func select<Row>(_ query: Query<Row>, in schema: any SourceLayer, withoutTermsOn omitted: FieldName<Row>?)
        throws -> SelectedLayer
    {
        var parts = query.filter?.expression.resolvingDays(by: query.localMidnights[schema.id], in: schema).terms ?? []
        if let omitted { parts.removeAll { $0.testsOnly(omitted, in: schema) } }
        let isJoined = parts.count > Walk.capacity / 4
        if isJoined { parts = [.and(parts)] }
        // Words come first, since they leave the fewest rows for the other conditions.
        var terms: [Term] = []
        if !query.search.isEmpty,
            case (let words, let keys) = (Words.typed(query.search).uniqued(), try query.searchedKeys(in: schema))
        {
            let groups = words.count > 4 ? [words] : words.map { [$0] }
            terms = groups.enumerated().map { .words($1, position: $0, in: keys) }
        }
        terms += parts.map(Term.filter)
        if let ranges = query.timeRanges[schema.id] {
            terms.append(.periods(ranges))
        } else if query.from != nil || query.to != nil {
            terms.append(.period(from: query.from, to: query.to))
        }
        // Only a place is a record without a position. A fix or a shape without one is a damaged row.
        let box = (query.viewport?.bounds ?? (schema.kind == .places ? nil : .world)).map(Term.box)

        let compiler = FilterCompiler(schema: schema, index: try index(of: schema))
        let selection = try Selection(
            layer: schema.id, index: compiler.index, filters: terms.map { try matcher(for: $0, with: compiler) },
            box: box.map { try matcher(for: $0, with: compiler) })
        return SelectedLayer(schema: schema, selection: selection, terms: isJoined ? [] : terms.map(\.expression))
    }

    private func matcher(for term: Term, with compiler: FilterCompiler) throws -> Matcher {
        let (schema, index) = (compiler.schema, compiler.index)
        // Terms are few, and comparing them is quicker than hashing one that has thousands of values or corners.
        if let known = layers[schema.id]?.matchers.first(where: { $0.term == term }) { return known.matcher }
        let condition = try Self.compile(term, with: compiler)
        let names = term.expression?.subjects ?? []
        let resolved = ResolvedTerm(
            term: term,
            fields: names.map(schema.field(named:)) + (term.expression?.properties ?? []).map(schema.field(storing:))
                + [schema.timeField], position: schema.positionPath)
        // A box changes with every pan, and cuts few blocks.
        let name: MaskNames.Name? =
            if case .box = term { nil } else {
                index.setup.cache.maskNames.name(of: resolved, on: ["\(schema.id)"] + term.subject)
            }
        let matcher = try Matcher(condition, on: index, keepingMasksAs: name)
        layers[schema.id]?.matchers.append((term, matcher))
        return matcher
    }

    private static func compile(_ term: Term, with compiler: FilterCompiler) throws -> Condition {
        switch term {
        case .box(let bounds):
            let kind = compiler.index.setup.kind
            return .inBox(kind == .fixes ? .fixes(in: bounds) : BoxFilter(bounds, kind: kind))
        case .filter(let expression), .inClass(let expression, _): return try compiler.condition(for: expression)
        case .period(let from, let to): return compiler.condition(from: from, to: to)
        case .periods(let ranges): return .number(compiler.schema.timeField.key, in: ranges)
        case .words(let words, _, let keys):
            return .joining(try words.map { try .word($0, in: keys, of: compiler.index) })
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

extension FilterExpression {
    /// Whether it tests one field and nothing else, however it spells that field's name.
    fileprivate func testsOnly(_ name: FieldName<some Any>, in schema: any SourceLayer) -> Bool {
        let (key, subjects) = (schema.field(name)?.key, subjects)
        return !subjects.isEmpty
            && subjects.allSatisfy { subject in
                subject == name.name
                    || schema.field(named: subject).map { $0.key == key }
                        ?? (key == nil && subject.isSameName(as: name.name))
            }
    }
}
