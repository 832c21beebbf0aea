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

    /// How strongly the name says that its field is what a record is called.
    var nameRank: Int? {
        ["name", "title", "label", "nom", "nombre"].firstIndex(of: joined)
            ?? (words.last == "name" ? 5 : joined == "place" ? 6 : nil)
    }

    var descriptionRank: Int? { ["description", "desc", "notes", "note"].firstIndex(of: joined) }

    /// How strongly the name says that its field is the source's own id.
    var idRank: Int? {
        ["featureid", "id", "uuid", "guid", "globalid", "objectid", "fid", "gid"].firstIndex(of: joined)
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
            "sat", "hdop", "vdop", "pdop", "vacc", "provider", "heartrate", "cadence",
        ]
        return fixColumn != nil || words.contains(where: kinds.contains)
    }
}

/// The two columns of a table that hold its positions.
struct PositionColumns {
    let latitude: Int
    let longitude: Int

    private static let spellings: [(latitude: Set<String>, longitude: Set<String>)] = [
        (
            [
                "latitude", "lat", "latitud", "latitudine", "breitengrad", "breite", "decimallatitude", "latdd",
                "широта", "緯度", "纬度",
            ],
            [
                "longitude", "lon", "lng", "long", "longitud", "longitudine", "langengrad", "laengengrad", "lange",
                "decimallongitude",
                "londd", "долгота", "経度", "经度",
            ]
        ),
        (["y", "ycoord", "ycoordinate"], ["x", "xcoord", "xcoordinate"]),
    ]

    /// Finds the columns that `options` name, or else the pair whose names say most plainly what they are.
    init?(among names: [String], options: ImportOptions) {
        if let chosen = options.positionFields {
            func find(_ name: String) -> Int? {
                names.firstIndex(of: name) ?? names.firstIndex { $0.lowercased() == name.lowercased() }
            }
            guard let latitude = find(chosen.latitude), let longitude = find(chosen.longitude), latitude != longitude
            else { return nil }
            (self.latitude, self.longitude) = (latitude, longitude)
            return
        }
        let words = names.map { NameWords($0).words }
        for spelling in Self.spellings {
            func candidates(_ axis: Set<String>) -> [(column: Int, rest: [String])] {
                words.enumerated().filter { $1.contains(where: axis.contains) }.map {
                    ($0, $1.filter { !axis.contains($0) })
                }
            }
            // The two names must agree in all else, as pickup_lat and pickup_lon do.
            let longitudes = candidates(spelling.longitude)
            let pairs = candidates(spelling.latitude).compactMap { north in
                longitudes.first { $0.rest == north.rest }.map { (north.rest.count, north.column, $0.column) }
            }
            if let best = pairs.min(by: <) {
                (latitude, longitude) = (best.1, best.2)
                return
            }
        }
        return nil
    }
}
