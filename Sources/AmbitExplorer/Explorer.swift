import AmbitStore
import Foundation

/// The app's behaviour: it takes a window's state and an action, and gives what to draw next. It keeps nothing itself.
package struct Explorer: Sendable {
    private let store: Store

    package init(store: Store) { self.store = store }

    package func step(_ state: ExplorerState, _ action: ExplorerAction) throws -> ExplorerScreen {
        let layers = try store.readLayers()
        let (measures, sorts) = (Self.measures(of: layers), Self.sorts(of: layers))
        var next = state
        apply(action, to: &next, layers: layers, measures: measures)
        // Another writer may have taken a field away.
        if !measures.contains(next.measure ?? "") { next.measure = nil }
        if !sorts.contains(next.sort ?? "") { next.sort = nil }

        let frame: Frame<Record>
        var problem: String?
        do {
            frame = try self.frame(for: next, layers: layers)
        } catch let error as AmbitError where error.isWrongCall && !next.filter.isEmpty {
            next.filter = next.filter == state.filter ? "" : state.filter
            (frame, problem) = (try self.frame(for: next, layers: layers), error.description)
        }
        let selected = try next.selection.flatMap(store.readRecord)
        next.selection = selected?.id
        var movesCamera = next.camera != state.camera
        if case .cameraMoved = action { movesCamera = false } else if case .opened = action { movesCamera = true }
        return ExplorerScreen(
            state: next, layers: layers, frame: frame, measures: measures, sorts: sorts, selected: selected,
            movesCamera: movesCamera, filterProblem: problem)
    }

    private func apply(_ action: ExplorerAction, to state: inout ExplorerState, layers: [Layer], measures: [String]) {
        switch action {
        case .opened(let size):
            state.size = size
            guard state.camera == nil else { break }
            state.camera = Self.camera(showing: layers.bounds, size: size)
            state.measure = measures.first
        case .cameraMoved(let camera, let size):
            if camera != state.camera { state.rowLimit = ExplorerState.pageSize }
            (state.camera, state.size) = (camera, size)
        case .showAllPressed: state.camera = Self.camera(showing: layers.bounds, size: state.size)
        case .clusterPressed(let coordinate):
            let zoom = min(Viewport.maximumZoom, (state.camera?.zoom ?? 0).rounded(.down) + 2)
            state.camera = Viewport(center: coordinate, zoom: zoom, width: state.size.width, height: state.size.height)
        case .recordSelected(let id): state.selection = id
        case .filterEntered(let text): state.filter = text.trimmingCharacters(in: .whitespacesAndNewlines)
        case .measureChosen(let field): state.measure = field
        case .sortChosen(let field):
            // People look for the largest and the latest, but for names from A.
            let type = layers.flatMap(\.fields).first { $0.name == field }?.type
            (state.sort, state.sortsDescending) = (field, type == .number || type == .time)
        case .sortReversed: state.sortsDescending.toggle()
        case .moreRowsPressed: state.rowLimit = min(state.rowLimit, ExplorerState.mostRows) + ExplorerState.pageSize
        case .refreshed: break
        }
    }

    private func frame(for state: ExplorerState, layers: [Layer]) throws -> Frame<Record> {
        // Records that are nowhere would never be in view.
        var query = Query(viewport: layers.bounds == nil ? nil : state.camera)
        query.filter = state.filter.isEmpty ? nil : try Filter(parsing: state.filter)
        query.measure = state.measure.map { FieldName($0) }
        query.sort = state.sort.map { Sort(FieldName($0), descending: state.sortsDescending) }
        query.limit = min(state.rowLimit, ExplorerState.mostRows)
        // A larger screen has room for more.
        let screens = max(1, min(8, state.size.width * state.size.height / (1280 * 800)))
        query.markerBudget = Int(Double(query.markerBudget) * screens)
        query.vertexBudget = Int(Double(query.vertexBudget) * screens)
        return try store.readFrame(query)
    }

    /// A camera that shows all of `bounds`, and is no closer than a few streets.
    private static func camera(showing bounds: Bounds?, size: ExplorerState.Size) -> Viewport {
        let bounds = bounds ?? Bounds(west: -180, south: -55, east: 180, north: 75)
        let roomy = Viewport(fitting: bounds, width: size.width - 60, height: size.height - 60)
        let tight = Viewport(fitting: bounds, width: size.width - 4, height: size.height - 4)
        // Tiles are sharpest at a whole zoom, but for the world that could leave half of the map empty.
        let zoom = roomy.zoom < 2 ? min(2, tight.zoom) : min(17, roomy.zoom.rounded(.down))
        return Viewport(center: roomy.center, zoom: zoom, width: size.width, height: size.height)
    }

    /// The numeric fields, apart from positions and ids.
    private static func measures(of layers: [Layer]) -> [String] {
        distinct(
            layers.flatMap { layer in
                layer.fields.filter {
                    $0.type == .number && !["latitude", "longitude"].contains($0.column)
                        && !layer.keyFields.contains($0.name)
                }
            })
    }

    private static func sorts(of layers: [Layer]) -> [String] {
        let listed = layers.contains { $0.kind != .track } ? layers.filter { $0.kind != .track } : layers
        return distinct(listed.flatMap(\.fields))
    }

    private static func distinct(_ fields: [Layer.Field]) -> [String] {
        var seen = Set<String>()
        // What a source brought comes before the built-in fields that it may have left empty.
        return (fields.filter(\.isFromSource) + fields.filter { !$0.isFromSource }).map(\.name).filter {
            seen.insert($0).inserted
        }
    }
}
