import AmbitStore

/// What a screen lacks for views that cannot draw thousands of dots or skip to any row.
package struct CompactContent: Sendable {
    /// Every place in view, alone or in a cluster.
    package let markers: [PlaceMarker]
    /// The list from its first row.
    package let rows: [ListRow]
    package let hasMoreRows: Bool
    /// The query that gave the rows.
    package let listQuery: Query<Record>
    /// Such a view may show its settings at any time, so these come whether or not a sheet is open.
    package let sources: [SheetContent.Source]
}

extension Explorer {
    /// `paging` sets the length of the list.
    package func compactContent(
        for state: ExplorerState, markerBudget: Int, paging: (Query<Record>) -> Query<Record>
    ) throws -> CompactContent {
        try withScene(state) { scene in
            let (plan, query) = (scene.plan, try scene.query())
            let markers = plan.markers(
                in: scene.isTable ? [] : try plan.select(query), viewport: query.drawnViewport, budget: markerBudget)
            let (list, palette) = try (paging(scene.listQuery()), Palette(of: scene))
            let page = try plan.page(list).get()
            return CompactContent(
                markers: try markers.get().markers,
                rows: try page.rows.map { try ListRow($0, in: scene, palette: palette) },
                hasMoreRows: page.nextPage != nil,
                listQuery: list, sources: try SheetContent(of: scene).sources)
        }
    }
}
