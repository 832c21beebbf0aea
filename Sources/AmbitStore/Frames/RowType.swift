/// How a query's records become its rows. The type decides it, so all values of one `RowType` are equal.
struct RowType<Row>: Hashable, Sendable {
    let decode: @Sendable (Record) throws -> Row
    /// Checks a query against a developer's type, and brings the layer in step with the type where the query needs that.
    var prepare: @Sendable (Query<Row>, _ needsPosition: Bool, Store) throws -> Void = { _, _, _ in }

    /// Whether the rows are a developer's own type, whose layer and fields come into being only with a first save.
    var isDevelopers: Bool { Row.self != Record.self }

    static func == (one: RowType, other: RowType) -> Bool { true }

    func hash(into hasher: inout Hasher) {}

    /// A record that cannot be decoded is reported, and never takes the other rows with it.
    func page(_ records: (rows: [Record], next: PageCursor?)) -> Page<Row> {
        var (rows, faults): ([Row], [AmbitError]) = ([], [])
        for record in records.rows {
            do { rows.append(try decode(record)) } catch {
                faults.append(error as? AmbitError ?? AmbitError(.wrongType, "\(error)"))
            }
        }
        return Page(rows: rows, nextPage: records.next, unreadableRows: faults)
    }
}

extension Store {
    /// Call it before reading a query's answer, and outside the reader's lock.
    func prepare<Row>(for query: Query<Row>, needsPosition: Bool = false) throws {
        try query.rowType.prepare(query, needsPosition || query.viewport != nil, self)
    }
}

extension Frame where Row == Record {
    func decoded<Typed>(for query: Query<Typed>) -> Frame<Typed> {
        let page = query.rowType.page((rows, nextPage))
        return Frame<Typed>(
            count: count, fixCount: fixCount, flaggedCount: flaggedCount, flaggedFixes: flaggedFixes,
            shapeCount: shapeCount, zoom: zoom, markers: markers, dots: dots,
            lines: lines, shapes: shapes,
            summary: summary, histogram: histogram, categories: categories, rows: page.rows, nextPage: page.nextPage,
            unreadableRows: page.unreadableRows)
    }
}
