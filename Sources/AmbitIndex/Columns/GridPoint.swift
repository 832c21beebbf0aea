import AmbitGeometry

/// A position in Web Mercator on a grid of 2³² steps, under a centimetre each. Whole numbers add up exactly.
@usableFromInline
package struct GridPoint: Sendable, BitwiseCopyable {
    @usableFromInline package var x: UInt32
    @usableFromInline package var y: UInt32

    @inlinable
    package init(x: UInt32, y: UInt32) { (self.x, self.y) = (x, y) }

    @inlinable package static var steps: Double { 0x1p32 }

    /// The upper 16 bits of x, then those of y.
    var coarse: UInt32 { x & 0xFFFF_0000 | y >> 16 }

    @inlinable
    package var mapPoint: MapPoint { MapPoint(x: (Double(x) + 0.5) / Self.steps, y: (Double(y) + 0.5) / Self.steps) }

    /// The position along the Z-order (Morton) curve, on which every cell of every zoom is one unbroken run.
    var curveOrder: UInt64 { Self.spread(x) | Self.spread(y) << 1 }

    private static func spread(_ value: UInt32) -> UInt64 {
        var bits = UInt64(value)
        bits = (bits | bits << 16) & 0x0000_FFFF_0000_FFFF
        bits = (bits | bits << 8) & 0x00FF_00FF_00FF_00FF
        bits = (bits | bits << 4) & 0x0F0F_0F0F_0F0F_0F0F
        bits = (bits | bits << 2) & 0x3333_3333_3333_3333
        return (bits | bits << 1) & 0x5555_5555_5555_5555
    }
}

extension GridPoint {
    package init(_ coordinate: Coordinate) {
        let point = MapPoint(coordinate)
        func step(_ unit: Double) -> UInt32 { UInt32(max(0, min(Self.steps - 1, unit * Self.steps))) }
        self.init(x: step(point.x), y: step(point.y))
    }
}

/// A box on the grid, for telling what is surely inside it and what is surely outside.
///
/// A point within one step of an edge is left undecided, since the index may have been built on a platform whose
/// logarithm rounds the other way.
@usableFromInline
package struct GridBox {
    @usableFromInline let west: Int
    @usableFromInline let north: Int
    @usableFromInline let east: Int
    @usableFromInline let south: Int

    package init(_ rect: MapRect) {
        func step(_ unit: Double) -> Int { Int(max(0, min(GridPoint.steps - 1, unit * GridPoint.steps))) }
        (west, north, east, south) = (step(rect.minX), step(rect.minY), step(rect.maxX), step(rect.maxY))
    }

    @inlinable @inline(__always)
    package func coverage(from low: GridPoint, to high: GridPoint) -> Match {
        if Int(high.x) < west - 1 || Int(low.x) > east + 1 || Int(high.y) < north - 1 || Int(low.y) > south + 1 {
            return .noRows
        }
        return Int(low.x) > west + 1 && Int(high.x) < east - 1 && Int(low.y) > north + 1 && Int(high.y) < south - 1
            ? .allRows : .someRows
    }

    /// The points that are surely inside, and the superset of those that may be.
    func rows(xs: [UInt32], ys: [UInt32]) -> (sure: RowMask, possible: RowMask) {
        func within(_ margin: Int) -> RowMask {
            guard west - margin <= east + margin, north - margin <= south + margin else {
                return RowMask(none: xs.count)
            }
            var mask = RowMask(xs, in: UInt32(clamping: west - margin)...UInt32(clamping: east + margin))
            mask.formIntersection(RowMask(ys, in: UInt32(clamping: north - margin)...UInt32(clamping: south + margin)))
            return mask
        }
        return (within(-2), within(1))
    }
}
