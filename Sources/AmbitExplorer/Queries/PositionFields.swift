import AmbitStore
import Foundation

/// The fields in which a layer's source wrote its positions, beside the columns that hold them.
///
/// None is a measure, and a form offers the position itself in their place.
struct PositionFields: Sendable {
    /// What a field that repeats the position holds.
    enum Copy: CaseIterable {
        case latitude, longitude
        /// Text with two numbers, as in `48.85, 2.35` or `POINT (2.35 48.85)`.
        case latitudeFirst, longitudeFirst

        func numbers(of place: Coordinate) -> [Double] {
            switch self {
            case .latitude: [place.latitude]
            case .longitude: [place.longitude]
            case .latitudeFirst: [place.latitude, place.longitude]
            case .longitudeFirst: [place.longitude, place.latitude]
            }
        }
    }

    private static let sampleSize = 20
    /// A copy may have been rounded to three decimals.
    private static let tolerance = 0.00051
    private static let degreeNames: [(Set<String>, Set<String>)] = [
        (["lat", "latitude"], ["lon", "lng", "long", "longitude"])
    ]
    private static let gridNames: [(Set<String>, Set<String>)] = [
        (["northing", "northings"], ["easting", "eastings"]), (["y", "ycoord", "north"], ["x", "xcoord", "east"]),
    ]
    /// Beside any other word, x and y are likelier the axes of a sensor.
    private static let gridWords: Set = [
        "coord", "coordinate", "point", "pos", "position", "utm", "gis", "map", "grid", "geo", "os", "location", "m",
    ]

    /// The fields that repeat the position in degrees, and so must move with it.
    private(set) var copies: [String: Copy] = [:]
    /// The columns of a projected position.
    private(set) var projected: Set<String> = []
    /// Every pair that is named as degrees, such as a trip's other end.
    private var degrees: Set<String> = []

    init(of layer: Layer, in snapshot: StoreSnapshot) throws {
        guard layer.bounds != nil else { return }
        let numeric = layer.shownFields.filter { $0.type == .number }.map(\.name)
        degrees = Self.pairs(among: numeric, named: Self.degreeNames) { _ in true }
        projected = Self.pairs(among: numeric, named: Self.gridNames) { words in
            words.contains { $0.hasPrefix("easting") || $0.hasPrefix("northing") }
                || words.count(where: { !Self.gridWords.contains($0) }) == 1
        }
        guard layer.kind != .shapes else { return }
        var query = Query(layers: [layer.name])
        query.limit = Self.sampleSize
        let sample = try Plan(in: snapshot).rows(query)
        for field in layer.shownFields where field.isFromSource || !["name", "description"].contains(field.column) {
            let found = sample.compactMap { record -> (numbers: [Double], place: Coordinate)? in
                guard let place = record.coordinate, case let value = record.value(of: field), value != .null else {
                    return nil
                }
                return (value.double.map { [$0] } ?? Self.numbers(in: value.string ?? "").map(\.value), place)
            }
            // A round number may equal a latitude by chance.
            let isDistinctive =
                degrees.contains(field.name) || projected.contains(field.name)
                || found.contains { $0.numbers.contains { abs($0 * 10 - ($0 * 10).rounded()) > 1e-6 } }
            guard isDistinctive else { continue }
            copies[field.name] = Copy.allCases.first { copy in
                let matches = found.count { numbers, place in
                    numbers.elementsEqual(copy.numbers(of: place)) { abs($0 - $1) <= Self.tolerance }
                }
                return matches * 2 > found.count
            }
        }
    }

    func isCoordinate(_ field: String) -> Bool { isOwn(field) || degrees.contains(field) }

    /// Whether the field holds the record's own position.
    func isOwn(_ field: String) -> Bool { copies[field] != nil || projected.contains(field) }

    /// The values that a record's copies of its position take once it has moved.
    func values(of record: Record, movedTo place: Coordinate?) -> [String: FieldValue] {
        copies.reduce(into: [:]) { values, copy in
            guard let old = record.fields[copy.key], old != .null else { return }
            guard let numbers = place.map(copy.value.numbers) else {
                values[copy.key] = FieldValue.null
                return
            }
            guard let text = old.string else {
                values[copy.key] = .number(numbers[0])
                return
            }
            let ranges = Self.numbers(in: text).map(\.range)
            guard ranges.count == numbers.count else { return }
            var (moved, rest) = ("", text.startIndex)
            for (range, number) in zip(ranges, numbers) {
                moved += text[rest..<range.lowerBound] + number.asText
                rest = range.upperBound
            }
            values[copy.key] = .text(moved + text[rest...])
        }
    }

    private static func numbers(in text: String) -> [(value: Double, range: Range<String.Index>)] {
        guard text.utf8.count <= 80 else { return [] }
        return text.split { !$0.isNumber && $0 != "." && $0 != "-" }.compactMap { part in
            Double(part).map { ($0, part.startIndex..<part.endIndex) }
        }
    }

    /// The fields whose names differ only in naming the two axes, as `start_lat` and `start_lon` do.
    private static func pairs(
        among fields: [String], named axes: [(Set<String>, Set<String>)], where isAllowed: ([String]) -> Bool
    ) -> Set<String> {
        let named = fields.map { field in
            (field: field, words: field.asLabel.lowercased().split { !$0.isLetter && !$0.isNumber }.map(String.init))
        }
        .filter { isAllowed($0.words) }
        var found = Set<String>()
        for (north, east) in axes {
            for one in named where one.words.contains(where: north.contains) {
                let rest = one.words.filter { !north.contains($0) }
                for other in named where other.words.contains(where: east.contains) {
                    if other.words.filter({ !east.contains($0) }) == rest { found.formUnion([one.field, other.field]) }
                }
            }
        }
        return found
    }
}

extension ResolvedState {
    func positionFields(of layer: Layer) throws -> PositionFields {
        try cache.value(for: ["position fields", layer.name], in: snapshot) {
            try PositionFields(of: layer, in: snapshot)
        }
    }

    /// The active layer's numeric fields, apart from ids and coordinates.
    func measures() throws -> [Layer.Field] {
        guard let activeLayer else { return [] }
        let numeric = activeLayer.shownFields.filter { $0.type == .number && !activeLayer.keyFields.contains($0.name) }
        guard !numeric.isEmpty else { return [] }
        let positions = try positionFields(of: activeLayer)
        return numeric.filter { !positions.isCoordinate($0.name) }
    }
}
