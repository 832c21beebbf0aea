import AmbitStore
import Foundation

/// Guesses which field plays each role but the time, from its name and from its values.
///
/// A name that says the right thing counts for much, but never for a field that is nearly empty or of the wrong shape.
struct RoleInference {
    /// The number of the field that plays each.
    private(set) var fields: [FieldRole: Int] = [:]

    /// `types` has the type of each field that could play a role, by its number.
    init(for group: RecordStatistics, types: [Int: FieldType]) {
        var values: [Int: [(text: String, at: Coordinate?)]] = [:]
        for entry in group.sample.entries {
            for (field, text) in entry.cells where types[field] != nil {
                values[field, default: []].append((text, entry.coordinate))
            }
        }
        // An id says nothing to people, whatever it looks like.
        let profiles = types.filter { group.fields[$0.key].words.words.last != "id" }.sorted { $0.key < $1.key }.map {
            number, type in
            FieldProfile(
                group.fields[number], number: number, type: type, values: values[number] ?? [], of: group.count)
        }
        // A field gets only one role, so the roles that are easiest to recognise are assigned first.
        let judges: [(FieldRole, (FieldProfile) -> Double)] = [
            (.picture, Self.picture), (.name, Self.name), (.description, Self.description), (.area, Self.area),
            (.category, Self.category), (.subtitle, Self.subtitle), (.measure, Self.measure),
        ]
        for (role, judge) in judges {
            let scores = profiles.filter { !fields.values.contains($0.number) }.map {
                (number: $0.number, score: judge($0))
            }
            fields[role] = scores.filter { $0.score > 0 }.max { $0.score < $1.score }?.number
        }
    }

    private static func picture(_ field: FieldProfile) -> Double {
        let isNamed = field.mentions(["picture", "photo", "image", "img", "thumbnail", "pic", "foto", "media"])
        // A description with a picture in it is still a description.
        guard !field.mentions(["description"]), field.pictures >= 0.5 || isNamed && field.links >= 0.5 else { return 0 }
        return field.fill * (isNamed ? 2 : 1)
    }

    private static func name(_ field: FieldProfile) -> Double {
        let joined = field.statistics.words.joined
        if joined == "name" { return 10 * field.fill }
        guard field.type == .text, field.links < 0.5, field.meanLength < 120 else { return 0 }
        let variety = min(1, Double(field.distinct) / Double(max(1, min(field.count, 60))))
        let isNamed = field.names.contains { name in
            // Shapefiles cut names to ten letters, as in Common_Nam.
            name.words.contains { ["name", "nam", "nm", "nom", "nombre", "naam"].contains($0) }
                || name.joined.hasSuffix("name")
        }
        var weight = isNamed ? 3.0 : joined == "place" ? 2.5 : field.statistics.hint.isTitle ? 2 : 0
        if ["title", "label", "titre", "titel"].contains(joined) { weight = 6 }
        if field.mentions(["common", "commonname", "vernacular", "display", "business"]) { weight += 3 }
        if field.mentions(scientificWords) { weight = 2.5 }
        if field.mentions(areaWords.union(["street", "file", "user", "owner", "device", "family", "country"])) {
            weight /= 3
        }
        if weight == 0 {
            // With no help from its name, it must be words that nearly every record has, and that seldom repeat.
            let isLikely = field.wordy > 0.8 && field.fill > 0.9 && field.distinct * 2 > field.count && field.count > 2
            return isLikely && field.meanLength < 60 && !field.mentions(noteWords.union(categoryWords))
                && field.statistics.idRank == nil ? 0.5 : 0
        }
        return weight * field.fill * (0.25 + 0.75 * variety) * (0.5 + 0.5 * field.wordy)
    }

    private static func subtitle(_ field: FieldProfile) -> Double {
        guard field.type == .text, field.links < 0.5, field.meanLength < 150, field.fill >= 0.3 else { return 0 }
        let weight =
            field.mentions(scientificWords.union(["subtitle"])) ? 3.0 : field.mentions(["species", "address"]) ? 2 : 0
        return weight * field.fill
    }

