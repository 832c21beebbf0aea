import AmbitGeometry
import Foundation

/// A raster of what has been drawn in a window so far, which tells whether drawing a further segment would show.
///
/// A point is "covered" if it lies within `reach` of something drawn. Each cell's byte says by how much all of the cell
/// is nearer than that, in hundredths of a cell, or is 0 if it is not covered. Coordinates are in cells from the
/// window's corner.
///
/// It uses unsafe memory because a frame tests millions of cells, and pages from `calloc` cost nothing until they are
/// touched. Every point is first clamped to the window, and no loop goes further outside it than the border.
struct CoverageGrid {
    /// Owns the cells. The grid itself holds no object, so that using it needs no reference counting.
    final class Storage {
        let coverage: CoverageGrid
        private let memory: UnsafeMutableRawPointer?

        /// `reach` is at most 3 cells.
        init(width: Double, height: Double, reach: Double) {
            let border = 5
            let fits = reach > 0 && width >= 0 && height >= 0 && (width + 12) * (height + 12) < 3e7
            let stride = fits ? Int(width) + 1 + 2 * border : 0
            memory = fits ? calloc(Int(height) + 1 + 2 * border, stride) : nil
            coverage = CoverageGrid(
                cells: memory?.assumingMemoryBound(to: UInt8.self).advanced(by: border * (stride + 1)), width: width,
                height: height,
                stride: stride, radius: min(3, reach) - 0.71)
        }

        deinit { free(memory) }
    }

    /// The width of a cell, in pixels.
    static var cellSize: Double { 0.75 }
    private static var stepsPerCell: Double { 100 }

    /// The window's first cell. Nil for a window too large for a grid, in which nothing is ever found covered.
    fileprivate let cells: UnsafeMutablePointer<UInt8>?
    fileprivate let width: Double
    fileprivate let height: Double
    fileprivate let stride: Int
    /// How near a cell's middle must be for all of the cell to be within reach.
    fileprivate let radius: Double

    /// A segment in terms of its longer axis (`from`, `to`) and its shorter one (`side`, `lastSide`), with the distance
    /// in memory between neighbouring cells along each.
    private struct Walk {
        var (from, to, side, lastSide): (Double, Double, Double, Double)
        var (step, sideStep): (Int, Int)
    }

    @inline(__always)
    private func walk(from start: MapPoint, to end: MapPoint) -> Walk {
        func held(_ value: Double, _ most: Double) -> Double { value > 0 ? (value < most ? value : most) : 0 }
        let (x, y, lastX, lastY) = (
            held(start.x, width), held(start.y, height), held(end.x, width), held(end.y, height)
        )
        let walk =
            abs(lastY - y) > abs(lastX - x)
            ? Walk(from: y, to: lastY, side: x, lastSide: lastX, step: stride, sideStep: 1)
            : Walk(from: x, to: lastX, side: y, lastSide: lastY, step: 1, sideStep: stride)
        return walk.from <= walk.to
            ? walk
            : Walk(
                from: walk.to, to: walk.from, side: walk.lastSide, lastSide: walk.side, step: walk.step,
                sideStep: walk.sideStep)
    }

