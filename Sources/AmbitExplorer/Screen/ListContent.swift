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
    /// How far away it is, in a list of the nearest.
    package let metres: Double?
    /// In a table, its value for each column.
    package fileprivate(set) var cells: [ShownValue?] = []

    init(_ record: Record, in resolved: ResolvedState, palette: Palette) throws {
        (id, colour, coordinate, metres) = (record.id, palette.colour(of: record), record.coordinate, record.distance)
        let layer = resolved.layer(of: record.id)
        func text(_ role: FieldRole) -> String? { layer.flatMap { record.text(playing: role, in: $0) } }
        let plain = ShownValue.init(plain:)
        let time = try record.time.flatMap { try resolved.shown(.time($0), of: layer?.timeField, in: record) }
        let isPin = layer?.name == resolved.pinLayer?.name
        let name = record.name.flatMap { $0.allSatisfy(\.isWhitespace) ? nil : $0 } ?? text(.subtitle)
        title = name.map(plain) ?? time ?? plain(isPin ? "Dropped pin" : "\(record.layer) \(record.id.row)")
        let shown = [resolved.state.sort, resolved.state.measure].lazy.compactMap { layer?.field($0) }
            .first { $0.name != layer?.roles[.name] && $0.column != "name" && ($0.type != .time || name != nil) }
        value = try shown.flatMap { try resolved.cell(of: record, in: $0) }
        let lines = [text(.subtitle), text(.area), isPin ? text(.description) : nil].compactMap { $0 }.filter {
            $0 != name
        }
        let fallback = [text(.category).map(plain), name == nil || shown?.type == .time ? nil : time].compactMap { $0 }
        subtitle = lines.isEmpty ? fallback : lines.map(plain)
    }
}

extension ResolvedState {
    /// One of a record's values, short and without links.
    fileprivate func cell(of record: Record, in field: Layer.Field) throws -> ShownValue? {
        let (value, isLabel) = (record.value(of: field), layer(of: record.id)?.isIdentifier(field) == true)
        return try value.string.map(ShownValue.init(plain:)) ?? shown(value, of: field, in: record, isLabel: isLabel)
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
    /// The active layer's fields, which are also the table's columns.
    package let sorts: [PanelContent.Field]
    /// What the order is called while no field has been chosen.
    package private(set) var plainOrder = "Order added"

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
                resolved.state.listScope == .view && !resolved.listsActiveLayerOnly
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
        if resolved.state.hasSearch {
            plainOrder = "Best match"
        } else if resolved.state.location != nil {
            plainOrder = "Nearest"
        }
        let columns = resolved.state.showsTable ? resolved.sorts : []
        let planned = window == resolved.state.window ? request.page : nil
        rows = try (planned ?? resolved.plan.page(query, after: window.cursor.flatMap(PageCursor.init))).get().rows.map
        {
            record in
            var row = try ListRow(record, in: resolved, palette: palette)
            row.cells = try columns.map { try resolved.cell(of: record, in: $0) }
            return row
        }
    }
}
