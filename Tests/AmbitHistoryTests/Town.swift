import Ambit
import Foundation

@testable import TestSupport

/// A few places, and days that go between them.
enum Town {
    static let home = at(48.8566, 2.3522)
    static let (office, shop, park) = (
        home.moved(east: 6000, north: 0), home.moved(east: 0, north: 900), home.moved(east: -3000, north: 0)
    )

    /// Each day drives to the office and back, and then walks to the shop and back.
    static func days(_ count: Int, from time: String = "2024-03-04T06:00:00Z", seed: Int = 1) -> Journey {
        var journey = Journey(from: home, at: time, seed: seed)
        for _ in 0..<count {
            let start = journey.now
            for (minutes, place, seconds) in [
                (60.0, office, 480.0), (480, home, 480), (60, shop, 660), (20, home, 660),
            ] {
                journey.stay(minutes: minutes)
                journey.go(to: place, seconds: seconds)
            }
            journey.stay(minutes: (start + 86_400 - journey.now) / 60)
        }
        return journey
    }

    static func fixes(days count: Int, from time: String = "2024-03-04T06:00:00Z", seconds: Double = 120) -> [Fix] {
        var journey = days(count, from: time)
        return journey.fixes(of: .init(seconds: seconds))
    }
}

extension Store {
    func place(at spot: Coordinate, of person: String? = nil) async throws -> VisitedPlace? {
        try await places(HistoryQuery(person: person)).first { $0.coordinate.distance(to: spot) < 30 }
    }

    /// All that it says of a history.
    func account() async throws -> [AnyHashable] {
        let view = Viewport(center: Town.home, zoom: 12, width: 800, height: 600)
        return try await [
            people(), timeline(), review(), heatMap(of: .passages, in: view), routes(in: view),
            visits(HistoryQuery(in: .circle(center: Town.shop, radius: 500))),
        ]
    }
}