    /// Marks the cells around a drawn segment as covered.
    func add(from start: MapPoint, to end: MapPoint) {
        guard let cells else { return }
        let walk = walk(from: start, to: end)
        let (run, rise) = (walk.to - walk.from, walk.lastSide - walk.side)
        let (slope, inverse) = run > 0 ? (rise / run, 1 / (run * run + rise * rise)) : (0, 0)
        let cosine = 1 / (1 + slope * slope).squareRoot()
        // Away from the segment's ends, a cell's distance is proportional to its offset along the shorter axis. This is
        // in 16-bit fixed point.
        let (falloff, peak) = ((cosine * Self.stepsPerCell * 256).whole + 1, (radius * Self.stepsPerCell).whole + 1)
        let (first, last) = ((walk.from + 0.5 - radius).whole, (walk.to + radius - 0.5).whole)
        for column in first...last {
            let along = Double(column) + 0.5 - walk.from
            let middle = ((walk.side + max(0, min(run, along)) * slope) * 65536).whole
            let (lane, base) = (middle >> 16, cells + column &* walk.step)
            if along > 1.5, along < run - 1.5 {
                for lane in lane &- 2...lane &+ 2 {
                    let value = peak &- 1 &- (abs(lane << 16 &+ 0x8000 &- middle) &* falloff) >> 24
                    base[lane &* walk.sideStep] = max(
                        base[lane &* walk.sideStep], UInt8(truncatingIfNeeded: max(0, value)))
                }
                continue
            }
            for lane in lane &- 2...lane &+ 2 {
                let aside = Double(lane) + 0.5 - walk.side
                let share = max(0, min(1, (along * run + aside * rise) * inverse))
                let (offAlong, offAside) = (along - share * run, aside - share * rise)
                let squared = offAlong * offAlong + offAside * offAside
                guard squared < radius * radius else { continue }
                let value = ((radius - squared.squareRoot()) * Self.stepsPerCell + 1).whole
                base[lane &* walk.sideStep] = max(base[lane &* walk.sideStep], UInt8(truncatingIfNeeded: value))
            }
        }
    }

    /// Whether everything within `error` of a segment is known to be within reach of what has been drawn.
    @inline(__always)
    func covers(from start: MapPoint, to end: MapPoint, error: Double) -> Bool {
        guard let cells, error < radius else { return false }
        let (walk, least) = (
            walk(from: start, to: end), UInt8(truncatingIfNeeded: (error * Self.stepsPerCell + 1.999).whole)
        )
        let (first, last) = (walk.from.whole, walk.to.whole)
        var (column, lane) = (cells + first &* walk.step, walk.side.whole &* walk.sideStep)
        if first < last {
            let slope = (walk.lastSide - walk.side) / (walk.to - walk.from)
            // In 24-bit fixed point: where the segment leaves each column.
            var side = ((walk.side + (Double(first + 1) - walk.from) * slope) * 0x1p24).whole
            let rise = (slope * 0x1p24 + 0.5).whole
            for _ in first..<last {
                let next = (side >> 24) &* walk.sideStep
                if min(column[lane], column[next]) < least { return false }
                (column, lane, side) = (column + walk.step, next, side &+ rise)
            }
        }
        return min(column[lane], column[walk.lastSide.whole &* walk.sideStep]) >= least
    }

    /// The radius around a point that is known to be covered. It is negative if the point itself is not.
    @inline(__always)
    func room(at point: MapPoint) -> Double {
        guard let cells, point.x >= 0, point.x <= width, point.y >= 0, point.y <= height else { return -1 }
        return (Double(cells[point.y.whole &* stride &+ point.x.whole]) - 1) * (1 / Self.stepsPerCell)
    }

    /// Whether all of a box is known to be within reach.
    func covers(_ box: MapRect) -> Bool {
        guard let cells, box.minX >= 0, box.minY >= 0, box.minX <= box.maxX, box.minY <= box.maxY, box.maxX <= width,
            box.maxY <= height
        else { return false }
        let (left, count) = (box.minX.whole, box.maxX.whole - box.minX.whole + 1)
        for row in box.minY.whole...box.maxY.whole where memchr(cells + (row &* stride &+ left), 0, count) != nil {
            return false
        }
        return true
    }
}

extension Double {
    /// Rounds down without the three checks of `Int(self)`. Adding 1.5 × 2⁵² leaves the integer part in the lowest
    /// bits.
    @inline(__always)
    fileprivate var whole: Int {
        Int(truncatingIfNeeded: (self - 0.499_999_999 + 0x1.8p52).bitPattern) &- 0x4338_0000_0000_0000
    }
}
