import AmbitGeometry

/// Finds the records that touch a region or, if it is negated, those with a position that do not.
package final class RegionFilter {
    private enum Area {
        case polygons(PreparedPolygons)
        case circle(center: Coordinate, radius: Double)
    }

    private let area: Area
    private let kind: IndexKind
    private let isNegated: Bool

    package init(_ region: Region, kind: IndexKind, negated: Bool) {
        (self.kind, isNegated) = (kind, negated)
        area =
            switch region.shape {
            case .polygons(let polygons): .polygons(PreparedPolygons(polygons))
            case .circle(let center, let radius): .circle(center: center.wrapped ?? center, radius: radius)
            }
    }

    func match(_ extent: Extent) -> Match {
        guard let bounds = extent.bounds else { return .noRows }
        guard let isInside = covers(bounds) else { return .someRows }
        return isInside == isNegated ? .noRows : extent.placed == extent.count ? .allRows : .someRows
    }

    func rows(of block: Block, in index: LayerIndex) throws -> RowMask {
        try index.setup.cancellation?.check()
        let (xs, ys) = try (index.column(.longitude, of: block).numbers, index.column(.latitude, of: block).numbers)
        let inside: RowMask
        switch area {
        case _ where kind == .shapes:
            let (easts, norths) = try (index.column(.east, of: block).numbers, index.column(.north, of: block).numbers)
            inside = try RowMask(rowCount: block.count) { row in
                try covers(Bounds(west: xs[row], south: ys[row], east: easts[row], north: norths[row]))
                    ?? touches(index.geometry(at: row, of: block))
            }
        case .polygons(let polygons):
            inside = RowMask(rowCount: block.count) { polygons.contains(MapPoint(x: xs[$0], y: ys[$0])) }
        case .circle(let center, let radius):
            inside = RowMask(rowCount: block.count) {
                center.isWithin(radius, of: Coordinate(latitude: ys[$0], longitude: xs[$0]))
            }
        }
        return isNegated ? RowMask(all: block.count).subtracting(inside) : inside
    }

    /// Whether all that lies in a box of vertices is inside, or none of it. Nil if the box cannot tell.
    private func covers(_ box: Bounds) -> Bool? {
        guard !kind.mayReachBeyond(box) else { return nil }
        switch area {
        case .polygons(let polygons): return polygons.covers(MapRect(degreesOf: box))
        case .circle(let center, let radius):
            let distances = center.distances(to: box)
            return distances.upperBound <= radius ? true : distances.lowerBound > radius ? false : nil
        }
    }

    private func touches(_ shape: UnwrappedGeometry) -> Bool {
        switch area {
        case .polygons(let polygons): polygons.intersects(shape)
        case .circle(let center, let radius): center.distance(to: shape) <= radius
        }
    }
}

extension IndexKind {
    /// Whether a record may reach beyond the box of its vertices, as a shape that crosses 180° or circles a pole does.
    package func mayReachBeyond(_ box: Bounds) -> Bool { self == .shapes && box.east - box.west > 180 }
}
