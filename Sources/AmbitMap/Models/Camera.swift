import AmbitQuery
import Foundation

/// A rectangle as MapKit has it: in Web Mercator from the north-west, running past the world's edge at 180°.
///
/// Its unit is the width of the world. `MKCoordinateRegion` is not used because its centre is the middle in Mercator, so
/// centre ± half the span gives the wrong latitudes when zoomed out.
struct CameraRect: Hashable {
    var x: Double
    var y: Double
    var width: Double
    var height: Double

    init(x: Double, y: Double, width: Double, height: Double, worldWidth: Double = 1) {
        (self.x, self.y) = (x / worldWidth, y / worldWidth)
        (self.width, self.height) = (width / worldWidth, height / worldWidth)
    }

    init(_ bounds: Bounds) {
        let top = MapPoint.y(ofLatitude: bounds.north)
        self.init(
            x: bounds.west / 360 + 0.5, y: top, width: bounds.width / 360,
            height: MapPoint.y(ofLatitude: bounds.south) - top)
    }

    /// What a map of this size shows around `center` at a zoom.
    init(center: Coordinate, zoom: Double, layout: MapLayout) {
        let (middle, worldWidth) = (MapPoint(center), Viewport.worldWidth(at: zoom))
        self.init(
            x: middle.x * worldWidth - layout.width / 2, y: middle.y * worldWidth - layout.height / 2,
            width: layout.width, height: layout.height, worldWidth: worldWidth)
    }

    /// Whether it has an area. MapKit reports an empty or a null rectangle while a map has no size.
    var isUsable: Bool { (x + y + width + height).isFinite && width > 0 && height > 0 }

    /// Mercator ends at about 85°, so a rectangle that reaches the top or the bottom is extended to the pole.
    var bounds: Bounds {
        Bounds(
            west: (x - 0.5) * 360, south: y + height >= 1 ? -90 : MapPoint(x: 0, y: y + height).coordinate.latitude,
            east: (x - 0.5) * 360 + width * 360, north: y <= 0 ? 90 : MapPoint(x: 0, y: y).coordinate.latitude)
    }
}

/// A map's size on the screen, in points.
package struct MapLayout: Hashable {
    package var width: Double
    package var height: Double
    /// How far the map is drawn beyond its frame, under bars and around the notch.
    var top = 0.0
    var bottom = 0.0
    var side = 0.0

    package var isUsable: Bool { (width + height).isFinite && width >= 1 && height >= 1 }
}

/// Makes viewports of a map's camera and its size, which SwiftUI reports separately and in either order.
///
/// It is not observable, so that the many camera changes of a gesture do not redraw any view.
@MainActor
final class CameraTracker {
    private var camera: (rect: CameraRect, heading: Double)?
    private(set) var layout: MapLayout?
    private var latest: Viewport?

    /// Returns the viewport if it is known and has changed. `heading` is in degrees.
    func cameraMoved(to rect: CameraRect, heading: Double = 0) -> Viewport? {
        if rect.isUsable, heading.isFinite { camera = (rect, heading) }
        return changedViewport()
    }

    func resized(to layout: MapLayout) -> Viewport? {
        if layout.isUsable { self.layout = layout }
        return changedViewport()
    }

    private func changedViewport() -> Viewport? {
        guard let camera, let layout else { return nil }
        var rect = camera.rect
        // A rotated map reports its bounding box, so the size of a point depends on the heading.
        let (across, along) = (abs(cos(camera.heading * .pi / 180)), abs(sin(camera.heading * .pi / 180)))
        let pointSize = rect.width / (layout.width * across + layout.height * along)
        var zoom = max(0, min(Viewport.maximumZoom, -log2(pointSize * 256)))
        // A pan keeps its zoom. Rounding errors could otherwise cross a zoom level, and the clusters would flicker.
        if let latest, abs(latest.zoom - zoom) < 0.01 { zoom = latest.zoom }

        var (top, bottom, side) = (layout.top, layout.bottom, layout.side)
        if cos(camera.heading * .pi / 180) < 0.9999 {
            let widest = max(top, bottom, side) * (across + along)
            (top, bottom, side) = (widest, widest, widest)
        }
        (rect.x, rect.width) = (rect.x - side * pointSize, rect.width + 2 * side * pointSize)
        (rect.y, rect.height) = (rect.y - top * pointSize, rect.height + (top + bottom) * pointSize)

        let viewport = Viewport(bounds: rect.bounds, zoom: zoom)
        defer { latest = viewport }
        return viewport == latest ? nil : viewport
    }
}
