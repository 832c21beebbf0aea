public protocol MKAnnotation: NSObjectProtocol { var coordinate: CLLocationCoordinate2D { get } }
public protocol MKOverlay: MKAnnotation {}

open class MKShape: NSObject, MKAnnotation {
    public override init()
    open var coordinate: CLLocationCoordinate2D { get }
    open var title: String? { get set }
}

open class MKPointAnnotation: MKShape {
    public override init()
    open override var coordinate: CLLocationCoordinate2D { get set }
}

open class MKPolyline: MKShape, MKOverlay {
    public override init()
    public convenience init(coordinates: UnsafePointer<CLLocationCoordinate2D>, count: Int)
}

open class MKPolygon: MKShape, MKOverlay {
    public convenience init(
        coordinates: UnsafePointer<CLLocationCoordinate2D>, count: Int, interiorPolygons: [MKPolygon]?)
}

open class MKCircle: MKShape, MKOverlay { public convenience init(center: CLLocationCoordinate2D, radius: Double) }

public struct MKTileOverlayPath: Sendable {
    public var x: Int
    public var y: Int
    public var z: Int
    public var contentScaleFactor: CGFloat
}

open class MKTileOverlay: NSObject, MKOverlay {
    public init(urlTemplate: String?)
    open var coordinate: CLLocationCoordinate2D { get }
    open var maximumZ: Int { get set }
    @preconcurrency open func loadTile(
        at path: MKTileOverlayPath, result: @escaping @Sendable (Data?, (any Error)?) -> Void)
}

open class MKOverlayRenderer: NSObject {
    public init(overlay: any MKOverlay)
    open var overlay: any MKOverlay { get }
    open func setNeedsDisplay()
}

open class MKTileOverlayRenderer: MKOverlayRenderer {
    public init(tileOverlay: MKTileOverlay)
    open func reloadData()
}

open class MKOverlayPathRenderer: MKOverlayRenderer {
    open var fillColor: _MKPlatformColor? { get set }
    open var strokeColor: _MKPlatformColor? { get set }
    open var lineWidth: CGFloat { get set }
    open var lineDashPattern: [NSNumber]? { get set }
}

open class MKPolylineRenderer: MKOverlayPathRenderer { public init(polyline: MKPolyline) }
open class MKPolygonRenderer: MKOverlayPathRenderer { public init(polygon: MKPolygon) }
open class MKCircleRenderer: MKOverlayPathRenderer { public init(circle: MKCircle) }
