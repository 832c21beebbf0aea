import Ambit
import Foundation

/// Random choices that are the same for the same seed.
struct Dice: RandomNumberGenerator {
    private var state: UInt64

    init(seed: Int) { state = UInt64(seed) &* 0x2545_F491_4F6C_DD1D &+ 1 }

    mutating func next() -> UInt64 {
        state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
        let mixed = (state ^ state >> 32) &* 0xD6E8_FEB8_6659_FD93
        return mixed ^ mixed >> 32
    }

    mutating func int(_ range: ClosedRange<Int>) -> Int { Int.random(in: range, using: &self) }
    mutating func double(_ range: ClosedRange<Double>) -> Double { Double.random(in: range, using: &self) }
    mutating func chance(_ share: Double) -> Bool { double(0...1) < share }
    mutating func pick<Element>(_ choices: [Element]) -> Element { choices[int(0...choices.count - 1)] }

    /// Anywhere, with more than its share at 180°, at the poles, in one town and on one spot.
    mutating func coordinate() -> Coordinate {
        let (latitude, longitude): (Double, Double) =
            switch int(0...9) {
            case 0: (double(-60...60), pick([180, -180, 179.9999999, -179.9999999]))
            case 1: (double(-5...5), Coordinate.wrap(longitude: double(175...185)))
            case 2: (pick([90, -90, 85.06, 88, -87]), double(-180...180))
            case 3: (48.8584, 2.2945)
            case 4, 5: (double(48.85...48.87), double(2.28...2.31))
            case 6: (Double(int(-3...3)), Double(int(-3...3)))
            default: (double(-80...80), double(-180...180))
            }
        return Coordinate(latitude: (latitude * 1e7).rounded() / 1e7, longitude: (longitude * 1e7).rounded() / 1e7)
    }

    /// A screen's view, or an awkward box whose edges lie exactly on records, or nil for everywhere.
    mutating func viewport(around known: [Coordinate]) -> Viewport? {
        let (one, other) = known.isEmpty ? (coordinate(), coordinate()) : (pick(known), pick(known))
        let zoom = chance(0.3) ? double(0...20) : Double(int(0...18))
        switch int(0...9) {
        case 0: return nil
        case 1: return Viewport(bounds: .world, zoom: zoom)
        case 2:
            return Viewport(
                bounds: Bounds(west: one.longitude, south: one.latitude, east: one.longitude, north: one.latitude),
                zoom: zoom)
        case 3, 4:
            let (south, north) = (min(one.latitude, other.latitude), max(one.latitude, other.latitude))
            return Viewport(
                bounds: Bounds(west: one.longitude, south: south, east: other.longitude, north: north), zoom: zoom)
        case 5:
            return Viewport(
                bounds: Bounds(
                    west: double(-400...400), south: pick([86, -90, 0]), east: double(-400...400), north: 90),
                zoom: zoom)
        default: return Viewport(center: one, zoom: chance(0.5) ? zoom / 3 : zoom, width: 1280, height: 800)
        }
    }
}
