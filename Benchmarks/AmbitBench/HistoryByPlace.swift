import Ambit
import Foundation

struct HistoryTimes: Encodable {
    struct Answer: Encodable {
        let milliseconds: Double
    }

    /// All places, from the opening of the store.
    let first: Double
    let places: Int
    /// By the question, as it is asked of a store that stays the same, and straight after a new fix.
    var unchanged: [String: [Answer]] = [:]
    var afterAppending: [String: [Answer]] = [:]
}

/// Each view must be centred on a fix.
func timeHistoryByPlace(of workload: Workload, storeAt url: URL) async throws -> HistoryTimes {
    let start = ContinuousClock.now
    let store = try workload.open(url)
    let places = try await store.places()
    var times = HistoryTimes(first: start.millisecondsAgo, places: places.count)
    let views = try workload.passes.flatMap(\.views).compactMap { try $0.query().viewport }
    guard let last = try await store.latestFixes().first, var place = last.coordinate, var time = last.time,
        let firstDay = places.map(\.first.day).min(), let lastDay = places.map(\.last.day).max()
    else { throw Failure(message: "The store has no history.") }
    let years = sequence(first: firstDay) { $0.advanced(by: 730) <= lastDay ? $0.advanced(by: 365) : nil }.map { $0 }

    // Each gives whether its answer can be right.
    let questions: [(String, (Int) async throws -> Bool)] = [
        ("places", { _ in try await store.places().count >= places.count }),
        (
            "visits",
            { try await !store.visits(HistoryQuery(in: .circle(center: views[$0 | 15].center, radius: 100))).isEmpty }
        ),
        (
            "review",
            {
                let first = years[$0 % years.count]
                return try await store.review(HistoryQuery(from: first, to: first.advanced(by: 365))).days.count > 290
            }
        ),
        ("time", { try await store.heatMap(of: .time, in: views[$0]).values.contains { $0 > 0 } }),
        ("passages", { try await store.heatMap(of: .passages, in: views[$0]).values.contains { $0 > 0 } }),
        ("routes", { try await !store.routes(in: views[$0]).isEmpty }),
    ]
    for appends in [false, true] {
        for (name, ask) in questions {
            var answers: [HistoryTimes.Answer] = []
            for view in views.indices {
                if appends {
                    (place.longitude, time) = (place.longitude + 0.0005, time + 5)
                    try await store.append([Fix(place, time: time)], to: last.layer)
                }
                let start = ContinuousClock.now
                guard try await ask(view) else { throw Failure(message: "The answer to \(name) \(view) is empty.") }
                answers.append(.init(milliseconds: start.millisecondsAgo))
            }
            if appends { times.afterAppending[name] = answers } else { times.unchanged[name] = answers }
        }
    }
    return times
}
