import AmbitStore

/// One of a position's two numbers.
enum Axis: CaseIterable {
    case latitude, longitude

    /// Reads decimal degrees with a point or a comma, or degrees, minutes and seconds, with a sign or a hemisphere.
    func degrees(_ text: ArraySlice<UInt8>) -> Double? {
        if let number = NumberFormat.decimalPoint.shortNumber(text) { return number }
        let lastMark = text.last { $0 == UInt8(ascii: ",") || $0 == UInt8(ascii: ".") }
        let spelling: NumberFormat = lastMark == UInt8(ascii: ",") ? .decimalComma : .decimalPoint
        // A space separates degrees from minutes here, not thousands.
        if !text.contains(UInt8(ascii: " ")), let number = spelling.lenientNumber(text) { return number }
        guard text.count < 64, text.contains(where: \.isDigit) else { return nil }
        var rest = String(utf8: text)[...]
        var sign = 1.0
        if let first = rest.first, "-−–+".contains(first) { (sign, rest) = (first == "+" ? 1 : -1, rest.dropFirst()) }
        var parts: [Substring] = []
        var (minuteLetter, hasHemisphere) = (Character?.none, false)
        while let next = rest.first {
            let isNumeric = { (character: Character) in character.isNumber || character == "." || character == "," }
            let isLetter = { (character: Character) in character.isASCII && character.isLetter }
            let token = rest.prefix(while: isNumeric(next) ? isNumeric : isLetter)
            rest = rest.dropFirst(max(1, token.count))
            if isNumeric(next) {
                parts.append(token)
            } else if token.isEmpty {
                guard next.isWhitespace || "°º˚*'′’‘`´\"″”“:-−–_".contains(next) else { return nil }
                if parts.isEmpty || parts.count == 1 && rest.isEmpty, "-−–".contains(next) { sign = -1 }
            } else {
                var word = token.lowercased()[...]
                // In 34d21m25s the s is for seconds, but in 34°21'25s and 34d21m25S it is for south.
                let takesS = parts.count == 3 && (minuteLetter?.isUppercase == next.isUppercase || word.count == 2)
                let units = Self.unitWords[min(3, parts.count)] + (takesS ? ["s"] : [])
                if let unit = units.first(where: word.hasPrefix) {
                    word = word.dropFirst(unit.count)
                    if unit == "m" { minuteLetter = next }
                }
                guard !word.isEmpty else { continue }
                guard !hasHemisphere, let isNegative = isNegative(hemisphere: String(word)) else { return nil }
                (sign, hasHemisphere) = (isNegative ? -1 : sign, true)
            }
        }
        let numbers = parts.compactMap { spelling.lenientNumber(Array($0.utf8)[...]) }
        guard (1...3).contains(parts.count), numbers.count == parts.count,
            numbers.dropFirst().allSatisfy({ $0 <= 60 }), numbers.dropLast().allSatisfy({ $0 == $0.rounded() })
        else { return nil }
        if hasHemisphere, parts.count == 1, isNMEA(Array(parts[0].utf8)[...]) {
            return sign * Self.degrees(fromNMEA: numbers[0])
        }
        return sign * zip(numbers, [1.0, 60, 3600]).reduce(0) { $0 + $1.0 / $1.1 }
    }

    /// The words that may follow each number of an angle, the longest first.
    private static let unitWords = [
        [], ["degrees", "deg", "d", "o"], ["minutes", "min", "m"], ["seconds", "sec"],
    ]

    /// Whether a lowercase letter or word names this axis's negative hemisphere. Nil if it names neither.
    func isNegative(hemisphere word: String) -> Bool? {
        switch (self, word) {
        case (.latitude, "n"), (.latitude, "north"), (.latitude, "nord"), (.latitude, "norte"): false
        case (.latitude, "s"), (.latitude, "south"), (.latitude, "sud"), (.latitude, "süd"): true
        case (.latitude, "sur"), (.latitude, "sul"): true
        case (.longitude, "e"), (.longitude, "east"), (.longitude, "est"), (.longitude, "este"): false
        case (.longitude, "ost"), (.longitude, "leste"): false
        case (.longitude, "w"), (.longitude, "west"), (.longitude, "ouest"), (.longitude, "oeste"): true
        case (.longitude, "ovest"): true
        default: nil
        }
    }

    /// Whether degrees and minutes run together, as a GPS receiver writes 48° 7.038′ as 4807.038.
    func isNMEA(_ text: ArraySlice<UInt8>) -> Bool {
        let whole = text.prefix(while: \.isDigit)
        return (4...(self == .latitude ? 4 : 5)).contains(whole.count) && whole.count < text.count
            && whole[whole.endIndex - 2] < UInt8(ascii: "6")
    }

    static func degrees(fromNMEA number: Double) -> Double {
        (number / 100).rounded(.towardZero) + number.truncatingRemainder(dividingBy: 100) / 60
    }
}

/// A column name parsed as the name of a latitude or longitude, as in `pickup_lat`, `GPSLon`, `y_lat` or `Lat (min)`.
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
