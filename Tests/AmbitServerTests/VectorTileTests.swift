import Ambit
import Foundation
import Testing

@testable import AmbitServer
@testable import TestSupport

/// GDAL reads the tiles in the end-to-end tests. These compare many more of them with the rows.
@Suite struct VectorTileTests {
    /// A message of Protocol Buffers, as the bytes or the number of each field.
    private struct Message {
        var fields: [(number: UInt64, value: UInt64, bytes: ArraySlice<UInt8>)] = []

        init(_ bytes: ArraySlice<UInt8>) {
            var rest = bytes
            while !rest.isEmpty {
                let key = Self.varint(&rest)
                let value = key & 7 == 1 ? 8 : Self.varint(&rest)
                fields.append((key >> 3, value, key & 7 == 0 ? [] : rest.prefix(Int(value))))
                if key & 7 != 0 { rest.removeFirst(Int(value)) }
            }
        }

        static func varint(_ rest: inout ArraySlice<UInt8>) -> UInt64 {
            let byte = UInt64(rest.removeFirst())
            return byte < 128 ? byte : byte & 127 | varint(&rest) << 7
        }

        func all(_ number: UInt64) -> [Message] { fields.filter { $0.number == number }.map { Message($0.bytes) } }

        func packed(_ number: UInt64) -> [Int] {
            var (rest, values) = (fields.first { $0.number == number }?.bytes ?? [], [Int]())
            while !rest.isEmpty { values.append(Int(Self.varint(&rest))) }
            return values
        }
    }

    private func points(_ response: Response) -> [(id: Int?, count: Int, x: Int, y: Int, keys: Int)] {
        Message(response.body[...]).all(3).flatMap { layer in
            let values = layer.all(4)
            return layer.all(2).map { feature in
                let (tags, geometry) = (feature.packed(2), feature.packed(4))
                let id = feature.fields.first { $0.number == 1 }.map { Int($0.value) }
                return (id, Int(values[tags[1]].fields[0].value / 2), geometry[1] / 2, geometry[2] / 2, tags.count / 2)
            }
        }
    }

    @Test(arguments: [16, 2048]) func eachTileHasExactlyItsPlaces(blockCapacity: Int) async throws {
        var dice = Dice(seed: blockCapacity)
        let places = (0..<5000).map { _ in dice.coordinate() }
        let rows = places.enumerated().map { "\($1.latitude),\($1.longitude),\($0 % 3)" }
        let data = try await Imported(
            Data((["lat,lon,v"] + rows).joined(separator: "\n").utf8), blockCapacity: blockCapacity)
        // An import takes 0, 0 for no position.
        let placed = try await data.rows(in: "data").compactMap { row in
            row.coordinate.map { (Int(row.id.row), MapPoint($0)) }
        }
        let visitor = try Visitor(of: data.scratch)
        for z in [0, 1, 2, 5, 9, 11, 12, 17, 22] {
            for filter in ["", "v = 1"] {
                let side = 1 << z
                let tiles = Dictionary(grouping: placed.filter { filter.isEmpty || ($0.0 - 1) % 3 == 1 }) { _, point in
                    [point.x, point.y].map { min(side - 1, Int($0 * Double(side))) }
                }
                let ordered = tiles.sorted { ($0.value.count, $0.value[0].0) > ($1.value.count, $1.value[0].0) }
                for (tile, expected) in ordered.prefix(8) + ordered.dropFirst(8).suffix(8) {
                    let found = points(visitor.ask("/tiles/data/\(z)/\(tile[0])/\(tile[1]).mvt?where=\(filter)"))
                    let steps = Dictionary(
                        uniqueKeysWithValues: expected.map { id, point in
                            (
                                id,
                                (SIMD2(point.x, point.y) * Double(side) - SIMD2(Double(tile[0]), Double(tile[1])))
                                    * 4096
                            )
                        })
                    #expect(found.reduce(0) { $0 + $1.count } == expected.count, "\(z) \(tile) \(filter)")
                    #expect(found.allSatisfy { ($0.id != nil) == ($0.count == 1) && max($0.x, $0.y) < 4096 })
                    #expect(expected.count > 400 || found.count == expected.count)
                    let misplaced = found.filter { point in
                        func isWithin(_ reach: Double, of place: SIMD2<Double>) -> Bool {
                            max(abs(place.x - Double(point.x)), abs(place.y - Double(point.y))) <= reach
                        }
                        return point.id.map { steps[$0].map { isWithin(1.01, of: $0) } != true }
                            ?? (steps.values.count { isWithin(129, of: $0) } < point.count)
                    }
                    #expect(misplaced.isEmpty, "\(z) \(tile) \(filter)")
                }
            }
        }
    }

    @Test func aTagHoldsUntilItsOwnTileChanges() async throws {
        let data = try await Imported("lat,lon,v\n10,10,1\n-10,-10,2")
        let visitor = try Visitor(of: data.scratch)
        let headers = ["if-none-match": "\"0\", W/" + (visitor.ask("/tiles/data/1/1/0.mvt").headers["ETag"] ?? "")]
        try data.scratch.sql("UPDATE data SET v = 7 WHERE v = 2")
        let kept = visitor.ask("/tiles/data/1/1/0.mvt", headers: headers)
        #expect(kept.status == 304 && kept.body.isEmpty)
        try data.scratch.sql("UPDATE data SET v = 8 WHERE v = 1")
        #expect(visitor.ask("/tiles/data/1/1/0.mvt", headers: headers).status == 200)
    }

    @Test func longValuesGiveWayBeforeAnyPlaceDoes() async throws {
        let rows = (0..<300).map { "\(Double($0) / 10),1,\($0),\($0)" + String(repeating: "x", count: 1000) }
        let visitor = try await Visitor(of: Imported((["lat,lon,v,essay"] + rows).joined(separator: "\n")).scratch)
        let tile = visitor.ask("/tiles/data/0/0/0.mvt")
        #expect(tile.body.count <= TileSet.sizeLimit && points(tile).map(\.keys) == Array(repeating: 2, count: 300))
        #expect(points(visitor.ask("/tiles/data/0/0/0.mvt?field=")).allSatisfy { $0.keys == 1 })
    }

    @Test func aWrongCallSaysWhy() async throws {
        let visitor = try await Visitor(of: Imported("lat,lon,v\n10,10,1").scratch)
        for (target, status, cause) in [
            ("data/1/2/0.mvt", 400, "0...1"), ("data/99/0/0.mvt", 400, "zoom"), ("data/0/0/0.png", 404, ".mvt"),
            ("date/0/0/0.mvt", 404, "data"), ("data", 404, ".json"), ("data.json?where=w = 1", 400, "no field"),
            ("data/0/0/0.mvt?bbox=0,0,1,1", 400, "no parameter"),
        ] {
            let reply = visitor.ask("/tiles/" + target)
            #expect(reply.status == status && reply.text.contains(cause), "\(target) \(reply.text)")
        }
    }
}
