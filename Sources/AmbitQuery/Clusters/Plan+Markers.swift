import AmbitIndex
import AmbitSupport

/// A cluster's id: its zoom and its seed's cell, which are the same in every view and every process.
struct ClusterName: LosslessStringConvertible {
    /// At this zoom the world is one cell.
    static let coarsestZoom = -3

    let zoom: Int
    let column: Int
    let row: Int

    var description: String { "c\(zoom).\(column).\(row)" }
}

extension ClusterName {
    init?(_ description: String) {
        let parts = description.dropFirst().split(separator: ".").compactMap { Int($0) }
        guard parts.count == 3, (Self.coarsestZoom...Int(Viewport.maximumZoom)).contains(parts[0]),
            parts[1...].allSatisfy((0..<1 << (parts[0] + 3)).contains)
        else { return nil }
        self.init(zoom: parts[0], column: parts[1], row: parts[2])
        guard self.description == description else { return nil }
    }
}

extension Plan {
    /// The markers of a view, and how many zoom levels had to be given up to keep within the budget.
    package func markers(_ query: Query<some Any>, in layers: [SelectedLayer]) throws -> Planned<
        (markers: [PlaceMarker], droppedLevels: Int)
    > {
        let (viewport, budget, selections) = (
            query.drawnViewport, query.markerBudget, layers.of(.places).map(\.selection)
        )
        guard budget > 0 else { return answer { ([], 0) } }
        // Round up from 0.2 below a whole zoom, where that zoom's grid still leaves markers 38 points apart.
        let finest = Int(viewport.zoom + 0.2)
        // A cluster holds at most 25 cells, so more cells than this cannot fit the budget.
        let cellLimit = max(8192, min(budget, 1 << 24) * 32)
        var grid = CellGrid(around: viewport.bounds, zoom: finest, margin: Clustering.usualMargin, cellLimit: cellLimit)
        var (counted, figures) = (cells(on: grid, of: selections), try clusterFigures(query, on: grid, in: layers))
        return answer { [self] in
            // The first grid nearly always serves. If the margin proves too narrow it is doubled, and if there are too
            // many cells or clusters the zoom drops. Either takes a further walk.
            while true {
                let clusters = try counted.get().map {
                    Clustering($0, on: grid).clustersInView(withMembers: !query.clusterFields.isEmpty)
                }
                var (zoom, margin) = (grid.zoom, grid.margin)
                switch clusters {
                case let clusters?? where clusters.count <= budget || zoom == ClusterName.coarsestZoom:
                    var markers = try markers(of: clusters, on: grid, among: selections)
                    try figures.get()(clusters, &markers)
                    try addFields(query.markerFields, to: &markers, in: layers)
                    return (markers, finest - zoom)
                case .some(nil): margin *= 2
                default: zoom -= 1
                }
                grid = CellGrid(around: viewport.bounds, zoom: zoom, margin: margin, cellLimit: cellLimit)
                (counted, figures) = (cells(on: grid, of: selections), try clusterFigures(query, on: grid, in: layers))
            }
        }
    }

    /// Finds a cluster again from its id, among places that are selected without a box.
    ///
    /// - Returns: The same layers with only its places selected, how many those are, and the first zoom at which they
    ///   are in more than one marker. Nil if there is no such cluster.
    func cluster(_ id: String, in layers: [SelectedLayer]) throws -> (
        layers: [SelectedLayer], count: Int, openingZoom: Int?
    )? {
        guard let name = ClusterName(id) else { return nil }
        let (selections, seed) = (
            layers.map(\.selection), CellSet(level: name.zoom + 3, members: [(name.column, name.row)])
        )
        guard let cluster = try clusters(touching: seed, among: selections).first,
            seed.contains(column: cluster.seed.column, row: cluster.seed.row)
        else { return nil }
        let cells = CellSet(level: seed.level, members: cluster.members)
        let narrowed = try layers.map { layer in
            let filters = try layer.selection.filters + [Matcher(.inCells(cells), on: layer.index)]
            return SelectedLayer(
                schema: layer.schema,
                selection: Selection(layer: layer.schema.id, index: layer.index, filters: filters, box: nil))
        }
        var occupied = cells
        for zoom in stride(from: name.zoom + 1, through: Int(Viewport.maximumZoom), by: 1) {
            let area = occupied.subdivided
            let clusters = try clusters(touching: area, among: selections)
            guard clusters.count == 1 else { return (narrowed, cluster.count, zoom) }
            occupied = CellSet(
                level: area.level, members: clusters[0].members.filter(area.contains))
        }
        return (narrowed, cluster.count, nil)
    }

    /// The places per cell of a grid, or nil if there are more cells than its limit.
    private func cells(on grid: CellGrid, of selections: [Selection]) -> Planned<[Cell]?> {
        let parts = selections.map { add(CellAggregator(on: grid, for: $0), over: $0.withoutBox) }
        return answer { parts.contains(where: \.result.hasTooManyCells) ? nil : parts.flatMap(\.result.cells) }
    }

    private func clusters(touching area: CellSet, among selections: [Selection]) throws -> [Cluster] {
        var margin = Clustering.usualMargin
        while true {
            let grid = CellGrid(around: area, margin: margin)
            var found = try cells(on: grid, of: selections).get() ?? []
            for index in found.indices {
                found[index].isInView = area.contains(column: found[index].column, row: found[index].row)
            }
            if let clusters = Clustering(found, on: grid).clustersInView(withMembers: true) { return clusters }
            margin *= 2
        }
    }

    /// A cluster of one place becomes a marker with that record's id, name and stored position.
    private func markers(of clusters: [Cluster], on grid: CellGrid, among selections: [Selection]) throws
        -> [PlaceMarker]
    {
        let layers = Dictionary(uniqueKeysWithValues: selections.map { ($0.layer, $0) })
        var singlePlaces: [RecordID] = []
        let markers = try clusters.map { cluster -> PlaceMarker? in
            let (seed, count) = (cluster.seed, UInt64(cluster.count))
            var coordinate = cluster.position.roundedCoordinate
            // Only places on one spot, or very nearly, have sums that divide evenly. Their marker goes exactly there.
            if seed.count == cluster.count, seed.sumX % count == 0, seed.sumY % count == 0,
                let selection = layers[seed.sample.layer]
            {
                let row = seed.sample.row
                let (index, block) = (selection.index, selection.index.blocks[seed.sample.block])
                guard count > 1 else {
                    singlePlaces.append(
                        RecordID(layer: selection.layer, row: try index.column(.id, of: block).ids[row]))
                    return nil
                }
                let point = try GridPoint(
                    x: index.column(.x, of: block).grid[row], y: index.column(.y, of: block).grid[row]
                ).mapPoint
                if max(abs(point.x - cluster.position.x), abs(point.y - cluster.position.y)) < 1 / grid.steps {
                    coordinate = try index.points(ofBlock: seed.sample.block)(row).coordinate
                }
            }
            let name = ClusterName(zoom: grid.zoom, column: seed.column, row: seed.row)
            return PlaceMarker(id: name.description, coordinate: coordinate, count: cluster.count)
        }
        var labels = try snapshot.labels(of: singlePlaces)[...]
        return try markers.map { marker in
            if let marker { return marker }
            guard let place = labels.popFirst(), let coordinate = place.coordinate else { throw DamagedIndex() }
            var single = PlaceMarker(id: place.id.description, coordinate: coordinate, count: 1, name: place.name)
            single.element = place.storage.element
            return single
        }
    }
}
