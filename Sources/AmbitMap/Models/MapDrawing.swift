import AmbitQuery
import Foundation

/// A frame prepared for MapKit, with a limited number of annotations and dots, and an id for each overlay.
///
/// An overlay's id comes from its content, so one that has not changed stays on the map, and any other is replaced.
package struct MapDrawing: Equatable, Sendable {
    package static let maximumAnnotations = 300
    static let maximumDots = 300

    struct Line: Hashable, Sendable, Identifiable {
        let id: Int
        let coordinates: [Coordinate]
        /// Whether it stands for a gap in a track.
        let isDashed: Bool
    }

    struct Polygon: Hashable, Sendable, Identifiable {
        let id: Int
        let outline: [Coordinate]
        let holes: [[Coordinate]]
    }

    /// A lone fix or a tiny shape.
    struct Dot: Hashable, Sendable, Identifiable {
        let center: Coordinate
        /// In metres.
        let radius: Double

        var id: Dot { self }
    }

    enum Overlay: Hashable, Sendable {
        case polygon(Polygon)
        case line(Line)
        case dot(Dot)
    }

    package private(set) var markers: [PlaceMarker] = []
    private(set) var lines: [Line] = []
    private(set) var polygons: [Polygon] = []
    private(set) var dots: [Dot] = []

    package init() {}

    package init(markers: [PlaceMarker], lines tracks: [TrackLine], shapes: [VisibleShape], zoom: Double) {
        self.markers = markers
        var (seen, dotPositions) = (Set<Int>(), shapes.compactMap(\.dot))
        let paths =
            tracks.map { ($0.coordinates, $0.kind == .gap) } + shapes.flatMap(\.geometry.lines).map { ($0, false) }
        for (path, isDashed) in paths {
            guard let first = path.first else { continue }
            if path.allSatisfy({ $0 == first }) {
                dotPositions.append(first)
            } else if case let id = isDashed ? ~path.hashValue : path.hashValue, seen.insert(id).inserted {
                lines.append(Line(id: id, coordinates: Self.densified(path), isDashed: isDashed))
            }
        }
        for rings in shapes.flatMap(\.geometry.polygons) {
            guard let outline = rings.first, case let id = rings.hashValue, seen.insert(id).inserted else { continue }
            polygons.append(
                Polygon(id: id, outline: Self.densified(outline), holes: rings.dropFirst().map(Self.densified)))
        }
        dots = Self.dots(at: dotPositions, zoom: zoom.rounded())
    }

    /// From the bottom to the top.
    var overlays: [Overlay] { polygons.map(Overlay.polygon) + lines.map(Overlay.line) + dots.map(Overlay.dot) }

    package func items(selecting selection: String?) -> [MarkerItem] {
        markers.map { MarkerItem(marker: $0, isSelected: $0.id == selection) }
    }

    /// Splits very long segments. MapKit joins two vertices the short way round the world, whichever way the line goes.
    private static func densified(_ path: [Coordinate]) -> [Coordinate] {
        var steps = Array(path.prefix(1))
        for (start, end) in zip(path, path.dropFirst()) {
            if abs(end.longitude - start.longitude) > 170 {
                let (from, to) = (MapPoint(start), MapPoint(end))
                steps += [1.0 / 3, 2.0 / 3].map {
                    MapPoint(x: from.x + (to.x - from.x) * $0, y: from.y + (to.y - from.y) * $0).coordinate
                }
            }
            steps.append(end)
        }
        return steps
    }

    /// Keeps one dot for each cell of a grid, and doubles the cells' size until there are at most `maximumDots`.
    private static func dots(at dotPositions: [Coordinate], zoom: Double) -> [Dot] {
        let (points, worldWidth) = (dotPositions.map(MapPoint.init), Viewport.worldWidth(at: zoom))
        var (kept, cell) = (Array(dotPositions.indices), 1 / worldWidth)
        repeat {
            var cells = Set<MapPoint>()
            kept = kept.filter {
                cells.insert(MapPoint(x: (points[$0].x / cell).rounded(.down), y: (points[$0].y / cell).rounded(.down)))
                    .inserted
            }
            cell *= 2
        } while kept.count > maximumDots
        // Beyond the map's edge, a dot is drawn on it.
        return kept.map {
            Dot(center: dotPositions[$0], radius: 3 * points[$0].coordinate.metresPerWorld / worldWidth)
        }
    }
}

extension MapDrawing {
    /// Returns the same array storage until the frame's map changes, so SwiftUI need not compare the elements.
    struct Cache {
        private var source: (markers: [PlaceMarker], lines: [TrackLine], shapes: [VisibleShape], zoom: Double)?
        private var latest = MapDrawing()

        mutating func drawing(of frame: Frame<some Any>) -> MapDrawing {
            let parts = (frame.markers, frame.lines, frame.shapes, frame.zoom)
            if let source, source == parts { return latest }
            source = parts
            latest = MapDrawing(markers: frame.markers, lines: frame.lines, shapes: frame.shapes, zoom: frame.zoom)
            return latest
        }
    }
}

/// All that one annotation shows. SwiftUI keeps the annotation while the id stays, and redraws it if the rest differs.
package struct MarkerItem: Hashable, Sendable, Identifiable {
    package let marker: PlaceMarker
    package var isSelected = false
    /// An index into the explorer's palette.
    package var colour: Int?

    package var id: String { marker.id }
    package var isCluster: Bool { marker.count > 1 }
    package var title: String { marker.name ?? "" }

    var accessibilityText: String { isCluster ? marker.count.counting("place") : marker.name ?? "Place" }

    /// A cluster's count in at most four characters. It is rounded down, so that it never claims too many.
    var countText: String {
        let count = marker.count
        guard count >= 1000 else { return String(count) }
        let (unit, letter) = count >= 1_000_000 ? (1_000_000, "M") : (1000, "k")
        let tenths = count / (unit / 10)
        return (tenths < 100 && tenths % 10 != 0 ? "\(tenths / 10).\(tenths % 10)" : "\(tenths / 10)") + letter
    }
}
