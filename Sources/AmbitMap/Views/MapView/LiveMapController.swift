#if canImport(SwiftUI)
    import AmbitTiles
    import MapKit

    /// Keeps an `MKMapView` showing a live query: its markers and clusters, its lines and shapes, and its tiles.
    ///
    /// Keep it for as long as the map.
    @MainActor
    public final class LiveMapController<Row: Sendable> {
        /// What answers the map's questions about Ambit's annotations and overlays.
        public let delegate: LiveMapDelegate

        /// The query. The map's camera replaces its viewport.
        public var query: Query<Row> {
            get { driver.query }
            set { driver.query = newValue }
        }

        /// How to draw every record beneath the markers. With nil, which is the default, there are no tiles.
        public var tiles: TileStyle? { didSet { model.draw(tiles: tiles) } }

        /// The colour of markers, lines and shapes.
        public var tint: MapTint {
            get { delegate.surface.tint }
            set { delegate.surface.tint = newValue }
        }

        /// While this is true, the map does not follow its source. Set it for as long as the app is in the background.
        public var isPaused: Bool {
            get { driver.isPaused }
            set { driver.isPaused = newValue }
        }

        /// The frame, the loading flag and the error.
        public var results: LiveResults<Row> { driver.results }

        /// Called after ``results`` may have changed, as for a count or an error beside the map.
        public var onChange: @MainActor (LiveResults<Row>) -> Void = { _ in }

        /// Called with the row of the place that the user selects, and with nil once it is no longer selected.
        public var onSelect: @MainActor (Row?) -> Void {
            get { model.onSelect }
            set { model.onSelect = newValue }
        }

        /// Called for each standard view before it is shown, and for any marker's view when that marker changes.
        public var configureView: @MainActor (MKAnnotationView, PlaceMarker) -> Void {
            get { delegate.surface.configureView }
            set { delegate.surface.configureView = newValue }
        }

        private let driver: ResultsDriver<Row>
        private let model: MapViewModel<Row, MapKitSurface>

        /// Starts following `query` in a store or an array.
        ///
        /// If the map has no delegate, it gets ``delegate``. A delegate of your own must pass its calls on to that.
        public init(_ mapView: MKMapView, query: Query<Row>, in source: any LayerSource) {
            let surface = MapKitSurface(mapView)
            driver = ResultsDriver(query, in: source)
            model = MapViewModel(driver.results, on: surface)
            delegate = LiveMapDelegate(model, surface: surface)
            if mapView.delegate == nil { mapView.delegate = delegate }
            driver.didChange = { [weak self] in
                guard let self else { return }
                model.draw(tiles: tiles)
                onChange(results)
            }
            delegate.mapView(mapView, regionDidChangeAnimated: false)
        }

        // A map that outlives its controller must not go on showing records that no longer follow their source.
        deinit { Task { @MainActor [model] in model.clear() } }
    }
#endif
