import AmbitStore
import Foundation

extension Viewport {
    /// Mercator stops at 85.05°, and what lies beyond is drawn on its edge. So a map that shows the edge shows the
    /// pole.
    var reachingPoles: Viewport {
        let south = MapPoint.y(ofLatitude: bounds.south) > 1 - 1e-12 ? -90 : bounds.south
        let north = MapPoint.y(ofLatitude: bounds.north) < 1e-12 ? 90 : bounds.north
        return Viewport(bounds: Bounds(west: bounds.west, south: south, east: bounds.east, north: north), zoom: zoom)
    }

    private static let inhabitedWorld = Bounds(west: -180, south: -55, east: 180, north: 75)

    /// A camera that shows all of `bounds` with some room around it. A single point gets a few streets.
    static func showing(_ bounds: Bounds?, size: ExplorerState.Size, closest: Double = 21) -> Viewport {
        let bounds = bounds ?? inhabitedWorld
        let margin = min(90, size.width / 8, size.height / 8)
        let roomy = Viewport(fitting: bounds, width: size.width - margin, height: size.height - margin)
        let tight = Viewport(fitting: bounds, width: size.width - 4, height: size.height - 4)
        let closest = bounds.south == bounds.north && bounds.width == 0 ? 17 : closest
        let zoom = roomy.zoom < 2 ? min(2, tight.zoom) : min(closest, (roomy.zoom * 4).rounded(.down) / 4)
        return centered(at: roomy.center, zoom: zoom, size: size)
    }

    static func centered(at center: Coordinate, zoom: Double, size: ExplorerState.Size) -> Viewport {
        Viewport(center: center, zoom: min(zoom, Viewport.maximumZoom), width: size.width, height: size.height)
    }

}

extension Bounds {
    /// The box of the points, across 180° if that is shorter, and optionally without a few outliers.
    static func around(_ points: [Coordinate], dropsOutliers: Bool = true) -> Bounds? {
        let longitudes = points.map(\.longitude).sorted()
        guard let first = longitudes.first else { return nil }
        // The box starts east of the widest gap between longitudes, so 360° is added to those west of that.
        let gaps = zip(longitudes, longitudes.dropFirst() + [first + 360]).map { (width: $1 - $0, end: $1) }
        let start = gaps.max { $0.width < $1.width }.map { $0.width > 100 && $0.end <= 180 ? $0.end : first } ?? first
        let all = points.map { (x: $0.longitude + ($0.longitude < start ? 360 : 0), y: $0.latitude) }
        let (xs, ys) = (all.map(\.x).sorted(), all.map(\.y).sorted())
        let (low, high) = (all.count / 4, (all.count * 3 - 1) / 4)
        let reach = 3 * max(xs[high] - xs[low], ys[high] - ys[low], 1e-4)
        let near = all.filter {
            $0.x >= xs[low] - reach && $0.x <= xs[high] + reach && $0.y >= ys[low] - reach && $0.y <= ys[high] + reach
        }
        // If more than a few are far away, they are a second group of the data, and not outliers.
        let kept = dropsOutliers && all.count >= 5 && all.count - near.count <= max(1, all.count / 50) ? near : all
        return Bounds(
            west: kept.map(\.x).min() ?? 0, south: kept.map(\.y).min() ?? 0, east: kept.map(\.x).max() ?? 0,
            north: kept.map(\.y).max() ?? 0)
    }
}
