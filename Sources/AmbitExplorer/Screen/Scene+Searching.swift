import AmbitStore
import AmbitSupport
import Foundation

extension Scene {
    /// The best few matches anywhere in the visible layers, whatever the view and the filters.
    func searchResults(palette: Palette? = nil) throws -> [ListRow] {
        func folded(_ text: String) -> String {
            text.folding(options: [.caseInsensitive, .diacriticInsensitive], locale: nil)
        }
        let typed = folded(state.search.trimmingCharacters(in: .whitespaces))
        guard typed.contains(where: { $0.isLetter || $0.isNumber }) else { return [] }
        // Each layer gets its turn, and its names first: a match in a name may be far down among those in other fields.
        let found = try visibleLayers.filter { $0.kind != .track }.flatMap { layer in
            var query = Query(layers: [layer.name])
            (query.search, query.limit, query.searchesNamesOnly) = (state.search, 40, true)
            let named = try plan.rows(query)
            query.searchesNamesOnly = false
            return try named.map { ($0, true) } + (named.count >= 8 ? [] : plan.rows(query).map { ($0, false) })
        }
        func merit(_ record: Record, isNamed: Bool) -> Int {
            let name = folded(record.name ?? "")
            // Someone who is looking at a garden means its maples, not the town of Maple Ridge.
            return !isNamed
                ? 5 : name == typed ? 0 : (name.hasPrefix(typed) ? 1 : 2) + (record.layer == state.lead ? 0 : 2)
        }
        let best = found.map { (record: $0, merit: merit($0, isNamed: $1)) }.sorted { $0.merit < $1.merit }.map(
            \.record)
        let palette = try palette ?? Palette(of: self)
        return try best.uniqued(by: \.id).prefix(8).map { try ListRow($0, in: self, palette: palette) }
    }
}
