#if canImport(SwiftUI)
    import AmbitSupport
    import AmbitTiles
    import MapKit

    #if canImport(UIKit)
        import UIKit

        /// `UIColor`, or on macOS `NSColor`.
        public typealias MapTint = UIColor
    #else
        import AppKit

        /// `NSColor`, or on iOS `UIColor`.
        public typealias MapTint = NSColor
    #endif

    /// A place or a cluster on an `MKMapView`. The same object stays on the map for as long as its marker's id does.
    public final class MarkerAnnotation: MKPointAnnotation {
        /// What it stands for.
        public fileprivate(set) var marker: PlaceMarker { didSet { showMarker() } }

        fileprivate init(_ marker: PlaceMarker) {
            self.marker = marker
            super.init()
            showMarker()
        }

        private func showMarker() { (coordinate, title) = (CLLocationCoordinate2D(marker.coordinate), marker.name) }
    }

    private final class DashedPolyline: MKPolyline {}

    private final class RecordTileOverlay: MKTileOverlay {
        private let loader: TileLoader

        init(_ loader: TileLoader) {
            self.loader = loader
            super.init(urlTemplate: nil)
            maximumZ = TileID.maximumZoom
        }

        override func loadTile(at path: MKTileOverlayPath, result: @escaping (Data?, (any Error)?) -> Void) {
            // MapKit takes the answer on any thread, but only newer SDKs declare the closure as Sendable.
            nonisolated(unsafe) let result = result
            let (id, scale) = (TileID(z: path.z, x: path.x, y: path.y), Double(path.contentScaleFactor))
            Task { [loader] in
                do {
                    let tile = try await loader.tile(id, scale: scale)
                    result(try withAutoreleasePool(tile.pngData), nil)
                } catch {
                    result(nil, error)
                }
            }
        }
    }

    /// Makes MapKit's objects for a ``MapViewModel``, and the views and renderers that draw them.
    @MainActor
    final class MapKitSurface: MapSurface {
        private static let reuseIdentifier = "Ambit.marker"

        var tint = MapTint.systemBlue { didSet { if tint != oldValue { restyle() } } }
        var configureView: @MainActor (MKAnnotationView, PlaceMarker) -> Void = { _, _ in }
        private(set) weak var mapView: MKMapView?
        private var tiles: RecordTileOverlay?
        /// The app may have lines and shapes of its own on the map, which a new tint must leave alone.
        private var ownOverlays: [ObjectIdentifier: any MKOverlay] = [:]

        init(_ mapView: MKMapView) { self.mapView = mapView }

        func addAnnotations(for markers: [PlaceMarker]) -> [MarkerAnnotation] {
            let annotations = markers.map { MarkerAnnotation($0) }
            mapView?.addAnnotations(annotations)
            return annotations
        }

        func update(_ annotation: MarkerAnnotation, to marker: PlaceMarker) {
            annotation.marker = marker
            if let view = mapView?.view(for: annotation) { style(view, for: marker) }
        }

        func removeAnnotations(_ annotations: [MarkerAnnotation]) { mapView?.removeAnnotations(annotations) }

        func addOverlays(_ overlays: [MapDrawing.Overlay]) -> [any MKOverlay] {
            let objects = overlays.map { overlay -> any MKOverlay in
                switch overlay {
                case .polygon(let polygon): return polygon.overlay
                case .dot(let dot): return MKCircle(center: CLLocationCoordinate2D(dot.center), radius: dot.radius)
                case .line(let line):
                    let path = line.coordinates.map { CLLocationCoordinate2D($0) }
                    return line.isDashed
                        ? DashedPolyline(coordinates: path, count: path.count)
                        : MKPolyline(coordinates: path, count: path.count)
                }
            }
            for object in objects { ownOverlays[ObjectIdentifier(object)] = object }
            mapView?.addOverlays(objects, level: .aboveRoads)
            return objects
        }

        func removeOverlays(_ overlays: [any MKOverlay]) {
            for overlay in overlays { ownOverlays[ObjectIdentifier(overlay)] = nil }
            mapView?.removeOverlays(overlays)
        }

        func showTiles(from loader: TileLoader?) {
            if let tiles { mapView?.removeOverlays([tiles]) }
            tiles = loader.map { RecordTileOverlay($0) }
            if let tiles { mapView?.insertOverlay(tiles, at: 0, level: .aboveRoads) }
        }

        func reloadTiles() { if let tiles { (mapView?.renderer(for: tiles) as? MKTileOverlayRenderer)?.reloadData() } }

        func moveCamera(to rect: CameraRect) { mapView?.setVisibleMapRect(MKMapRect(rect), animated: true) }

        func view(for annotation: MarkerAnnotation) -> MKAnnotationView {
            let view =
                mapView?.dequeueReusableAnnotationView(withIdentifier: Self.reuseIdentifier)
                ?? MKMarkerAnnotationView(annotation: annotation, reuseIdentifier: Self.reuseIdentifier)
            view.annotation = annotation
            style(view, for: annotation.marker)
            return view
        }

        func renderer(for overlay: any MKOverlay) -> MKOverlayRenderer {
            let renderer: MKOverlayPathRenderer
            switch overlay {
            case let tiles as MKTileOverlay: return MKTileOverlayRenderer(tileOverlay: tiles)
            case let line as MKPolyline: renderer = MKPolylineRenderer(polyline: line)
            case let polygon as MKPolygon: renderer = MKPolygonRenderer(polygon: polygon)
            case let circle as MKCircle: renderer = MKCircleRenderer(circle: circle)
            default: return MKOverlayRenderer(overlay: overlay)
            }
            style(renderer)
            return renderer
        }

        private func style(_ view: MKAnnotationView, for marker: PlaceMarker) {
            if view.reuseIdentifier == Self.reuseIdentifier, let balloon = view as? MKMarkerAnnotationView {
                let item = MarkerItem(marker: marker)
                (balloon.markerTintColor, balloon.glyphText) = (tint, item.isCluster ? item.countText : nil)
                // MapKit would otherwise hide those that it finds too close, and their places with them.
                balloon.displayPriority = .required
            }
            configureView(view, marker)
        }

        private func style(_ renderer: MKOverlayPathRenderer) {
            let overlay = renderer.overlay
            (renderer.strokeColor, renderer.lineWidth) = (tint, overlay is MKPolyline ? 3 : 1.5)
            if overlay is MKPolygon { renderer.fillColor = tint.withAlphaComponent(0.2) }
            if overlay is MKCircle { renderer.fillColor = tint }
            if overlay is DashedPolyline { renderer.lineDashPattern = [4, 8] }
        }

        private func restyle() {
            guard let mapView else { return }
            for case let annotation as MarkerAnnotation in mapView.annotations {
                if let view = mapView.view(for: annotation) { style(view, for: annotation.marker) }
            }
            for overlay in ownOverlays.values {
                guard let renderer = mapView.renderer(for: overlay) as? MKOverlayPathRenderer else { continue }
                style(renderer)
                renderer.setNeedsDisplay()
            }
        }
    }
#endif
