import Foundation

/// What a map shows: a box, and how far it is zoomed in.
public struct Viewport: Hashable, Sendable, Codable {
    /// The visible box.
    public var bounds: Bounds
    /// The zoom level, which may be fractional. The world is 256 points wide at 0, and doubles with each level.
    public var zoom: Double

    /// The finest zoom at which anything is drawn. A point is then about 2 cm wide.
    package static let maximumZoom = 23.0

    /// Creates a viewport from its box and zoom.
    public init(bounds: Bounds, zoom: Double) {
        self.bounds = bounds
        self.zoom = zoom
    }

    /// Creates the viewport of a map that is `width` by `height` points and centred on `center`.
    public init(center: Coordinate, zoom: Double, width: Double, height: Double) {
        let scale = Viewport.worldWidth(at: zoom)
        let y = MapPoint(center).y
        let (top, bottom) = (y - height / 2 / scale, y + height / 2 / scale)
        let reach = 180 * width / scale
        // Mercator stops short of the poles, so a map that shows its edge stands for all that lies beyond.
        let bounds = Bounds(
            west: center.longitude - reach, south: bottom >= 1 ? -90 : MapPoint(x: 0, y: bottom).coordinate.latitude,
            east: center.longitude + reach, north: top <= 0 ? 90 : MapPoint(x: 0, y: top).coordinate.latitude)
        self.init(bounds: bounds, zoom: zoom)
    }

    /// Creates a viewport of `bounds` at the greatest zoom at which they fit `width` by `height` points.
    public init(fitting bounds: Bounds, width: Double = 1280, height: Double = 800) {
        let tall = MapPoint.y(ofLatitude: bounds.south) - MapPoint.y(ofLatitude: bounds.north)
        let scale = min(width / (bounds.width / 360), height / tall)
        self.init(bounds: bounds, zoom: max(0, min(Viewport.maximumZoom, log2(scale / 256))))
    }

    /// The middle of the map, which is not halfway between its latitudes.
    public var center: Coordinate {
        let y = (MapPoint.y(ofLatitude: bounds.south) + MapPoint.y(ofLatitude: bounds.north)) / 2
        return Coordinate(
            latitude: MapPoint(x: 0, y: y).coordinate.latitude,
            longitude: Coordinate.wrap(longitude: bounds.west + bounds.width / 2))
    }

    /// The width of the world in points.
    package static func worldWidth(at zoom: Double) -> Double { 256 * exp2(zoom) }
}
