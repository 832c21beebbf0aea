import AmbitGeometry

/// Names a cluster by its zoom and its seed's cell, which depend on no view and no launch.
package struct ClusterName: LosslessStringConvertible {
    let zoom: Int
    let column: Int
    let row: Int

    package var description: String { "c\(zoom).\(column).\(row)" }
}

extension ClusterName {
    package init?(_ description: String) {
        let parts = description.dropFirst().split(separator: ".").compactMap { Int($0) }
        guard parts.count == 3, (PlaceMap.coarsestZoom...Int(Viewport.maximumZoom)).contains(parts[0]),
            parts[1...].allSatisfy((0..<1 << (parts[0] + 3)).contains)
        else { return nil }
        self.init(zoom: parts[0], column: parts[1], row: parts[2])
        guard self.description == description else { return nil }
    }
}

/// A few cells of one zoom's grid.
package struct CellSet {
    /// The world is `1 << level` cells wide.
    let level: Int
    let members: [(column: Int, row: Int)]

    func contains(column: Int, row: Int) -> Bool { members.contains { $0 == (column, row) } }

    func contains(_ point: GridPoint) -> Bool {
        contains(column: Int(point.x) >> (32 - level), row: Int(point.y) >> (32 - level))
    }

    func verdict(on extent: Extent) -> Verdict {
        guard extent.placed > 0 else { return .noneDo }
        let shift = 32 - level
        let (columns, rows) = (
            Int(extent.low.x) >> shift...Int(extent.high.x) >> shift,
            Int(extent.low.y) >> shift...Int(extent.high.y) >> shift
        )
        let covered = members.count { columns.contains($0.column) && rows.contains($0.row) }
        return covered == 0
            ? .noneDo : covered == columns.count * rows.count && extent.placed == extent.count ? .allDo : .someMay
    }

    /// The same ground on the next zoom's grid.
    var subdivided: CellSet {
        CellSet(
            level: level + 1,
            members: members.flatMap { cell in (0..<4).map { (cell.column * 2 + $0 % 2, cell.row * 2 + $0 / 2) } })
    }
}

/// Finds a cluster again from its name.
package struct ClusterLookup {
    /// The cells whose places are the cluster's.
    package let cells: CellSet
    package let count: Int
    /// The first zoom at which its places are in more than one marker, or nil if they never are.
    package private(set) var openingZoom: Int?

    /// Gives nil if there is no such cluster among the places of `selections`, which must have no box.
    package init?(_ name: ClusterName, among selections: [Selection]) throws {
        let seed = CellSet(level: name.zoom + 3, members: [(name.column, name.row)])
        guard let cluster = try Self.clusters(touching: seed, among: selections).first,
            seed.contains(column: cluster.seed.column, row: cluster.seed.row)
        else { return nil }
        cells = CellSet(level: seed.level, members: cluster.members.map { ($0.column, $0.row) })
        count = cluster.count
        var occupied = cells
        for zoom in stride(from: name.zoom + 1, through: Int(Viewport.maximumZoom), by: 1) {
            let ground = occupied.subdivided
            let clusters = try Self.clusters(touching: ground, among: selections)
            guard clusters.count == 1 else {
                openingZoom = zoom
                return
            }
            occupied = CellSet(
                level: ground.level, members: clusters[0].members.map { ($0.column, $0.row) }.filter(ground.contains))
        }
    }

    private static func clusters(touching cells: CellSet, among selections: [Selection]) throws -> [Cluster] {
        var margin = Clustering.usualMargin
        while true {
            let grid = CellGrid(around: cells, margin: margin)
            var found = try selections.flatMap { try $0.census(measure: nil, grid: grid, wantsTally: false).cells }
            for index in found.indices {
                found[index].isInView = cells.contains(column: found[index].column, row: found[index].row)
            }
            if let clusters = Clustering(found, on: grid).clustersInView() { return clusters }
            margin *= 2
        }
    }
}
