import AmbitStore

/// Guesses which field plays each role but the time, from its name and from its values.
///
/// A name that says the right thing counts for much, but never for a field that is nearly empty or of the wrong shape.
struct RoleGuess {
    /// The number of the field that plays each.
    private(set) var fields: [FieldRole: Int] = [:]

    /// `types` has the type of each field that could play a role, by its number.
    init(for group: GroupSurvey, types: [Int: FieldType]) {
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
        // A field plays one role, so the plainest are given out first.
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
        let joined = field.survey.words.joined
        if joined == "name" { return 10 * field.fill }
        guard field.type == .text, field.links < 0.5, field.meanLength < 120 else { return 0 }
        let variety = min(1, Double(field.distinct) / Double(max(1, min(field.count, 60))))
        let isNamed = field.names.contains { name in
            // Shapefiles cut names to ten letters, as in Common_Nam.
            name.words.contains { ["name", "nam", "nm", "nom", "nombre", "naam"].contains($0) }
                || name.joined.hasSuffix("name")
        }
        var weight = isNamed ? 3.0 : joined == "place" ? 2.5 : field.survey.hint.isTitle ? 2 : 0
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
                && field.survey.idRank == nil ? 0.5 : 0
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
        if field.survey.words.joined == "description" { return 10 }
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
        guard field.type == .number, field.survey.idRank == nil, field.echoesPosition < 0.5, !field.mentions(labels),
            !field.survey.words.joined.hasSuffix("id"), !field.survey.name.hasSuffix("_code"), !Self.namesAxis(field)
        else { return 0 }
        let isNamed = field.mentions(quantities)
        return isNamed || field.distinct > 5 ? (isNamed ? 3 : 1) * field.fill : 0
    }

    /// A name such as `GPSLat` or `xcoord`, but not `latency` or `flat`.
    private static func namesAxis(_ field: FieldProfile) -> Bool {
        guard let name = AxisName(field.survey.name, words: field.survey.words) else { return false }
        return !name.isEmbedded || field.survey.words.joined.contains(/latitude|longitude|^gps|(lat|lon|lng)\d$/)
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
