public enum MKOverlayLevel: Sendable { case aboveRoads, aboveLabels }

public struct MKFeatureDisplayPriority: Sendable { public static let required: MKFeatureDisplayPriority }

open class MKMapCamera: NSObject { open var heading: Double { get set } }

@MainActor open class MKAnnotationView: _MKPlatformView {
    public init(annotation: (any MKAnnotation)?, reuseIdentifier: String?)
    open var annotation: (any MKAnnotation)? { get set }
    open var reuseIdentifier: String? { get }
    open var displayPriority: MKFeatureDisplayPriority { get set }
}

@MainActor open class MKMarkerAnnotationView: MKAnnotationView {
    public override init(annotation: (any MKAnnotation)?, reuseIdentifier: String?)
    open var markerTintColor: _MKPlatformColor? { get set }
    open var glyphText: String? { get set }
}

@MainActor open class MKMapView: _MKPlatformView {
    public init()
    weak open var delegate: (any MKMapViewDelegate)? { get set }
    open var region: MKCoordinateRegion { get set }
    open var visibleMapRect: MKMapRect { get set }
    open var camera: MKMapCamera { get set }
    open func setVisibleMapRect(_ mapRect: MKMapRect, animated: Bool)

    open var annotations: [any MKAnnotation] { get }
    open var selectedAnnotations: [any MKAnnotation] { get set }
    open func addAnnotations(_ annotations: [any MKAnnotation])
    open func removeAnnotations(_ annotations: [any MKAnnotation])
    open func view(for annotation: any MKAnnotation) -> MKAnnotationView?
    open func dequeueReusableAnnotationView(withIdentifier identifier: String) -> MKAnnotationView?

    open func addOverlays(_ overlays: [any MKOverlay], level: MKOverlayLevel)
    open func insertOverlay(_ overlay: any MKOverlay, at index: Int, level: MKOverlayLevel)
    open func removeOverlays(_ overlays: [any MKOverlay])
    open func renderer(for overlay: any MKOverlay) -> MKOverlayRenderer?
}

// They are optional in Objective-C. Requiring them catches a misspelling.
@MainActor public protocol MKMapViewDelegate: NSObjectProtocol {
    func mapView(_ mapView: MKMapView, regionDidChangeAnimated animated: Bool)
    func mapView(_ mapView: MKMapView, viewFor annotation: any MKAnnotation) -> MKAnnotationView?
    func mapView(_ mapView: MKMapView, rendererFor overlay: any MKOverlay) -> MKOverlayRenderer
    func mapView(_ mapView: MKMapView, didSelect view: MKAnnotationView)
    func mapView(_ mapView: MKMapView, didDeselect view: MKAnnotationView)
}
