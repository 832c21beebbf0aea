import AmbitIndex
import AmbitSupport
import AmbitTracks

/// What a read-only store shows of one committed state.
struct ShownState {
    /// The most records that one query may read whole, so that no visitor can fill the memory.
    static let recordLimit = 20_000

    let catalogue: Catalogue
    /// No record that touches one of these is shown.
    let zones: [Region]

    init(of whole: Catalogue, under restriction: Restriction, _ connection: Connection) throws {
        catalogue = try restriction.applied(to: whole, connection)
        zones = try Restriction.zones(on: connection).map(\.region)
    }
}

/// A layer's index as it would be if the records in private zones had been deleted.
///
/// A filter would not do. Counts, bounds and the ranges of fields come from the index's summaries, which no filter
/// applies to. Unlike a deletion, it breaks a track's line, which would otherwise cut across the zone.
struct ZonedIndex: Sendable {
    private let zones: [Region]
    /// Nil if no record is in a zone.
    private(set) var state: IndexState?
    let hiddenIDs: IDSet

    /// It is made once for each state of the layer. Like loading an index, that is not cancelled, since every later query
    /// needs the result. Waiting for it is.
    static func of(_ whole: LayerIndex, outside zones: [Region], unless cancellation: Cancellation?) throws
        -> ZonedIndex
    {
        try whole.derived { Locked<ZonedIndex?>(nil) }.withLock(unless: cancellation) { latest in
            let zoned = try latest.flatMap { $0.zones == zones ? $0 : nil } ?? ZonedIndex(whole, outside: zones)
            latest = zoned
            return zoned
        }
    }

    private init(_ whole: LayerIndex, outside zones: [Region]) throws {
        let inZone = Condition.any(zones.map { .inRegion(RegionFilter($0, kind: whole.setup.kind, negated: false)) })
        let selection = try Selection(layer: 0, index: whole, filters: [Matcher(inZone, on: whole)], box: nil)
        var (ids, samples) = ([Int64](), [(id: Int64, position: Coordinate?)]())
        var nextFixes: [Int64] = []
        for position in selection.blocks {
            let rows = try selection.rows(ofBlock: position)
            guard let first = rows.first else { continue }
            let point = try whole.points(ofBlock: position)
            rows.forEachRow { ids.append(point($0).id) }
            samples.append((point(first).id, point(first).coordinate))
            guard whole.setup.kind == .fixes else { continue }
            rows.forEachRow { if $0 + 1 < rows.rowCount, !rows[$0 + 1] { nextFixes.append(point($0 + 1).id) } }
            if rows[rows.rowCount - 1],
                whole.blocks.dropFirst(position + 1).first?.group == whole.blocks[position].group
            {
                nextFixes.append(try whole.points(ofBlock: position + 1)(0).id)
            }
        }
        let hidden = IDSet(ids.sorted())
        (self.zones, hiddenIDs) = (zones, hidden)
        guard !ids.isEmpty else { return }
        let resumed = try whole.rows(nextFixes.filter { !hidden.contains($0) }.sorted(), changing: .quality) {
            FixQuality(packed: $0).followingHidden.packed
        }
        let changes = RowChanges(hiding: ids, samples: samples, replacements: resumed)
        guard let state = try whole.applying(changes, renewing: whole.renewingNeighbours) else { throw DamagedIndex() }
        self.state = state
    }
}
