import Foundation
import Testing

@testable import AmbitMap

@MainActor @Suite struct CameraTests {
    private func viewport(_ rect: CameraRect, heading: Double = 0, layout: MapLayout = .phone) throws -> Viewport {
        let tracker = CameraTracker()
        #expect(tracker.cameraMoved(to: rect, heading: heading) == nil)
        return try #require(tracker.resized(to: layout))
    }

    /// MapKit calls this region 97.252° by 68.751°. Centre ± half of that would give -10.9 to 86.4.
    @Test func aContinentHasTheLatitudesOfItsRectangle() throws {
        let view = try viewport(CameraRect(center: at(37.756, -95), degreesWide: 68.751))
        #expect(abs(view.bounds.south + 24.8) < 0.05)
        #expect(abs(view.bounds.north - 72.5) < 0.05)
        #expect(abs(view.bounds.north - view.bounds.south - 97.252) < 0.05)
        #expect(abs(view.bounds.east - view.bounds.west - 68.751) < 1e-9)
        #expect(abs(view.center.latitude - 37.756) < 1e-9)
        #expect(abs(view.zoom - log2(393 / 256.0 * 360 / 68.751)) < 1e-9)
    }

    @Test(arguments: [178.0, -182, 538]) func aRectangleMayRunPastEitherEdgeOfTheWorld(longitude: Double) throws {
        let bounds = try viewport(CameraRect(center: at(-17, longitude), degreesWide: 10)).bounds
        #expect(abs(bounds.west - 173) < 1e-9)
        #expect(abs(bounds.east + 177) < 1e-9)
        let back = CameraRect(bounds)
        #expect(abs(back.x - 353.0 / 360) < 1e-9)
        #expect(abs(back.width - 10.0 / 360) < 1e-9)
        #expect(back.height > back.width)
    }

    @Test(arguments: [360.0, 500, 5000]) func aMapThatShowsTheWholeWorldHasThePolesToo(degrees: Double) throws {
        let view = try viewport(CameraRect(center: at(0, 123.456), degreesWide: degrees))
        #expect(view.bounds == .world && (0..<1).contains(view.zoom))
    }

    @Test func whatIsDrawnUnderTheBarsIsInView() throws {
        let rect = CameraRect(center: at(0, 0), degreesWide: 0.393)
        let view = try viewport(rect, layout: MapLayout(width: 393, height: 759, top: 59, bottom: 34))
        #expect(abs(view.bounds.north - 0.4385) < 1e-4)
        #expect(abs(view.bounds.south + 0.4135) < 1e-4)
        #expect(try view.zoom == viewport(rect).zoom)
    }

    @Test func turningTheMapDoesNotChangeItsZoom() throws {
        let upright = CameraRect(x: 0.5, y: 0.5, width: 393e-6, height: 759e-6)
        let sideways = CameraRect(x: 0.5, y: 0.5, width: 759e-6, height: 393e-6)
        #expect(try abs(viewport(upright).zoom - viewport(sideways, heading: 270).zoom) < 1e-9)
    }

    @Test func aPanKeepsItsZoomAndNonsenseIsIgnored() throws {
        let tracker = CameraTracker()
        _ = tracker.resized(to: .phone)
        let width = 393 / 256.0 / 1024
        let first = try #require(
            tracker.cameraMoved(to: CameraRect(x: 0.5, y: 0.5, width: width * 0.9999, height: 0.01)))
        let panned = CameraRect(x: 0.6, y: 0.5, width: width * 1.0001, height: 0.01)
        #expect(tracker.cameraMoved(to: panned)?.zoom == first.zoom)
        #expect(tracker.cameraMoved(to: panned) == nil)
        #expect(tracker.cameraMoved(to: CameraRect(x: .infinity, y: .infinity, width: 0, height: 0)) == nil)
        #expect(tracker.cameraMoved(to: CameraRect(x: 0, y: .nan, width: 1, height: 1)) == nil)
        #expect(tracker.resized(to: MapLayout(width: 0, height: 0)) == nil)
    }
}
