#if canImport(SwiftUI)
    import AmbitTiles
    import MapKit
    import SwiftUI

    /// An `MKMapView` of a live query. Unlike SwiftUI's `Map`, it can draw every record as tiles.
    ///
    /// Its camera replaces the query's viewport, and the query's error is shown over it.
    public struct LiveMapView<Row: Sendable>: View {
        private let map: WrappedMapView<Row>
        private let error: AmbitError?

        /// Creates a map.
        ///
        /// - Parameters:
        ///   - results: The query's, from `@Live`.
        ///   - initialBounds: What the map shows at first.
        ///   - tiles: How to draw every record beneath the markers, or nil for no tiles.
        ///   - tint: The colour of markers, lines and shapes.
        ///   - onSelect: Takes the row of the place that the user selects, and nil once it is no longer selected.
        public init(
            _ results: LiveResults<Row>, initialBounds: Bounds = .world, tiles: TileStyle? = nil,
            tint: Color = .accentColor, onSelect: @escaping @MainActor (Row?) -> Void = { _ in }
        ) {
            error = results.error
            map = WrappedMapView(
                results: results, drawing: results.drawing, query: results.followed?.query,
                initialBounds: initialBounds,
                tiles: tiles, tint: tint, onSelect: onSelect)
        }

        /// The map, and any error.
        public var body: some View {
            map.id(ObjectIdentifier(map.results)).overlay(alignment: .top) {
                if let error { ErrorLabel(text: error.description).bannerStyle() }
            }
        }
    }

    @MainActor
    private struct WrappedMapView<Row: Sendable> {
        let results: LiveResults<Row>
        // These two are stored only so that SwiftUI sees this value change with them.
        let drawing: MapDrawing
        let query: Query<Row>?
        let initialBounds: Bounds
        let tiles: TileStyle?
        let tint: Color
        let onSelect: @MainActor (Row?) -> Void

        @MainActor
        final class Coordinator {
            let mapView = MKMapView()
            let delegate: LiveMapDelegate
            let model: MapViewModel<Row, MapKitSurface>

            init(_ results: LiveResults<Row>, bounds: Bounds) {
                // A region, unlike a rectangle, can be set before the map has a size.
                mapView.region = MKCoordinateRegion(MKMapRect(CameraRect(bounds)))
                let surface = MapKitSurface(mapView)
                model = MapViewModel(results, on: surface)
                delegate = LiveMapDelegate(model, surface: surface)
                mapView.delegate = delegate
            }
        }

        func makeCoordinator() -> Coordinator { Coordinator(results, bounds: initialBounds) }

        func update(_ coordinator: Coordinator) {
            (coordinator.delegate.surface.tint, coordinator.model.onSelect) = (MapTint(tint), onSelect)
            coordinator.model.draw(tiles: tiles)
        }
    }

    #if canImport(UIKit)
        extension WrappedMapView: UIViewRepresentable {
            func makeUIView(context: Context) -> MKMapView { context.coordinator.mapView }
            func updateUIView(_ view: MKMapView, context: Context) { update(context.coordinator) }
        }
    #else
        extension WrappedMapView: NSViewRepresentable {
            func makeNSView(context: Context) -> MKMapView { context.coordinator.mapView }
            func updateNSView(_ view: MKMapView, context: Context) { update(context.coordinator) }
        }
    #endif
#endif
