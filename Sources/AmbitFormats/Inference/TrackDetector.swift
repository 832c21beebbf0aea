import AmbitStore
import Foundation

/// Decides from a sample of timed points whether they are a track, and which field identifies the mover (the vehicle,
/// animal or device).
struct TrackDetector {
    private struct Fix {
        let entry: RecordSample.Entry
        let place: Coordinate
        let seconds: Double
    }

    /// The field that tells the movers apart.
    private(set) var moverField: Int?
    let choice: ColumnChoice
    /// In order of time.
    private let fixes: [Fix]

    private static let moverWords: Set = [
        "device", "vehicle", "animal", "individual", "mmsi", "imo", "icao", "icao24", "callsign", "imei", "tracker",
        "bus", "truck", "van", "car", "taxi", "bike", "ship", "vessel", "boat", "aircraft", "drone", "bird", "collar",
        "tag", "user", "person", "participant", "athlete", "driver", "rider", "runner", "courier", "asset", "plate",
        "buoy", "mover", "fahrzeug", "vehicule", "vehiculo",
    ]
    /// What a logger notes beside its fixes, and which may change from one to the next.
    private static let stateWords: Set = [
        "activity", "mode", "status", "state", "event", "motion", "source", "network", "fix", "ignition", "charging",
        "trackpoint", "direction",
    ]

    /// `free` lists the fields that are not part of the position or the time.
    init(of statistics: RecordStatistics, free: [Int], time: TimeColumns, options: ImportOptions) {
        let fixes = statistics.sample.entries.compactMap { entry -> Fix? in
            guard let place = entry.coordinate,
                let seconds = time.timestamp(cell: { Array(entry.text(ofField: $0).utf8)[...] })?.seconds
            else { return nil }
            return Fix(entry: entry, place: place, seconds: seconds)
        }.sorted { $0.seconds < $1.seconds }
        self.fixes = fixes
        let names = statistics.fields.map(\.name)
        let named = options.moverField.flatMap(names.position)
        let ungrouped = Self.meanStep(of: [fixes])
        let candidates = free.prefix(200).compactMap { number -> CandidateRanking<Int>.Candidate? in
            let score = Self.score(statistics.fields[number].words, paths: { Self.paths(fixes, by: number) }, ungrouped)
            return score >= 2 ? .init(value: number, columns: [names[number]], score: score) : nil
        }
        let extra = named.map { [CandidateRanking<Int>.Candidate(value: $0, columns: [names[$0]], score: 0)] } ?? []
        let chosen = named.map { [names[$0]] } ?? (options.moverField == "" ? [] : nil)
        let ranking = CandidateRanking(.mover, candidates + extra, chosen: chosen) { one, other in
            // Two fields do not conflict if one only subdivides the other's groups, since neither then joins two
            // movers.
            let pairs = Set(fixes.map { [$0.entry.text(ofField: one), $0.entry.text(ofField: other)] })
            return pairs.count > max(Set(pairs.map { $0[0] }).count, Set(pairs.map { $0[1] }).count)
        }
        (moverField, choice) = (ranking.best, ranking.choice)
    }

    /// Whether the records are a logger's, though they are out of order or have other fields than a fix's.
    func isTrack(_ statistics: RecordStatistics, free: [Int], parsers: [FieldParser?]) -> Bool {
        let paths = moverField.map { Self.paths(fixes, by: $0) } ?? [fixes]
        let steps = paths.flatMap { zip($0, $0.dropFirst()) }
        // Nothing that carries a logger is faster than an airliner.
        let possible = steps.count { Self.metres($0, $1) <= 350 * ($1.seconds - $0.seconds) }
        guard steps.count >= 2, possible * 10 >= steps.count * 8 else { return false }
        let others = free.filter { $0 != moverField && parsers[$0] != nil && $0 != statistics.idField }
        let describesPlaces = others.contains { number in
            let field = statistics.fields[number]
            guard parsers[number] == .text, !field.words.describesFix, !field.words.mentions(Self.stateWords),
                field.idRank == nil, !field.holdsClocks
            else { return false }
            return steps.count { $0.entry.text(ofField: number) != $1.entry.text(ofField: number) } * 2 > steps.count
        }
        guard !describesPlaces else { return false }
        // Any place has an altitude, and any sighting a device.
        let sensors = others.map { statistics.fields[$0].words }.count {
            $0.describesFix && $0.fixColumn != "altitude" && $0.fixColumn != "device"
        }
        let isBare = others.allSatisfy { statistics.fields[$0].words.describesFix || statistics.fields[$0].name == "z" }
        let isNamedMover = moverField.map { statistics.fields[$0].words.mentions(Self.moverWords) } == true
        let hasMoved = steps.count { $0.place != $1.place } * 2 > steps.count
        return sensors >= 2 && steps.contains { $0.place != $1.place }
            || isNamedMover && hasMoved && (isBare || sensors > 0)
            || (sensors > 0 || isBare || moverField != nil) && Self.isContinuous(paths)
    }

    /// Scores a field as the mover, by its name and by how much shorter the steps become when the fixes are grouped by
    /// it.
    private static func score(_ name: NameWords, paths: () -> [[Fix]], _ ungrouped: Double) -> Double {
        if name.fixColumn == "device" { return 6 }
        guard !name.describesFix, !name.mentions(stateWords), case let paths = paths(), paths.count > 1 else {
            return 0
        }
        let isNamed =
            (name.mentions(moverWords)
                || name.joined.hasSuffix("id") && moverWords.contains(String(name.joined.dropLast(2))))
            && !name.mentions(["type", "class", "kind", "count", "color", "colour", "model", "age", "sex", "taxon"])
        let count = paths.reduce(0) { $0 + $1.count }
        // In the sample of a large fleet, few movers come twice.
        guard paths.count * 2 <= count || isNamed && count > 1000 && paths.count * 10 < count * 9 else { return 0 }
        let gain = ungrouped > 0 ? max(0, 1 - meanStep(of: paths) / ungrouped) : 0
        let isIdentifier = name.mentions(["id", "identifier", "name", "track", "trip", "unit"])
        return (isNamed ? 2 : isIdentifier ? 0.9 : 0) + 2.75 * gain
    }

    private static func paths(_ fixes: [Fix], by field: Int) -> [[Fix]] {
        Dictionary(grouping: fixes) { $0.entry.text(ofField: field) }.sorted { $0.key < $1.key }.map(\.value)
    }

    private static func meanStep(of paths: [[Fix]]) -> Double {
        let steps = paths.flatMap { zip($0, $0.dropFirst()).map(metres) }
        return steps.reduce(0, +) / Double(max(1, steps.count))
    }

    /// Along a path, points that are next to each other in time are much nearer than points that are far apart in it.
    private static func isContinuous(_ paths: [[Fix]]) -> Bool {
        let long = paths.filter { $0.count >= 4 }
        let near = long.flatMap { zip($0, $0.dropFirst()).map(metres) }.sorted()
        let far = long.flatMap { zip($0, $0.dropFirst($0.count / 2)).map(metres) }.sorted()
        return near.count >= 5 && near[near.count / 2] < 0.6 * far[far.count / 2]
    }

    /// Flat geometry is near enough for comparing steps.
    private static func metres(_ one: Fix, _ other: Fix) -> Double {
        let east = (one.place.longitude - other.place.longitude).remainder(dividingBy: 360)
        return 111_195 * hypot(one.place.latitude - other.place.latitude, east * cos(one.place.latitude * .pi / 180))
    }
}
