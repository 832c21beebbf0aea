import AmbitStore

/// What the explorer remembers in the store, for every window. Each is saved alone, so two windows cannot undo each
/// other.
package struct ExplorerSettings: Hashable, Sendable, Encodable {
    package enum Start: String, Hashable, Sendable, Codable {
        case lastView, lastArea, fixedArea
    }

    package enum Units: String, Hashable, Sendable, Codable {
        case metric, imperial
    }

    enum Key: String {
        case start, fixedArea, lastArea, lastView, baseMap, units
    }

    package let start: Start
    /// Areas and views are kept as links, which also name their layer.
    let links: [String: String]
    package let fixedArea: String?
    package let showsBaseMap: Bool
    /// Nil follows the user's locale.
    package let units: Units?
    /// The servers that pictures may be loaded from, as in `https://example.org`.
    package let pictureHosts: [String]

    static let hostPrefix = "pictures from "
    /// What the key of a saved view has before its name.
    static let viewPrefix = "view named "

    package init(_ saved: [String: String]) {
        start = saved[Key.start.rawValue].flatMap(Start.init) ?? .lastView
        links = saved.filter { [.fixedArea, .lastArea, .lastView].contains(Key(rawValue: $0.key)) }
        fixedArea = saved[Key.fixedArea.rawValue].flatMap {
            ExplorerState(link: $0, size: ExplorerState().size, timeZone: "").filters.area
        }
        showsBaseMap = saved[Key.baseMap.rawValue] != "none"
        units = saved[Key.units.rawValue].flatMap(Units.init)
        // These go into a security header, so one that another program has written is checked like any address.
        pictureHosts = saved.keys.filter { $0.hasPrefix(Self.hostPrefix) }.compactMap {
            WebLink.host(of: String($0.dropFirst(Self.hostPrefix.count)))
        }.sorted()
    }

    func link(_ key: Key) -> String? { links[key.rawValue] }
}
