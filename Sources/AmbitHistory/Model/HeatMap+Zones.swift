import AmbitStore
import Foundation

// A picture is an export, so what it draws of a history leaves out the private zones.

extension HeatMap {
    /// The same map, with every cell that may touch a zone empty.
    package func leavingOut(_ zones: [PrivateZone]) -> HeatMap {
        guard !zones.isEmpty else { return self }
        // Half of a cell's diagonal at the equator, where cells are largest.
        let reach = 0.71 * bounds.width / 360 / Double(width) * Coordinate(latitude: 0, longitude: 0).metresPerWorld
        let kept = values.enumerated().map { cell, value in
            value > 0 && zones.contains { $0.center.isWithin($0.radius + reach, of: center(ofCell: cell)) } ? 0 : value
        }
        return HeatMap(bounds: bounds, width: width, height: height, values: kept)
    }
}

extension RouteLine {
    /// What remains of it outside the zones.
    package func parts(outside zones: [PrivateZone]) -> [RouteLine] {
        zones.reduce([self]) { lines, zone in lines.flatMap { $0.parts(outside: zone) } }
    }

    private func parts(outside zone: PrivateZone) -> [RouteLine] {
        let (center, poleward) = (MapPoint(zone.center), min(89, abs(zone.center.latitude) + zone.radius / 111_000))
        let radius = 1.01 * zone.radius / Coordinate(latitude: poleward, longitude: 0).metresPerWorld
        var parts = [Array(coordinates.prefix(1))]
        for (start, end) in zip(coordinates, coordinates.dropFirst()) {
            let (a, b) = (MapPoint(start), MapPoint(end))
            // The line may run on beyond 180°, into the next copy of the world.
            let offset = SIMD2(center.x + ((a.x + b.x) / 2 - center.x).rounded() - a.x, center.y - a.y)
            let step = SIMD2(b.x - a.x, b.y - a.y)
            let squaredLength = max((step * step).sum(), 1e-30)
            // The segment is in the circle from `nearest - half` to `nearest + half` of its length. If its line
            // misses the circle, `half` is NaN.
            let nearest = (offset * step).sum() / squaredLength
            let miss = offset - nearest * step
            let half = ((radius * radius - (miss * miss).sum()) / squaredLength).squareRoot()
            guard nearest - half <= 1, nearest + half >= 0 else {
                parts[parts.count - 1].append(end)
                continue
            }
            func point(at share: Double) -> Coordinate {
                MapPoint(x: a.x + share * step.x, y: a.y + share * step.y).coordinate(decimals: 6)
            }
            if nearest - half > 0 { parts[parts.count - 1].append(point(at: nearest - half)) }
            parts.append(nearest + half < 1 ? [point(at: nearest + half), end] : [])
        }
        return parts.filter { $0.count > 1 }.map { RouteLine(mode: mode, isGap: isGap, coordinates: $0) }
    }
}
