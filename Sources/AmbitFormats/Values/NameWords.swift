import Foundation

/// A field's name as lowercase words, so that `GPS_Latitude`, `gpsLatitude` and `GPS latitude (deg)` all compare.
struct NameWords {
    let words: [String]
    /// The words run together.
    let joined: String

    init(_ name: String) {
        var words = [""]
        var previous: Character = " "
        for character in name.folding(options: [.diacriticInsensitive, .widthInsensitive], locale: nil) {
            // What is in brackets after a name is its unit.
            if "([".contains(character), words != [""] { break }
            if !character.isLetter && !character.isNumber || character.isUppercase && previous.isLowercase {
                words.append("")
            }
            if character.isLetter || character.isNumber { words[words.count - 1] += character.lowercased() }
            previous = character
        }
        self.words = words.filter { !$0.isEmpty }
        joined = words.joined()
    }

    private static let timeNames = [
        "time", "timestamp", "datetime", "timeutc", "utctime", "datetimeutc", "gpstime", "localtime", "fixtime",
        "recordedat", "timestampms",
        "unixtime", "epoch", "tst", "ts", "when", "date", "datum", "fecha", "zeit", "createdat", "created",
    ]

    /// Whether the name says "time" and nothing more.
    var isPlainlyTime: Bool { Self.timeNames.contains(joined) }

    /// How strongly the name says that its field is the record's time: 0 is the strongest, and nil not at all.
    var timeRank: Int? {
        let mentionsTime = words.contains(where: ["time", "timestamp", "date", "datetime"].contains)
        return Self.timeNames.firstIndex(of: joined) ?? (mentionsTime ? Self.timeNames.count : nil)
    }

    static let clockWords: Set = [
        "time", "clock", "hour", "zeit", "uhrzeit", "heure", "hora", "ora", "tid", "tijd", "klo",
    ]

    /// Whether it says "time of day", and not "date".
    var namesClock: Bool { mentions(Self.clockWords) && !words.contains("date") }

    /// How strongly the name says that its field is the source's own id.
    var idRank: Int? {
        // ArcGIS numbers the id of a layer that has been copied: OBJECTID_1, then OBJECTID_12.
        let isCopy = joined.hasPrefix("objectid") && joined.dropFirst(8).allSatisfy(\.isNumber)
        return ["featureid", "id", "uuid", "guid", "globalid", "objectid", "fid", "gid"].firstIndex(of: joined)
            ?? (isCopy ? 100 - joined.count : nil)
    }

    /// Whether one of the name's words is among these.
    func mentions(_ candidates: Set<String>) -> Bool {
        candidates.contains(joined) || words.contains(where: candidates.contains)
    }

    /// The built-in column of a track that the field fills.
    var fixColumn: String? {
        switch joined {
        case "accuracy", "acc", "horizontalaccuracy", "accuracyhorizontal", "hacc", "accuracym": "accuracy"
        case "altitude", "alt", "ele", "elevation", "altitudem", "elevationm": "altitude"
        case "speed", "speedms", "speedmps": "speed"
        case "device", "deviceid", "devicename", "devicetag": "device"
        default: nil
        }
    }

    /// Whether it is the kind of field that a GPS receiver records.
    var describesFix: Bool {
        let kinds: Set = [
            "accuracy", "altitude", "speed", "velocity", "vel", "course", "heading", "bearing", "battery", "batt",
            "satellites",
            "sat", "hdop", "vdop", "pdop", "vacc", "provider", "heartrate", "cadence", "sats", "sog", "cog", "hr",
        ]
        return fixColumn != nil || joined == "ambitflag"
            || words.contains(where: kinds.contains) && !words.contains("wind")
    }
}

extension [String] {
    /// Finds a name as it is, or else in any letter case.
    func position(of name: String) -> Int? {
        firstIndex(of: name) ?? firstIndex { $0.lowercased() == name.lowercased() }
    }
}
