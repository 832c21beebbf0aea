#if canImport(SwiftUI)
    import AmbitQuery
    import MapKit

    /// The part of a map's delegate that a ``LiveMapController`` needs. A delegate of your own passes these calls on.
    @MainActor
    public final class LiveMapDelegate: NSObject, MKMapViewDelegate {
        let surface: MapKitSurface
        private let cameraMoved: (CameraRect, _ heading: Double, MapLayout) -> Void
        private let select: (PlaceMarker?) -> Void

        init<Row>(_ model: MapViewModel<Row, MapKitSurface>, surface: MapKitSurface) {
            self.surface = surface
            cameraMoved = { model.cameraMoved(to: $0, heading: $1, layout: $2) }
            select = { model.select($0) }
            super.init()
        }

        /// Gives the query the map's viewport. To follow a gesture throughout, call it for each change of the region too.
        public func mapView(_ mapView: MKMapView, regionDidChangeAnimated animated: Bool) {
            let (size, insets) = (mapView.bounds.size, mapView.safeAreaInsets)
            let layout = MapLayout(
                width: Double(size.width - insets.left - insets.right),
                height: Double(size.height - insets.top - insets.bottom), top: Double(insets.top),
                bottom: Double(insets.bottom), side: Double(max(insets.left, insets.right)))
            cameraMoved(CameraRect(mapView.visibleMapRect), mapView.camera.heading, layout)
        }

        /// Returns the standard view for a ``MarkerAnnotation``, and nil for any other annotation.
        public func mapView(_ mapView: MKMapView, viewFor annotation: any MKAnnotation) -> MKAnnotationView? {
            (annotation as? MarkerAnnotation).map { surface.view(for: $0) }
        }

        /// Returns a renderer for tiles, a line, a polygon or a circle.
        public func mapView(_ mapView: MKMapView, rendererFor overlay: any MKOverlay) -> MKOverlayRenderer {
            surface.renderer(for: overlay)
        }

        /// Reads a place's row, or zooms in until a cluster opens.
        public func mapView(_ mapView: MKMapView, didSelect view: MKAnnotationView) {
            select((view.annotation as? MarkerAnnotation)?.marker)
        }

        /// Ends the selection.
        public func mapView(_ mapView: MKMapView, didDeselect view: MKAnnotationView) {
            // The map may have selected the next annotation already.
            select(
                mapView.selectedAnnotations.lazy.compactMap { $0 as? MarkerAnnotation }.first {
                    $0 !== view.annotation
                }?.marker)
        }
    }
#endif
