import AmbitStore
import AmbitSupport
import Foundation

/// Finds towns, countries and time zones, offline. The data is part of the binary, and is searched where it lies.
package enum Atlas {
    /// The town that a person at `coordinate` would name, and the distance to its centre, or nil beyond 100 km.
    ///
    /// Within a city that is the city, though a suburb's centre may be nearer. Elsewhere it is the nearest town.
    package static func town(near coordinate: Coordinate) -> (name: String, metres: Double, id: Int)? {
        guard let coordinate = coordinate.wrapped else { return nil }
        var search = TownSearch(around: coordinate)
        return search.run().map { (search.towns.name(of: $0.town), $0.metres, $0.town) }
    }

    /// The IANA zone at `coordinate`, or far out at sea the nautical one. An impossible coordinate gives GMT.
    package static func timeZone(at coordinate: Coordinate) -> TimeZone {
        guard let coordinate = coordinate.wrapped else { return .gmt }
        return zones.timeZone(at: coordinate)
    }

    /// The country whose land or coastal water `coordinate` is in.
    static func country(at coordinate: Coordinate) -> Country? {
        coordinate.wrapped.flatMap { countries[zones.leaf(at: $0)] }
    }

    struct Country: Hashable, Sendable {
        /// Its two letters in ISO 3166.
        let code: String
        let name: String
    }

    private static let zones = ZoneTree()
    /// By the nodes of `zones`. An entry is the code and then the name.
    private static let countries = "\(ZoneData.countries)".split(separator: "|", omittingEmptySubsequences: false).map {
        $0.isEmpty ? nil : Country(code: String($0.prefix(2)), name: String($0.dropFirst(2)))
    }
}

/// A string literal read as a table. Unlike an array literal it compiles at once, and needs no work at launch.
///
/// A number is a fixed count of base-90 digits, from "%" up, the greatest first. A text ends with "|".
struct PackedTable: @unchecked Sendable {  // A literal's bytes never change, and last as long as the process.
    private let bytes: UnsafeBufferPointer<UInt8>

    init(_ literal: StaticString) {
        bytes = UnsafeBufferPointer(start: literal.utf8Start, count: literal.utf8CodeUnitCount)
    }

    func count(width: Int) -> Int { bytes.count / width }

    @inline(__always)
    func number(_ index: Int, width: Int) -> Int {
        let start = index * width
        precondition(start >= 0 && start + width <= bytes.count)
        var number = 0
        for place in 0..<width { number = number &* 90 &+ Int(bytes[start &+ place]) &- Int(UInt8(ascii: "%")) }
        return number
    }

    /// The text that comes `skipped` texts after the one that starts at `offset`.
    func text(at offset: Int, skipping skipped: Int = 0) -> String {
        let end = UInt8(ascii: "|")
        var rest = bytes.dropFirst(offset)
        for _ in 0..<skipped { rest = rest.drop { $0 != end }.dropFirst() }
        return String(decoding: UnsafeBufferPointer(rebasing: rest.prefix { $0 != end }), as: UTF8.self)
    }
}

/// A quadtree of time zones, each within one country. Where clocks or countries differ its squares are about 10 km
/// wide, down to 300 m near large towns.
///
/// The root is 360° a side, from 180° W and the South Pole. Nodes are numbered: the open sea, the zones, and then
/// the branches, the root last. A branch is its four children, from south-west to north-east.
struct ZoneTree: Sendable {
    private static let sea = 0

    private let branches = PackedTable(ZoneData.branches)
    /// Where each zone's entry starts.
    private let marks = PackedTable(ZoneData.marks)
    private let entries = PackedTable(ZoneData.zones)
    /// By node, and then the 25 nautical zones. Making a `TimeZone` costs far more than finding its name.
    private let known: Locked<[TimeZone?]>

    init() { known = Locked(Array(repeating: nil, count: marks.count(width: 3) + 25)) }

    func timeZone(at coordinate: Coordinate) -> TimeZone {
        let node = leaf(at: coordinate)
        let hours = Int((coordinate.longitude / 15).rounded())
        let slot = node == Self.sea ? marks.count(width: 3) + 12 + hours : node
        return known.withLock { known in
            if let zone = known[slot] { return zone }
            let zone =
                node == Self.sea
                ? TimeZone(secondsFromGMT: hours * 3600) ?? .gmt
                : Self.timeZone(entry: entries.text(at: marks.number(node, width: 3)))
            known[slot] = zone
            return zone
        }
    }

    /// An entry is a zone's name, another zone that keeps the same time today, and its standard offset in minutes.
    /// The last two are for a system whose zones are older than the atlas, or that has none.
    static func timeZone(entry: String) -> TimeZone {
        let words = entry.split(separator: " ").map(String.init)
        for name in words.dropLast() { if let zone = TimeZone(identifier: name) { return zone } }
        return words.last.flatMap { Int($0) }.flatMap { TimeZone(secondsFromGMT: $0 * 60) } ?? .gmt
    }

    func leaf(at coordinate: Coordinate) -> Int {
        let side = 1 << 30
        let x = min(Int((coordinate.longitude + 180) / 360 * Double(side)), side - 1)
        let y = min(Int((coordinate.latitude + 90) / 360 * Double(side)), side / 2 - 1)
        let zoneCount = marks.count(width: 3)
        var (node, bit) = (zoneCount + branches.count(width: 12) - 1, 29)
        while node >= zoneCount {
            node = branches.number((node - zoneCount) * 4 + (x >> bit & 1) + 2 * (y >> bit & 1), width: 3)
            bit -= 1
        }
        return node
    }
}
