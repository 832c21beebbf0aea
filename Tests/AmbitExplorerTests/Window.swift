import Ambit
import AmbitExplorer
import Foundation

@testable import TestSupport

/// One window of the explorer. Like a browser's tab, it holds its state as JSON between actions.
struct Window {
    static let size = ExplorerState.Size(width: 900, height: 700)

    private let explorer: Explorer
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
