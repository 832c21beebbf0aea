import AmbitStore
import Foundation

/// Text on the map. A view leaves out one that would overlap an earlier one, since only it can measure text.
package struct MapLabel: Hashable, Sendable, Encodable {
    package let text: ShownValue
    package let coordinate: Coordinate
    /// The size of the dot that it stands beside, as in `MapContent.Dot`. Nil centres it on the coordinate.
    package var beside: Int?
    /// Whether it names an area, and not a record.
    package var isArea = false

    /// The names of the fullest areas, each in the middle of its places.
    static func ofAreas(_ places: [(area: String, coordinate: Coordinate)]) -> [MapLabel] {
        let areas = Dictionary(grouping: places, by: \.area).filter { !$0.isEmpty && $1.count >= 10 }
        return areas.sorted { ($1.value.count, $0.key) < ($0.value.count, $1.key) }.prefix(30).map { name, places in
            func median(_ axis: KeyPath<Coordinate, Double>) -> Double {
                places.map { $0.coordinate[keyPath: axis] }.sorted()[places.count / 2]
            }
            return MapLabel(
                text: ShownValue(plain: name),
                coordinate: Coordinate(latitude: median(\.latitude), longitude: median(\.longitude)), isArea: true)
        }
    }
}

/// Lets one label into each cell of a grid that is fixed to the world, so that labels hold still as the map pans and
/// their number follows the screen.
struct LabelGrid {
    private static let (width, height) = (72.0, 24.0)

    private let scale: Double
    private var taken = Set<[Int]>()

    init(zoom: Double) { scale = Viewport.worldWidth(at: max(0, min(Viewport.maximumZoom, zoom))) }

    mutating func admits(_ place: Coordinate) -> Bool {
        let point = MapPoint(place)
        return taken.insert([Int(point.x * scale / Self.width), Int(point.y * scale / Self.height)]).inserted
    }
}

extension Geometry {
    /// Where its label goes: inside its widest polygon, or halfway along its longest line.
    var labelPoint: Coordinate? {
        if let widest = polygons.flatMap(Self.spans).max(by: { $0.width < $1.width }) { return widest.middle }
        guard let line = lines.max(by: { $0.count < $1.count }), line.count > 1 else { return nil }
        let (one, other) = (line[(line.count - 1) / 2], line[line.count / 2])
        return Coordinate(
            latitude: (one.latitude + other.latitude) / 2, longitude: (one.longitude + other.longitude) / 2)
    }

    /// The stretches of a polygon's middle latitude that lie inside it.
    private static func spans(of rings: [[Coordinate]]) -> [(middle: Coordinate, width: Double)] {
        guard let latitudes = rings.first?.map(\.latitude), let south = latitudes.min(), let north = latitudes.max()
        else { return [] }
        let latitude = (south + north) / 2
        var crossings: [Double] = []
        for ring in rings {
            for (start, end) in zip(ring, ring.dropFirst())
            where (start.latitude > latitude) != (end.latitude > latitude) {
                let share = (latitude - start.latitude) / (end.latitude - start.latitude)
                crossings.append(start.longitude + share * (end.longitude - start.longitude))
            }
        }
        crossings.sort()
        return stride(from: 1, to: crossings.count, by: 2).map { index in
            let (west, east) = (crossings[index - 1], crossings[index])
            return (Coordinate(latitude: latitude, longitude: (west + east) / 2), east - west)
        }
    }
}
