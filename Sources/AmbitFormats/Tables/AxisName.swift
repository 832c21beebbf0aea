/// What a column's name says about latitude or longitude, as in `pickup_lat`, `GPSLon`, `y_lat` or `Lat (min)`.
struct AxisName {
    enum Part { case degrees, minutes, seconds }

    let axis: Axis
    /// Whether it is an x or a y, which may be in any system or no position at all.
    let isGrid: Bool
    /// Whether the axis was found within a longer word, where it may be by chance.
    let isEmbedded: Bool
    /// The other words, which tell one position of a row from another.
    let qualifier: [String]
    let part: Part?

    private static let degrees: [Axis: Set<String>] = [
        .latitude: [
            "latitude", "lat", "lati", "latitud", "latitudine", "breitengrad", "breite", "breedtegraad", "enlem",
            "широта", "緯度", "纬度",
        ],
        .longitude: [
            "longitude", "lon", "lng", "long", "longi", "longitud", "longitudine", "langengrad", "laengengrad", "lange",
            "lengtegraad", "boylam", "долгота", "経度", "经度",
        ],
    ]
    private static let grid: [Axis: Set<String>] = [
        .latitude: ["y", "ycoord", "ycoordinate", "northing", "northings"],
        .longitude: ["x", "xcoord", "xcoordinate", "easting", "eastings"],
    ]
    private static let stems: [(text: String, axis: Axis)] = [
        ("latitude", .latitude), ("longitude", .longitude), ("lat", .latitude), ("long", .longitude),
        ("lon", .longitude), ("lng", .longitude),
    ]
    /// Words that differ between the two names of one position, or say only how it is written.
    private static let idleWords: Set = [
        "x", "y", "n", "s", "e", "w", "north", "south", "east", "west", "dd", "decimal",
    ]

    init?(_ name: String, words: NameWords) {
        var rest = words.words
        func take(_ vocabulary: [Axis: Set<String>]) -> Axis? {
            for axis in Axis.allCases {
                guard let index = rest.firstIndex(where: { vocabulary[axis]?.contains($0) == true }) else { continue }
                rest.remove(at: index)
                return axis
            }
            return nil
        }
        func takeStem() -> Axis? {
            for (stem, axis) in Self.stems {
                let index = rest.firstIndex {
                    stem.count > 4 ? $0.contains(stem) : $0.hasPrefix(stem) || $0.hasSuffix(stem)
                }
                guard let index else { continue }
                rest[index] = rest[index].replacing(stem, with: "", maxReplacements: 1)
                return axis
            }
            return nil
        }
        if let found = take(Self.degrees) {
            (axis, isGrid, isEmbedded) = (found, false, false)
        } else if let found = take(Self.grid) {
            (axis, isGrid, isEmbedded) = (found, true, false)
        } else if let found = takeStem() {
            (axis, isGrid, isEmbedded) = (found, false, true)
        } else {
            return nil
        }
        let unit = name.drop { $0 != "(" && $0 != "[" }.dropFirst().prefix { $0 != ")" && $0 != "]" }.lowercased()
        part = (rest + [unit]).lazy.compactMap(Self.part).first
        qualifier = rest.filter { !Self.idleWords.contains($0) && Self.part(named: $0) != .degrees }
    }

    static func part(named word: String) -> Part? {
        switch word {
        case "deg", "degree", "degrees", "d", "grad", "grados", "°": .degrees
        case "min", "mins", "minute", "minutes", "minuten", "minutos", "m", "'": .minutes
        case "sec", "secs", "second", "seconds", "sek", "sekunden", "segundos", "seg", "s", "\"": .seconds
        default: nil
        }
    }

    /// The qualifier that the columns of one angle's degrees, minutes and seconds share.
    var stem: [String] { qualifier.filter { Self.part(named: $0) == nil } }
}
