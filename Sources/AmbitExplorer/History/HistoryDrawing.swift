import AmbitHistory
import AmbitStore
import Foundation

/// What the map draws of a location history, besides its fixes' own lines.
package struct HistoryDrawing: Sendable, Encodable {
    /// Lines of one colour.
    package struct Routes: Sendable, Encodable {
        package let mode: TravelMode
        package let isGap: Bool
        /// In points.
        package let width: Double
        package let lines: [[Coordinate]]

        package var colour: Int { mode.colour }

        private enum CodingKeys: CodingKey { case colour, isGap, width, points }

        /// `points` has longitudes and latitudes in turn as 64-bit numbers, with a pair of NaNs before each line.
        package func encode(to encoder: any Encoder) throws {
            var container = encoder.container(keyedBy: CodingKeys.self)
            let numbers = lines.flatMap { [Double.nan, .nan] + $0.flatMap { [$0.longitude, $0.latitude] } }
            try container.encode(colour, forKey: .colour)
            try container.encode(isGap, forKey: .isGap)
            try container.encode(width, forKey: .width)
            try container.encode(numbers.withUnsafeBytes { Data($0) }, forKey: .points)
        }
    }

    /// A heat map as a picture, in the form of a layer's density.
    package struct Heat: Sendable, Encodable {
        let bounds: Bounds
        let (width, height): (Int, Int)
        /// 0 for an empty cell, or else one more than its step on the ramp.
        let cells: Data
        /// The values of the first step and the last, between which the scale is logarithmic.
        package let (least, greatest): (Double, Double)

        private enum CodingKeys: CodingKey { case bbox, width, height, cells, shades, least, greatest }

        /// Each of the `shades` is a colour and an opacity.
        package func encode(to encoder: any Encoder) throws {
            var container = encoder.container(keyedBy: CodingKeys.self)
            try container.encode([bounds.west, bounds.south, bounds.east, bounds.north], forKey: .bbox)
            try container.encode(width, forKey: .width)
            try container.encode(height, forKey: .height)
            try container.encode(cells, forKey: .cells)
            try container.encode(Colour.ramp.map { [$0, 1] }, forKey: .shades)
            try container.encode(least, forKey: .least)
            try container.encode(greatest, forKey: .greatest)
        }
    }

    /// A fix that can be dragged.
    package struct Handle: Hashable, Sendable, Encodable {
        package let id: RecordID
        package let coordinate: Coordinate
    }

    package struct Zone: Hashable, Sendable, Encodable {
        package let name: String
        package let center: Coordinate
        package let metres: Double
    }

    private static let mostHandles = 150

    package private(set) var routes: [Routes] = []
    package private(set) var heat: Heat?
    /// The marked fixes in view, if they are few.
    package private(set) var handles: [Handle] = []
    package let zones: [Zone]

    /// Nothing that touches one of the `hidden` zones is drawn.
    init(of resolved: ResolvedState, leavingOut hidden: [PrivateZone] = []) throws {
        zones = try resolved.snapshot.privateZones().map { Zone(name: $0.name, center: $0.center, metres: $0.radius) }
        if var marked = try resolved.state.segment.map(resolved.query(of:)) {
            marked.limit = Self.mostHandles + 1
            let fixes = try resolved.plan.rows(marked)
            handles =
                fixes.count > Self.mostHandles
                ? [] : fixes.compactMap { fix in fix.coordinate.map { Handle(id: fix.id, coordinate: $0) } }
        }
        guard resolved.drawsHistory, let camera = resolved.state.camera else { return }
        let history = try resolved.history(resolved.chosenHistory())
        switch resolved.state.history.drawing {
        case .lines, .modes: routes = Self.routes(try history.routes(in: camera).flatMap { $0.parts(outside: hidden) })
        case .time:
            let map = try history.heatMap(of: .time, in: camera, cellSize: 8).leavingOut(hidden)
            heat = Self.picture(of: map, from: 60, widensPeaks: true)
        case .passages:
            heat = Self.picture(of: try history.heatMap(of: .passages, in: camera).leavingOut(hidden), from: 1)
        }
    }

    /// The slower modes come last and are thinner, so that a road shows each mode that has taken it.
    private static func routes(_ lines: [RouteLine]) -> [Routes] {
        zip(TravelMode.allCases, [1.6, 2.2, 2.8, 4.6, 2]).reversed().flatMap { mode, width in
            [true, false].compactMap { isGap in
                let own = lines.filter { $0.mode == mode && $0.isGap == isGap }.map(\.coordinates)
                return own.isEmpty
                    ? nil
                    : Routes(mode: mode, isGap: isGap, width: isGap ? 1.5 : width, lines: own)
            }
        }
    }

    /// A stay has all its time in one cell, which the eye would miss among the roads. So its shade spreads to those around.
    private static func widenPeaks(of map: HeatMap, in cells: inout [UInt8]) {
        let shades = cells
        for cell in map.values.indices where map.values[cell] >= 1800 {
            let (row, column) = cell.quotientAndRemainder(dividingBy: map.width)
            let around = (max(0, row - 1)...min(map.height - 1, row + 1)).flatMap { row in
                (max(0, column - 1)...min(map.width - 1, column + 1)).map { row * map.width + $0 }
            }
            // A stay may be divided between two cells, while a road takes three or more.
            let third = around.map { map.values[$0] }.sorted(by: >).dropFirst(2).first ?? 0
            guard third < map.values[cell] / 8 else { continue }
            for other in around { cells[other] = max(cells[other], shades[cell] - 1) }
        }
    }

    private static func picture(of map: HeatMap, from least: Double, widensPeaks: Bool = false) -> Heat {
        let greatest = max(2 * least, Double(map.values.max() ?? 0))
        let scale = Double(Colour.ramp.count - 1) / log2(greatest / least)
        var cells = map.values.map { $0 > 0 ? UInt8(1 + (log2(max(1, Double($0) / least)) * scale).rounded()) : 0 }
        if widensPeaks { widenPeaks(of: map, in: &cells) }
        return Heat(
            bounds: map.bounds, width: map.width, height: map.height, cells: Data(cells), least: least,
            greatest: greatest)
    }
}

extension TravelMode {
    /// One of the categories' colours.
    var colour: Int {
        switch self {
        case .walk: 2
        case .run: 5
        case .cycle: 1
        case .vehicle: 0
        case .flight: 3
        }
    }
}
