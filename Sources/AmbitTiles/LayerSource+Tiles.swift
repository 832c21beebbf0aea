import AmbitQuery

extension LayerSource {
    /// Returns a picture of all the query's places and fixes in one tile, from the latest committed state.
    ///
    /// The query's layers, filter, search and period choose the records, and its viewport plays no part. Shapes and
    /// flagged fixes are not drawn. Neighbouring tiles fit together, also across 180°.
    ///
    /// - Parameters:
    ///   - id: Which tile.
    ///   - query: Which records.
    ///   - style: Dots or density.
    ///   - scale: The pixels for each point, from 1 to 4. The default gives 512 by 512 pixels.
    /// - Returns: The picture.
    /// - Throws: ``AmbitError`` for a tile, scale or style that is out of range, and whatever a frame would throw.
    public func tile<Row>(_ id: TileID, of query: Query<Row>, style: TileStyle = .dots(), scale: Int = 2) async throws
        -> RasterTile
    {
        try await snapshots.provider.executor.run { try self.readTile(id, of: query, style: style, scale: scale) }
    }

    /// The blocking form, for callers that have a thread of their own.
    package func readTile(_ id: TileID, of query: Query<some Any>, style: TileStyle, scale: Int) throws -> RasterTile {
        try id.check()
        guard (1...4).contains(scale) else {
            throw AmbitError(.invalidRequest, "The tile's scale \(scale) is outside 1...4.")
        }
        switch style.kind {
        case .dots(let color, let radius):
            let renderer = try DotRenderer(color: color, radius: radius, scale: scale)
            return renderer.tile(of: try readCounts(in: renderer.cells(of: id), of: query))
        case .density(let cellSize, let maximum):
            let renderer = try DensityRenderer(cellSize: cellSize, maximum: maximum, scale: scale)
            return renderer.tile(of: try readCounts(in: renderer.cells(of: id), of: query))
        }
    }
}

extension Query {
    /// Whether the two have the same tiles, whatever their viewports, lists and charts.
    package func hasSameTiles(as other: Query) -> Bool {
        (layers, filter, search, searchFields, from, to)
            == (other.layers, other.filter, other.search, other.searchFields, other.from, other.to)
    }
}
