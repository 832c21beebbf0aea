import AmbitStore
import Foundation

extension SourceRecord.Position {
    init(latitude: ArraySlice<UInt8>, longitude: ArraySlice<UInt8>) {
        if let north = Axis.latitude.degrees(latitude), let east = Axis.longitude.degrees(longitude) {
            self = .given(Coordinate(latitude: north, longitude: east))
        } else if latitude.isEmpty, longitude.isEmpty {
            self = .missing
        } else {
            self = .unreadable("\(String(utf8: latitude)), \(String(utf8: longitude))")
        }
    }

    init(latitude: Double?, longitude: Double?) {
        guard let latitude, let longitude, latitude.isFinite, longitude.isFinite else {
            self = .missing
            return
        }
        self = .given(Coordinate(latitude: latitude, longitude: longitude))
    }

    /// Reads both numbers from one text, such as `40.5, -77.25`, `geo:40.5,-77.25` or `40°30'N 77°15'W`.
    init(pair written: ArraySlice<UInt8>, longitudeFirst: Bool = false) {
        let whole = String(utf8: written.trimmed)
        // An address may come before a pair in brackets.
        var text =
            whole.lastIndex { "([".contains($0) }.map { whole[$0...].dropFirst().prefix { !")]".contains($0) } }
            ?? whole[...]
        if text.lowercased().hasPrefix("geo:") { text = text.dropFirst(4).prefix { $0 != ";" && $0 != "?" } }
        self = whole.isEmpty ? .missing : .unreadable(whole)
        guard text.utf8.count < 100 else { return }
        for (first, second) in Self.halves(of: text) {
            let parts = [first, second].map { Array($0.trimmingCharacters(in: [" ", ",", ";", "/"]).utf8)[...] }
            // Hemisphere letters allow only one order, whichever was expected.
            for (north, east) in longitudeFirst ? [(1, 0), (0, 1)] : [(0, 1), (1, 0)] {
                guard let latitude = Axis.latitude.degrees(parts[north]),
                    let longitude = Axis.longitude.degrees(parts[east])
                else { continue }
                self = .given(Coordinate(latitude: latitude, longitude: longitude))
                return
            }
        }
    }

    /// The ways in which a text could be two angles, the likeliest first.
    private static func halves(of text: Substring) -> [(Substring, Substring)] {
        var ways: [(Substring, Substring)] = []
        if case let letters = text.indices.filter({ "NSEWnsew".contains(text[$0]) }), letters.count == 2 {
            let cut = letters[0] == text.startIndex ? letters[1] : text.index(after: letters[0])
            ways.append((text[..<cut], text[cut...]))
        }
        for separator in [";", "/", ", ", " ", ","] {
            let parts = text.split(separator: separator)
            // A third number is a height.
            if parts.count == 2 || parts.count == 3 && parts[0].contains(".") { ways.append((parts[0], parts[1])) }
        }
        // Between whole numbers, a colon parts degrees from minutes.
        if case let parts = text.split(whereSeparator: ":|".contains), (2...3).contains(parts.count),
            parts[0].contains(".")
        {
            ways.append((parts[0], parts[1]))
        }
        return ways
    }

    /// The position in a Google Maps link to a dropped pin.
    init(mapLink link: String) {
        let rest = ["/maps/search/", "?q=", "&q=", "query="].lazy.compactMap { link.firstRange(of: $0) }.first
            .map { link[$0.upperBound...].prefix { !"&/?".contains($0) } }
        let numbers = (rest?.removingPercentEncoding ?? "").split(separator: ",").map { Double($0.drop { $0 == " " }) }
        self = numbers.count == 2 ? .init(latitude: numbers[0], longitude: numbers[1]) : .missing
    }

    /// What programs write for a position that they do not have.
    static let zeroText = "0, 0"

    /// The position, if it is a possible one.
    var coordinate: Coordinate? { if case .given(let coordinate) = self { coordinate.wrapped } else { nil } }

    /// An impossible position as it was written, latitude first.
    var badText: String? {
        switch self {
        case .missing: nil
        case .given(let given): given.wrapped == nil ? "\(given.latitude.asText), \(given.longitude.asText)" : nil
        case .unreadable(let text): text
        }
    }

    /// Why the position cannot be used.
    var fault: String {
        switch self {
        case .missing: return "it has no position"
        case .unreadable(Self.zeroText): return "0, 0 is far from every other row, and is taken to mean no position"
        case .unreadable(let text): return "\(text.quoted) is not a latitude and a longitude"
        case .given(let given):
            let fault =
                abs(given.latitude) > 90
                ? "latitude \(given.latitude.asText) is outside -90...90"
                : "longitude \(given.longitude.asText) is outside -360...360"
            if abs(given.longitude) <= 90, abs(given.latitude) <= 180 {
                return fault + " (are the axes swapped? --swap-axes says so)"
            }
            let looksProjected = [given.latitude, given.longitude].allSatisfy { (400..<1e8).contains(abs($0)) }
            return fault + (looksProjected ? " (are these metres or feet? --crs names their system)" : "")
        }
    }
}

extension Geometry {
    /// The reason why the geometry, as it was written, cannot be used. Nil if it can.
    var fault: String? {
        guard let vertex = paths.joined().first(where: { $0.wrapped == nil }) else {
            return paths.isEmpty ? "it has no vertices" : nil
        }
        return vertex.latitude.isNaN || vertex.longitude.isNaN
            ? "a vertex lacks a number" : SourceRecord.Position.given(vertex).fault
    }
}
