import AmbitStore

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

    init(_ record: Record, in scene: Scene, palette: Palette) throws {
        (id, colour, coordinate) = (record.id, palette.colour(of: record), record.coordinate)
        let layer = scene.layer(of: record.id)
        func text(_ role: FieldRole) -> String? { layer.flatMap { record.text(playing: role, in: $0) } }
        func plain(_ text: String) -> ShownValue { .text(pieces: [WebLink(text: String(text.prefix(200)), url: nil)]) }
        let time = try record.time.flatMap { try scene.shown(.time($0), of: layer?.timeField, in: record) }
        let isPin = layer?.name == scene.pinLayer?.name
        let name = record.name.flatMap { $0.allSatisfy(\.isWhitespace) ? nil : $0 } ?? text(.subtitle)
        title = name.map(plain) ?? time ?? plain(isPin ? "Dropped pin" : "\(record.layer) \(record.id.row)")
        let shown = [scene.state.sort, scene.state.measure].lazy.compactMap { layer?.field($0) }
            .first { $0.name != layer?.roles[.name] && $0.column != "name" && ($0.type != .time || name != nil) }
        value = try shown.flatMap { field in
            let value = record.value(of: field)
            let isLabel = layer?.keyFields.contains(field.name) == true
            return try value.string.map(plain) ?? scene.shown(value, of: field, in: record, isLabel: isLabel)
        }
        let lines = [text(.subtitle), text(.area), isPin ? text(.description) : nil].compactMap { $0 }.filter {
            $0 != name
        }
        let fallback = [text(.category).map(plain), name == nil || shown?.type == .time ? nil : time].compactMap { $0 }
        subtitle = lines.isEmpty ? fallback : lines.map(plain)
    }
}

/// The stretch of the list that is worth drawing, and how long the whole is.
package struct ListContent: Sendable {
    private static let length = 80
    /// How many rows the stretch starts above the one that was asked for.
    private static let lead = 25

    package let total: Int
    package private(set) var window: ExplorerState.Window
    package private(set) var rows: [ListRow] = []
    /// The row to scroll to, if the action asks for one.
    package private(set) var revealedRow: Int?
    package let sorts: [PanelContent.Field]

    /// What the list asks of the screen's plan. A jump to another row takes further steps, once the total is known.
    struct Request {
        fileprivate let query: Query<Record>
        fileprivate let position: Turn.ListPosition?
        /// Nil where it is the overview's count.
        fileprivate let total: Planned<Int>?
        fileprivate let page: Planned<Page<Record>>?

        /// Nil where days are listed in place of records.
        init?(of scene: Scene, at position: Turn.ListPosition?) throws {
            guard !scene.showsDays || scene.state.listScope != .view else { return nil }
            var query = try scene.listQuery()
            query.limit = ListContent.length
            (self.query, self.position) = (query, position)
            total = scene.state.listScope == .view && scene.lead?.kind != .track ? nil : try scene.plan.rowCount(query)
            page =
                position == nil
                ? try scene.plan.page(query, after: scene.state.window.cursor.flatMap(PageCursor.init)) : nil
        }
    }

    init(_ request: Request?, of scene: Scene, inView: Int, palette: Palette) throws {
        guard let request else {
            (total, window, sorts) = (0, .init(), [])
            return
        }
        var query = request.query
        total = try request.total?.get() ?? inView
        (window, sorts) = (scene.state.window, scene.sorts.map(PanelContent.Field.init))

        var wanted: Int?
        if case .row(let row) = request.position { wanted = row }
        if case .selection = request.position, let id = scene.state.selection, total <= MapContent.mostDots {
            query.limit = total
            revealedRow = try scene.plan.offset(of: id, in: query)
            wanted = revealedRow
        }
        query.limit = Self.length
        // Others may have deleted all that the stretch held.
        if wanted == nil, window.offset >= total - Self.lead, window.offset > 0 { wanted = total }
        if let wanted {
            let offset = max(Self.lead, min(wanted, total)) - Self.lead
            let cursor = offset == 0 ? nil : try scene.plan.cursor(before: offset, in: query, ofAbout: total)
            window = .init(offset: cursor == nil ? 0 : offset, cursor: cursor?.description)
        }
        let planned = window == scene.state.window ? request.page : nil
        rows = try (planned ?? scene.plan.page(query, after: window.cursor.flatMap(PageCursor.init))).get().rows.map {
            try ListRow($0, in: scene, palette: palette)
        }
    }
}
