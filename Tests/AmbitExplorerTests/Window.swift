import Ambit
import AmbitExplorer
import Foundation

@testable import TestSupport

/// One window of the explorer. Like a browser's tab, it holds its state as JSON between actions.
struct Window {
    static let size = ExplorerState.Size(width: 900, height: 700)

    let explorer: Explorer
    private(set) var screen: ExplorerScreen

    init(on store: Store, link: String = "", timeZone: String = "UTC") throws {
        explorer = Explorer(store: store)
        screen = try explorer.step(ExplorerState(), .opened(link: link, size: Self.size, timeZone: timeZone))
    }

    mutating func send(_ actions: ExplorerAction...) throws {
        for action in actions {
            screen = try explorer.step(
                JSONDecoder().decode(ExplorerState.self, from: JSONEncoder().encode(screen.state)), action)
        }
    }

    var state: ExplorerState { screen.state }
    var count: Int { screen.panel.counts[0].inView }
    var titles: [String] { screen.list.rows.map(\.title.text) }
    var chips: [String] { screen.panel.filters.map { "\($0.label): \($0.text.text)" } }
    var zoom: Double { state.camera?.zoom ?? .nan }
}

extension ShownValue {
    var text: String {
        switch self {
        case .text(let pieces): pieces.map(\.text).joined()
        case .number(let value): value.asText
        case .truth(let value): String(value)
        case .time(let seconds, _, let offset): Timestamp(seconds: seconds, utcOffset: offset).iso
        }
    }
}

extension Phrase {
    var text: String { map(\.text).joined(separator: " ") }
}

extension Imported {
    /// The one number that a query gives, from a connection that knows nothing of Ambit.
    func number(_ sql: String) throws -> Int { try scratch.sql(sql).first.flatMap { Int($0) } ?? -1 }

    /// Made-up homes around one town. A tenth have no year.
    static func homes(_ count: Int) async throws -> Imported {
        var dice = Dice(seed: 19)
        let rows = (0..<count).map { number in
            let (kind, year) = (
                dice.pick(["flat", "flat", "flat", "house", "barn"]), dice.chance(0.1) ? "" : "\(dice.int(1900...2020))"
            )
            let sold = Timestamp(seconds: Double(dice.int(1_500_000_000...1_700_000_000))).iso
            let cells = ["Home \(number)", kind, "Agent \(dice.int(1...1500))", "\(dice.int(50...900))", year, sold]
            return (cells + ["\(dice.double(50...50.2))", "\(dice.double(4...4.3))"]).joined(separator: ",")
        }
        let homes = try await Imported((["name,kind,agent,price,year,sold,lat,lon"] + rows).joined(separator: "\n"))
        try homes.store.setRolesNow(
            [(.category, "kind"), (.measure, "price"), (.area, nil), (.time, "sold")], in: "data")
        return homes
    }
}
