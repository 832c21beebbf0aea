import AmbitGeometry
import Foundation
import Testing

@Suite struct StripTreeTests {
    /// A ring with bays at several scales.
    private let coast = Geometry(polygons: [
        [
            (0...5000).map { step in
                let angle = Double(step % 5000) / 5000 * 2 * .pi
                let radius = 10 + 3 * sin(7 * angle) + 0.5 * sin(90 * angle) + 0.01 * sin(1100 * angle)
                return Coordinate(latitude: 50 + radius * sin(angle), longitude: radius * cos(angle))
            }
        ]
    ])

    @Test func aLongRingTouchesTheSameWindows() {
        let (plain, indexed) = (UnwrappedGeometry(coast), UnwrappedGeometry(coast, forDrawing: true))
        let windows = (0..<900).map { step in
            let (x, y, size) = (Double(step % 30) - 15, Double(step / 30) + 35, [0.01, 0.3, 4][step % 7 % 3])
            return MapRect(minX: x, minY: y, maxX: x + size, maxY: y + size)
        }
        let touched = windows.map(plain.touches)
        #expect(windows.map(indexed.touches) == touched && touched.contains(true) && touched.contains(false))
    }

    @Test func whatIsLeftOutIsWithinTheTolerance() throws {
        let (whole, tolerance) = (UnwrappedGeometry(coast, forDrawing: true), 2e-4)
        let window = MapRect(minX: -20, minY: 30, maxX: 20, maxY: 70)
        let ring = try #require(whole.reduced(in: window, tolerance: tolerance)).polygons[0][0]
        let drawn = projected(ring, shift: 0, tolerance: 1e-7)
        #expect(ring.count < 1000 && whole.reduced(in: window, tolerance: 0, limit: 1000) == nil)
        for vertex in stride(from: 0, to: 5000, by: 17).map({ MapPoint(coast.polygons[0][0][$0]) }) {
            #expect(
                zip(drawn, drawn.dropFirst()).contains {
                    vertex.squaredDistance(toSegment: $0, $1) <= tolerance * tolerance
                })
        }
    }
}