    private static func description(_ field: FieldProfile) -> Double {
        if field.statistics.words.joined == "description" { return 10 }
        guard field.type == .text, field.links < 0.5 else { return 0 }
        if field.mentions(noteWords) { return 1 + field.fill }
        return field.meanLength > 80 && field.wordy > 0.8 ? field.fill : 0
    }

    private static func area(_ field: FieldProfile) -> Double {
        guard field.type == .text, field.fill >= 0.5, field.links == 0, field.meanLength < 60,
            (2...300).contains(field.distinct), field.distinct * 2 <= field.count
        else { return 0 }
        let (isNamed, separation) = (field.mentions(areaWords), field.separation ?? 0)
        guard
            isNamed
                || separation > 0.55 && field.wordy > 0.8 && field.distinct > 2 && field.meanLength > 3
                    && !field.mentions(categoryWords)
        else {
            return 0
        }
        // A menu of a dozen areas is more use than one of two hundred beds.
        return ((isNamed ? 1 : 0) + separation) * field.fill * (field.distinct > 60 ? 0.6 : 1)
            * (0.5 + 0.5 * field.wordy)
    }

    private static func category(_ field: FieldProfile) -> Double {
        let isNamed = field.mentions(categoryWords)
        guard field.type == .text || field.type == .boolean, field.fill >= 0.5, field.links == 0, field.meanLength < 50,
            (2...(isNamed ? 200 : 30)).contains(field.distinct), field.distinct * (isNamed ? 1 : 3) <= field.count,
            isNamed || field.dominance < 0.95
        else { return 0 }
        // Few enough values to tell apart by colour, and more than a yes and a no.
        let size = field.distinct == 2 ? 0.5 : field.distinct <= 15 ? 1 : 0.6
        let weight = field.names.contains { categoryWords.contains($0.joined) } ? 4.0 : isNamed ? 3 : 1
        return weight * size * field.fill * (0.5 + 0.5 * field.wordy)
    }

    private static func measure(_ field: FieldProfile) -> Double {
        let labels: Set = [
            "id", "fid", "code", "zip", "postcode", "postal", "phone", "year", "number", "numb", "numero", "no", "nr",
            "key", "index",
            "x", "y", "z", "lat", "latitude", "lon", "lng", "longitude", "coord", "easting", "northing", "level",
            "time", "date",
        ]
        let quantities: Set = [
            "price", "value", "amount", "cost", "total", "magnitude", "mag", "population", "pop", "height", "diameter",
            "diam",
            "dbh", "score", "rating", "count", "quantity", "weight", "distance", "minutes", "duration", "income",
            "size",
        ]
        guard field.type == .number, field.statistics.idRank == nil, field.matchesPosition < 0.5,
            !field.mentions(labels),
            !field.statistics.words.joined.hasSuffix("id"), !field.statistics.name.hasSuffix("_code"),
            !Self.namesAxis(field)
        else { return 0 }
        let isNamed = field.mentions(quantities)
        return isNamed || field.distinct > 5 ? (isNamed ? 3 : 1) * field.fill : 0
    }

    /// A name such as `GPSLat` or `xcoord`, but not `latency` or `flat`.
    private static func namesAxis(_ field: FieldProfile) -> Bool {
        guard let name = AxisName(field.statistics.name, words: field.statistics.words) else { return false }
        return !name.isEmbedded || field.statistics.words.joined.contains(/latitude|longitude|^gps|(lat|lon|lng)\d$/)
    }

    private static let scientificWords: Set = ["taxon", "scientific", "scientificname", "latin", "botanical", "sci"]
    private static let noteWords: Set = [
        "description", "desc", "descr", "notes", "note", "comment", "comments", "remarks", "summary",
    ]
    private static let areaWords: Set = [
        "area", "location", "region", "zone", "district", "section", "garden", "neighborhood", "neighbourhood",
        "borough",
        "ward", "county", "state", "province", "country", "city", "town", "continent", "site", "park", "bed",
    ]
    private static let categoryWords: Set = [
        "category", "type", "kind", "class", "form", "lifeform", "habit", "group", "folder", "sym", "amenity",
    ]
}

