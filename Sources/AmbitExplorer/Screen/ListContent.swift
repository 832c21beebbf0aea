import AmbitStore
import AmbitSupport
import Foundation

/// A record in a line or two.
package struct ListRow: Hashable, Sendable, Encodable {
    package let id: RecordID
    /// Its name, or else what best stands for it.
    package let title: ShownValue
    package let subtitle: [ShownValue]
    /// The value that the list is sorted by, or else the measure.
    package let value: ShownValue?
    package let colour: Int
    package let coordinate: Coordinate?
    /// For a neighbour, how far away it is.
    package var metres: Double?

    init(_ record: Record, in resolved: ResolvedState, palette: Palette) throws {
        (id, colour, coordinate) = (record.id, palette.colour(of: record), record.coordinate)
        let layer = resolved.layer(of: record.id)
        func text(_ role: FieldRole) -> String? { layer.flatMap { record.text(playing: role, in: $0) } }
        func plain(_ text: String) -> ShownValue { .text(pieces: [WebLink(text: String(text.prefix(200)), url: nil)]) }
        let time = try record.time.flatMap { try resolved.shown(.time($0), of: layer?.timeField, in: record) }
        let isPin = layer?.name == resolved.pinLayer?.name
        let name = record.name.flatMap { $0.allSatisfy(\.isWhitespace) ? nil : $0 } ?? text(.subtitle)
        title = name.map(plain) ?? time ?? plain(isPin ? "Dropped pin" : "\(record.layer) \(record.id.row)")
        let shown = [resolved.state.sort, resolved.state.measure].lazy.compactMap { layer?.field($0) }
            .first { $0.name != layer?.roles[.name] && $0.column != "name" && ($0.type != .time || name != nil) }
        value = try shown.flatMap { field in
            let value = record.value(of: field)
            let isLabel = layer?.keyFields.contains(field.name) == true
            return try value.string.map(plain) ?? resolved.shown(value, of: field, in: record, isLabel: isLabel)
        }
        let lines = [text(.subtitle), text(.area), isPin ? text(.description) : nil].compactMap { $0 }.filter {
            $0 != name
        }
        let fallback = [text(.category).map(plain), name == nil || shown?.type == .time ? nil : time].compactMap { $0 }
        subtitle = lines.isEmpty ? fallback : lines.map(plain)
    }
}

/// The rows of the list around its scroll position, and how many it has in all.
package struct ListContent: Sendable {
    /// Where an action asks the list to scroll to.
    enum Position {
        case row(Int)
        case selection
    }

    private static let length = 80
    /// How many rows are loaded above the one that was asked for.
    private static let overscan = 25

    package let total: Int
    package private(set) var window: ExplorerState.Window
    package private(set) var rows: [ListRow] = []
    /// The row to scroll to, if the action asks for one.
    package private(set) var revealedRow: Int?
    package let sorts: [PanelContent.Field]

    /// What the list asks of the screen's plan. A jump to another row takes further steps, once the total is known.
    struct Request {
        fileprivate let query: Query<Record>
        fileprivate let position: ListContent.Position?
        /// Nil where it is the overview's count.
        fileprivate let total: Planned<Int>?
        fileprivate let page: Planned<Page<Record>>?

        /// Nil where days are listed in place of records.
        init?(of resolved: ResolvedState, at position: ListContent.Position?) throws {
            guard !resolved.showsDays || resolved.state.listScope != .view else { return nil }
            var query = try resolved.listQuery()
            query.limit = ListContent.length
            (self.query, self.position) = (query, position)
            total =
                resolved.state.listScope == .view && resolved.activeLayer?.kind != .track
                ? nil : try resolved.plan.rowCount(query)
            page =
                position == nil
                ? try resolved.plan.page(query, after: resolved.state.window.cursor.flatMap(PageCursor.init)) : nil
        }
    }

    init(_ request: Request?, of resolved: ResolvedState, inView: Int, palette: Palette) throws {
        guard let request else {
            (total, window, sorts) = (0, .init(), [])
            return
        }
        var query = request.query
        total = try request.total?.get() ?? inView
        (window, sorts) = (resolved.state.window, resolved.sorts.map(PanelContent.Field.init))

        var wanted: Int?
        if case .row(let row) = request.position { wanted = row }
        if case .selection = request.position, let id = resolved.state.selection, total <= MapContent.mostDots {
            query.limit = total
            revealedRow = try resolved.plan.offset(of: id, in: query)
            wanted = revealedRow
        }
        query.limit = Self.length
        // Another writer may have deleted all the rows that were loaded.
        if wanted == nil, window.offset >= total - Self.overscan, window.offset > 0 { wanted = total }
        if let wanted {
            let offset = max(Self.overscan, min(wanted, total)) - Self.overscan
            let cursor = offset == 0 ? nil : try resolved.plan.cursor(before: offset, in: query, ofAbout: total)
            window = .init(offset: cursor == nil ? 0 : offset, cursor: cursor?.description)
        }
        let planned = window == resolved.state.window ? request.page : nil
        rows = try (planned ?? resolved.plan.page(query, after: window.cursor.flatMap(PageCursor.init))).get().rows.map
        {
            try ListRow($0, in: resolved, palette: palette)
        }
    }
}

/// Finds the best few matches for the typed text anywhere in the visible layers, whatever the view and the filters.
struct SearchRequest {
    private static let mostResults = 8

    private let resolved: ResolvedState
    private let typed: String
    /// For each layer, its query and its matches by name. Names are searched apart from the other fields, because a
    /// match in a name could otherwise be far down the rows.
    private let layers: [(query: Query<Record>, byName: Planned<Page<Record>>)]

    /// Adds the search of the names to the screen's plan. Nil if nothing has been typed.
    init?(of resolved: ResolvedState) throws {
        guard !resolved.state.search.allSatisfy(\.isWhitespace) else { return nil }
        (self.resolved, typed) = (resolved, Self.folded(resolved.state.search.trimmingCharacters(in: .whitespaces)))
        let hasWords = typed.contains { $0.isLetter || $0.isNumber }
        layers = try resolved.visibleLayers.filter { hasWords && $0.kind != .track }.map { layer in
            var query = Query(layers: [layer.name])
            (query.search, query.limit) = (resolved.state.search, 40)
            var names = query
            names.searchesNamesOnly = true
            return (query, try resolved.plan.page(names))
        }
    }

    func results() throws -> [Record] {
        let byName = try layers.map { try $0.byName.get().rows }
        // Searching every field costs more, so it is done only in the layers that have too few matches by name.
        let others = try zip(layers, byName).filter { $1.count < Self.mostResults }.map {
            try resolved.plan.page($0.0.query)
        }
        let best = byName.joined().map { (record: $0, rank: rank(of: $0)) }.sorted { $0.rank < $1.rank }.map(\.record)
        return try Array((best + others.flatMap { try $0.get().rows }).uniqued(by: \.id).prefix(Self.mostResults))
    }

    /// Lower is better. The active layer comes first: someone looking at a garden means its maples, not Maple Ridge.
    private func rank(of record: Record) -> Int {
        let name = Self.folded(record.name ?? "")
        return name == typed
            ? 0 : (name.hasPrefix(typed) ? 1 : 2) + (record.layer == resolved.state.activeLayerName ? 0 : 2)
    }

    private static func folded(_ text: String) -> String {
        text.folding(options: [.caseInsensitive, .diacriticInsensitive], locale: nil)
    }
}
