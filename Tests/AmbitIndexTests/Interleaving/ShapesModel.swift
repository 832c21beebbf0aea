import Ambit
import Foundation

@testable import TestSupport

/// Lines and triangles with long edges. Their corners are whole degrees, so that the model's arithmetic is exact.
struct ShapesModel: LayerModel {
    struct Shape {
        /// Two for a line, and three for a triangle, as longitude and latitude.
        let corners: [SIMD2<Int>]
        var size: Int

        init(_ dice: inout Dice) {
            let (middle, reach) = (SIMD2(dice.int(-140...140), dice.int(-60...60)), dice.pick([2, 10, 29]))
            let (east, north) = (dice.int(1...reach), dice.int(1...reach))
            // These three never lie on one line.
            let all = [
                middle &+ SIMD2(east, north), middle &- SIMD2(east, 0), middle &+ SIMD2(dice.int(0...reach), -north),
            ]
            (corners, size) = (Array(all.shuffled(using: &dice).prefix(dice.int(2...3))), dice.int(0...20))
        }

        /// Well-known binary, as an SQL literal.
        var blob: String {
            func hex(_ value: some FixedWidthInteger) -> String {
                withUnsafeBytes(of: value.littleEndian) { $0.map { String(format: "%02x", $0) }.joined() }
            }
            let head: [UInt32] = corners.count == 2 ? [2, 2] : [3, 1, 4]
            let path = corners.count == 2 ? corners : corners + [corners[0]]
            let numbers = path.flatMap { [Double($0.x).bitPattern, Double($0.y).bitPattern] }
            return "x'01\(head.map { hex($0) }.joined())\(numbers.map { hex($0) }.joined())'"
        }

        /// Two convex figures meet unless they lie apart along the normal of some edge.
        func meets(boxFrom low: SIMD2<Int>, to high: SIMD2<Int>) -> Bool {
            let box = [low, high, SIMD2(low.x, high.y), SIMD2(high.x, low.y)]
            let edges = zip(corners, corners.dropFirst() + [corners[0]]).map { SIMD2($0.y - $1.y, $1.x - $0.x) }
            return ([SIMD2(1, 0), SIMD2(0, 1)] + edges).allSatisfy { axis in
                let (own, other) = (corners.map { ($0 &* axis).wrappedSum() }, box.map { ($0 &* axis).wrappedSum() })
                return own.contains { $0 >= other.min() ?? 0 } && own.contains { $0 <= other.max() ?? 0 }
            }
        }
    }

    private var table = ModelTable<Shape>(lastID: 1)

    init(size: Int, in store: Store, of scratch: Scratch, _ dice: inout Dice) async throws {
        let first =
            #"{"type":"Feature","properties":{"size":1},"geometry":{"type":"LineString","coordinates":[[0,0],[1,1]]}}"#
        try await store.importSources([scratch.file("data.geojson", first)])
        let inserts = (0..<size).map { _ in insertion(&dice) }.joined(separator: ";")
        try scratch.sql("BEGIN; DELETE FROM data; \(inserts); COMMIT")
        try store.repair()
    }

    mutating func editBySQL(_ dice: inout Dice) -> String {
        let (shape, (positions, chosen)) = (Shape(&dice), table.someRows(&dice))
        switch dice.int(0...2) {
        case 0: return insertion(&dice)
        case 1:
            for position in positions { table.rows[position].value = shape }
            return "UPDATE data SET geometry = \(shape.blob), size = \(shape.size) WHERE \(chosen)"
        default:
            table.rows.removeSubrange(positions)
            return "DELETE FROM data WHERE \(chosen)"
        }
    }

    mutating func editThroughAmbit(_ dice: inout Dice) -> @Sendable (Editor) throws -> Void {
        let position = dice.int(0...table.rows.count - 1)
        let (id, size) = (table.recordID(at: position), (table.rows[position].value.size + dice.int(1...20)) % 21)
        guard dice.chance(0.6) else {
            table.rows.remove(at: position)
            return { try $0.delete(id) }
        }
        table.rows[position].value.size = size
        return { try $0.update(id, fields: ["size": .integer(Int64(size))]) }
    }

    mutating func undo(to earlier: Self) { table.rows = earlier.table.rows }

    func faults(in store: Store, of scratch: Scratch, _ dice: inout Dice) async throws -> [String] {
        var faults: [String] = []
        for _ in 0..<3 {
            let (near, side) = (dice.pick(dice.pick(table.rows).value.corners), dice.pick([1, 5, 90]))
            let low = (near &- SIMD2(dice.int(0...10), dice.int(0...10))).clamped(
                lowerBound: SIMD2(-179, -90), upperBound: SIMD2(170, 80))
            let high = pointwiseMin(low &+ SIMD2(repeating: side), SIMD2(179, 90))
            let box = Bounds(west: Double(low.x), south: Double(low.y), east: Double(high.x), north: Double(high.y))
            let least = dice.pick([0, 10])
            var query = Query(viewport: Viewport(fitting: box), where: try Filter(parsing: "size >= \(least)"))
            (query.sort, query.limit) = (Sort("size"), 1000)
            let expected = table.rows.filter { $0.value.size >= least && $0.value.meets(boxFrom: low, to: high) }
                .sorted { ($0.value.size, $0.id) < ($1.value.size, $1.id) }
            let frame = try await store.frame(query)
            if frame.rows.map(\.id.description) != expected.map({ "1-\($0.id)" }) { faults.append("rows in \(box)") }
            if frame.shapeCount != expected.count { faults.append("count in \(box)") }
            if frame.shapes.reduce(0, { $0 + $1.count }) != expected.count { faults.append("drawing in \(box)") }
        }
        return faults
    }

    private mutating func insertion(_ dice: inout Dice) -> String {
        let shape = Shape(&dice)
        table.insert(shape)
        return "INSERT INTO data (geometry, size) VALUES (\(shape.blob), \(shape.size))"
    }
}