/// Statistics of one field over the sample of records, for inferring its role.
struct FieldProfile {
    let number: Int
    let statistics: FieldStatistics
    let type: FieldType
    /// The field's name and its label.
    let names: [NameWords]
    /// The share of all records that have a value.
    let fill: Double
    let count: Int
    let distinct: Int
    /// The share of the commonest value.
    let dominance: Double
    let meanLength: Double
    /// The shares of the values that are words, links, and links to pictures.
    let (wordy, links, pictures): (Double, Double, Double)
    /// How much of the records' spread lies between this field's groups and not within them, from 0 to 1.
    let separation: Double?
    /// The share of the values that are much the same as their record's latitude or longitude.
    let matchesPosition: Double

    init(
        _ statistics: FieldStatistics, number: Int, type: FieldType, values: [(text: String, at: Coordinate?)],
        of total: Int
    ) {
        (self.statistics, self.number, self.type, count) = (statistics, number, type, values.count)
        names = [statistics.words] + [statistics.hint.label].compactMap { $0.map(NameWords.init) }
        fill = Double(statistics.filled) / Double(max(1, total))
        func share(_ test: (String) -> Bool) -> Double {
            type == .text
                ? Double(values.prefix(300).count { test($0.text) }) / Double(max(1, min(300, values.count))) : 0
        }
        let groups = Dictionary(grouping: values, by: \.text)
        distinct = groups.count
        dominance = Double(groups.values.map(\.count).max() ?? 0) / Double(max(1, values.count))
        meanLength = Double(values.reduce(0) { $0 + $1.text.utf8.count }) / Double(max(1, values.count))
        links = share { $0.utf8.firstRange(of: "://".utf8) != nil }
        pictures = links == 0 ? 0 : share { PictureAddress.find(in: $0, isDeclared: false) != nil }
        wordy = share { text in
            text.utf8.count { $0 >= 128 || ($0 | 0x20) &- 97 < 26 || $0 == 32 } * 3 > text.utf8.count * 2
                && text.first != "{" && text.first != "["
        }
        separation =
            type == .text && distinct <= 400 ? Self.separation(of: groups.values.map { $0.compactMap(\.at) }) : nil
        let echoes = (type == .number ? values : []).count { text, at in
            Double(text).map { abs($0 - (at?.latitude ?? .nan)) < 0.05 || abs($0 - (at?.longitude ?? .nan)) < 0.05 }
                ?? false
        }
        matchesPosition = Double(echoes) / Double(max(1, values.count))
    }

    func mentions(_ words: Set<String>) -> Bool { names.contains { $0.mentions(words) } }

    /// Medians, so that a few stray points do not hide that the groups lie apart.
    private static func separation(of groups: [[Coordinate]]) -> Double? {
        func median(_ values: [Double]) -> Double { values.sorted()[values.count / 2] }
        func distances(_ points: [Coordinate]) -> [Double] {
            let (north, east) = (median(points.map(\.latitude)), median(points.map(\.longitude)))
            return points.map { hypot($0.latitude - north, ($0.longitude - east) * cos(north * .pi / 180)) }
        }
        let crowds = groups.filter { $0.count > 2 }
        guard crowds.count > 1, case let whole = median(distances(Array(crowds.joined()))), whole > 0 else {
            return nil
        }
        return max(0, 1 - median(crowds.flatMap(distances)) / whole)
    }
}

/// Finds the address of a picture in a field's text.
package enum PictureAddress {
    /// With `isDeclared`, the field is known to hold pictures, so any link counts.
    package static func find(in text: String, isDeclared: Bool) -> String? {
        guard text.utf8.firstRange(of: "://".utf8) != nil else { return nil }
        let link = text.firstMatch(of: /(?i)https?:\/\/[^\s"'<>]+/)?.output
        let source = text.firstMatch(
            of: /(?i)<img\b[^>]*?\bsrc\s*=\s*(?:"(https?:[^"]+)|'(https?:[^']+)|(https?:[^\s>]+))/)
        if let address = source?.1 ?? source?.2 ?? source?.3 ?? (text.contains("<") && isDeclared ? link : nil) {
            return String(address.replacing("&amp;", with: "&"))
        }
        guard let link, isDeclared || link.contains(/(?i)\.(jpe?g|png|gif|webp|avif)($|[?#])/) else { return nil }
        return String(link)
    }
}
