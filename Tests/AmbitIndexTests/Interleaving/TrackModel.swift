import Ambit
import Foundation

@testable import TestSupport

/// Two devices that each head steadily north, too smoothly for any fix to look like a spike.
struct TrackModel: LayerModel {
    struct Point {
        var device: Int
        /// Since the start. No two fixes share one.
        var second: Int
        /// How far it lies east of the path, in hundred-thousandths of a degree.
        var offset = 0
        var isMarked = false

        var coordinate: Coordinate {
            at(Double(4_000_000 + second) / 1e5, Double(300_000 + device * 50_000 + offset) / 1e5)
        }
        var time: Date { Date(timeIntervalSince1970: Double(1_600_000_000 + second)) }
        var fix: Fix { Fix(coordinate, time: time, device: "d\(device)") }
        var sql: String {
            "\(coordinate.latitude), \(coordinate.longitude), \(1_600_000_000 + second), 'd\(device)', \(isMarked ? "1" : "NULL")"
        }
    }

    private static let columns = "latitude, longitude, time, device, ambit_flag"

    private var table = ModelTable<Point>()
    private var usedSeconds = Set<Int>()
    private var latest: Int

    init(size: Int, in store: Store, of scratch: Scratch, _ dice: inout Dice) async throws {
        latest = size * 20
        for number in 0..<size {
            usedSeconds.insert(number * 20)
            table.insert(Point(device: number % 10 == 0 ? 1 : 0, second: number * 20))
        }
        try await store.append(table.rows.map(\.value.fix), to: "data")
        try store.repair()
    }

    mutating func editBySQL(_ dice: inout Dice) -> String {
        let (positions, chosen) = table.someRows(&dice)
        switch dice.int(0...5) {
        case 0, 1:
            let values = newPoints(&dice).map { "(\($0.sql))" }.joined(separator: ", ")
            return "INSERT INTO data (\(Self.columns)) VALUES \(values)"
        case 2:
            let offset = dice.int(-9...9)
            for position in positions { table.rows[position].value.offset = offset }
            return "UPDATE data SET longitude = (300000 + (device = 'd1') * 50000 + \(offset)) / 1e5 WHERE \(chosen)"
        case 3:
            let isMarked = dice.chance(0.7)
            for position in positions { table.rows[position].value.isMarked = isMarked }
            return "UPDATE data SET ambit_flag = \(isMarked ? "1" : "NULL") WHERE \(chosen)"
        case 4:
            let (id, point) = (table.rows[positions.lowerBound].id, newPoint(isLate: true, &dice))
            table.rows[positions.lowerBound].value = point
            return "UPDATE data SET (\(Self.columns)) = (\(point.sql)) WHERE ambit_id = \(id)"
        default:
            table.rows.removeSubrange(positions)
            return "DELETE FROM data WHERE \(chosen)"
        }
    }

    mutating func editThroughAmbit(_ dice: inout Dice) -> @Sendable (Editor) throws -> Void {
        let position = dice.int(0...table.rows.count - 1)
        let id = table.recordID(at: position)
        switch dice.int(0...3) {
        case 0, 1:
            let fixes = newPoints(&dice).map(\.fix)
            return { try $0.append(fixes, to: "data") }
        case 2:
            table.rows[position].value.offset = table.rows[position].value.offset == 5 ? -5 : 5
            return { [place = table.rows[position].value.coordinate] in try $0.move(id, to: place) }
        default:
            table.rows.remove(at: position)
            return { try $0.delete(id) }
        }
    }

    mutating func undo(to earlier: Self) { table.rows = earlier.table.rows }

    func faults(in store: Store, of scratch: Scratch, _ dice: inout Dice) async throws -> [String] {
        let points = table.rows.map(\.value).sorted { ($0.device, $0.second) < ($1.device, $1.second) }
        let good = points.filter { !$0.isMarked }
        var query = Query()
        // With so large a budget, every fix is drawn just as it is.
        query.vertexBudget = 10_000_000
        let whole = try await store.frame(query)
        let drawn = whole.lines.flatMap { zip($0.coordinates, $0.coordinates.dropFirst()).map { Self.segment($0, $1) } }
        let segments = zip(good, good.dropFirst()).filter { $0.device == $1.device }.map {
            Self.segment($0.coordinate, $1.coordinate)
        }

        let (from, south) = (dice.pick(points).time, dice.pick(points).coordinate.latitude + 0.000_005)
        let box = Bounds(west: 3.000_005, south: south, east: 4, north: 90)
        (query.from, query.viewport) = (dice.chance(0.5) ? from : nil, dice.chance(0.5) ? Viewport(fitting: box) : nil)
        let selected = points.filter {
            $0.time >= query.from ?? .distantPast && query.viewport?.bounds.contains($0.coordinate) != false
        }
        let part = try await store.frame(query)

        var checks: [String: Bool] = [:]
        checks["fixes"] = whole.fixCount == points.count && whole.flaggedCount == points.count - good.count
        checks["segments"] = Set(drawn.filter { $0[0] != $0[2] }) == Set(segments)
        checks["selected"] = part.fixCount == selected.count && part.flaggedCount == selected.count(where: \.isMarked)
        // Smoothing has no plain model, but it must not depend on what a process has read before.
        checks["timeline"] = try await store.timeline() == scratch.open { $0.compactionDelay = .infinity }.timeline()
        return checks.filter { !$0.value }.map(\.key)
    }

    /// Adds a tracker's post to the model: the next few fixes, or some that come late.
    private mutating func newPoints(_ dice: inout Dice) -> [Point] {
        let isLate = dice.chance(0.6)
        let points = (0..<dice.pick([1, 2, 40])).map { _ in newPoint(isLate: isLate, &dice) }
        for point in points { table.insert(point) }
        return points
    }

    private mutating func newPoint(isLate: Bool, _ dice: inout Dice) -> Point {
        if !isLate { latest += 20 }
        var second = isLate ? dice.int(0...latest) : latest
        while !usedSeconds.insert(second).inserted { second += 1 }
        return Point(device: dice.chance(0.1) ? 1 : 0, second: second, offset: dice.int(-9...9))
    }

    private static func segment(_ start: Coordinate, _ end: Coordinate) -> [Int] {
        [start.latitude, start.longitude, end.latitude, end.longitude].map { Int(($0 * 1e5).rounded()) }
    }
}
