extension MapRect {
    /// A box that does not cross 180°, with longitude as x and latitude as y.
    package init(degreesOf bounds: Bounds) {
        self.init(minX: bounds.west, minY: bounds.south, maxX: bounds.east, maxY: bounds.north)
    }

    /// This rectangle of Web Mercator in degrees. One that reaches the edge of the map reaches the pole.
    package var inDegrees: MapRect {
        let (topLeft, bottomRight) = (MapPoint(x: minX, y: minY).coordinate, MapPoint(x: maxX, y: maxY).coordinate)
        return MapRect(
            minX: topLeft.longitude, minY: maxY >= 1 ? -90 : bottomRight.latitude, maxX: bottomRight.longitude,
            maxY: minY <= 0 ? 90 : topLeft.latitude)
    }
}

/// Projects a path whose edges are straight in degrees. They curve in Web Mercator, so a long one gains vertices.
///
/// - Parameters:
///   - path: Longitudes as x and latitudes as y.
///   - shift: The degrees to take from each longitude.
///   - tolerance: How far the result may lie from the true curve, in worlds.
/// - Returns: The path in Web Mercator.
package func projected(_ path: [MapPoint], shift: Double, tolerance: Double) -> [MapPoint] {
    func project(_ point: MapPoint) -> MapPoint { MapPoint(Coordinate(latitude: point.y, longitude: point.x - shift)) }
    guard let first = path.first else { return [] }
    var result = [project(first)]
    result.reserveCapacity(path.count)
    func addEdge(from start: MapPoint, to end: MapPoint, projected target: MapPoint, halvings: Int) {
        let origin = result[result.count - 1]
        // The scale changes by at most 2π times the height, so this bounds how far the curve strays from its chord.
        let stray = abs((target.x - origin.x) * (target.y - origin.y)) * .pi / 2
        guard stray > tolerance, halvings > 0 else { return result.append(target) }
        let middle = MapPoint(x: (start.x + end.x) / 2, y: (start.y + end.y) / 2)
        addEdge(from: start, to: middle, projected: project(middle), halvings: halvings - 1)
        addEdge(from: middle, to: end, projected: target, halvings: halvings - 1)
    }
    // 256 pieces are enough for an edge that has been clipped to any screen.
    for (start, end) in zip(path, path.dropFirst()) {
        addEdge(from: start, to: end, projected: project(end), halvings: 8)
    }
    return result
}
