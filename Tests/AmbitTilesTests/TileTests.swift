import Ambit
import AmbitTiles
import Foundation
import Testing

@testable import TestSupport

private struct Spot: Storable, Equatable {
    let id: Int
    var price: Int
    var coordinate: Coordinate?
}

/// Where a position lies among so many pixels or cells across the world.
private func cell(of place: Coordinate, among width: Int) -> (x: Int, y: Int) {
    let y = (1 - log(tan(.pi / 4 + max(-89, min(89, place.latitude)) * .pi / 360)) / .pi) / 2
    func index(_ share: Double) -> Int { max(0, min(width - 1, Int((share * Double(width) + 1e-6).rounded(.down)))) }
    return (index((place.longitude + 180) / 360), index(y))
}

private func tile(holding place: Coordinate, z: Int) -> TileID {
    let (x, y) = cell(of: place, among: 1 << z)
    return TileID(z: z, x: x, y: y)
}

private let ink = TileColor(red: 10, green: 20, blue: 30, alpha: 200)

/// Stamps each place's dot, pixel by pixel, on every copy of the world.
private func dots(at places: [Coordinate], in id: TileID, radius: Double, scale: Int) -> [UInt8] {
    let (size, perPoint, reach) = (256 * scale, min(2, scale), Int(radius * Double(scale)) + 2)
    var pixels = [UInt8](repeating: 0, count: size * size * 4)
    for place in places {
        let (column, row) = cell(of: place, among: (256 * perPoint) << id.z)
        func pixel(_ cell: Int) -> Int { Int((Double(cell) + 0.5) * Double(scale) / Double(perPoint)) }
        for turn in -1...1 {
            let (x, y) = (pixel(column) + turn * (size << id.z) - id.x * size, pixel(row) - id.y * size)
            guard min(x, y) > -reach, max(x, y) < size + reach else { continue }
            for down in max(0, y - reach)..<min(size, y + reach) {
                for across in max(0, x - reach)..<min(size, x + reach) {
                    let cover = radius * Double(scale) + 0.5 - hypot(Double(across - x), Double(down - y))
                    let (alpha, first) = (UInt8((200 * max(0, min(1, cover))).rounded()), (down * size + across) * 4)
                    if alpha > pixels[first + 3] { pixels[first..<first + 4] = [10, 20, 30, alpha] }
                }
            }
        }
    }
    return pixels
}

private func density(of places: [Coordinate], in id: TileID, cellSize: Int, scale: Int) -> [UInt8] {
    let (side, size, width) = (256 / cellSize, 256 * scale, cellSize * scale)
    var pixels = [UInt8](repeating: 0, count: size * size * 4)
    let cells = Dictionary(grouping: places.filter { tile(holding: $0, z: id.z) == id }) { place in
        let (x, y) = cell(of: place, among: side << id.z)
        return [x % side, y % side]
    }
    for (cell, members) in cells {
        let color = TileColor(count: members.count, maximum: 30)
        for pixel in 0..<width * width {
            let first = ((cell[1] * width + pixel / width) * size + cell[0] * width + pixel % width) * 4
            pixels[first..<first + 4] = [color.red, color.green, color.blue, color.alpha]
        }
    }
    return pixels
}

@Suite struct TileTests {
    @Test(arguments: 0..<4) func bothSourcesDrawWhatBruteForceDoes(seed: Int) async throws {
        var dice = Dice(seed: seed)
        var spots = (0..<600).map {
            Spot(id: $0, price: dice.int(0...9), coordinate: dice.chance(0.05) ? nil : dice.coordinate())
        }
        let store = try Scratch().open(blockCapacity: seed == 0 ? 2048 : 32)
        try await store.edit { [spots] editor in for spot in spots { try editor.save(spot) } }
        let array = ArraySource(spots, position: { $0.coordinate })
        for z in [0, 1, dice.int(2...7), dice.int(8...14), dice.int(15...23)] {
            spots[z].coordinate = dice.coordinate()
            array.values = spots
            try await store.edit { [moved = spots[z]] in _ = try $0.save(moved) }
            let least = dice.pick([0, 0, 5])
            let places = spots.filter { $0.price >= least }.compactMap(\.coordinate)
            let (id, scale) = (tile(holding: dice.pick(places), z: z), z == 1 ? seed + 1 : dice.int(1...2))
            let (radius, cellSize) = (dice.pick([0.5, 1.5, 2.2]), dice.pick([1, 2, 16]))
            let count = places.count { tile(holding: $0, z: z) == id }
            let expected: [(TileStyle, [UInt8])] = [
                (.dots(color: ink, radius: radius), dots(at: places, in: id, radius: radius, scale: scale)),
                (
                    .density(cellSize: cellSize, maximum: 30),
                    density(of: places, in: id, cellSize: cellSize, scale: scale)
                ),
            ]
            var stored = Query(Spot.self, where: \.price >= least)
            stored.viewport = Viewport(center: at(-40, -100), zoom: 9, width: 10, height: 10)
            for (style, pixels) in expected {
                let drawn = try await store.tile(id, of: stored, style: style, scale: scale)
                let fromArray = try await array.tile(
                    id, of: array.query(where: \.price >= least), style: style, scale: scale)
                let isRight = Data(drawn.pixels) == Data(pixels) && Data(fromArray.pixels) == Data(pixels)
                #expect(isRight, "\(id) at \(scale)x, \(style)")
                #expect((drawn.count, fromArray.count, drawn.size) == (count, count, 256 * scale))
            }
        }
    }

    @Test(arguments: 1...3) func aDotOnACornerAt180ShowsInAllFourTiles(scale: Int) async throws {
        let place = at(0.01, 179.99)
        let source = ArraySource([Spot(id: 1, price: 0, coordinate: place)], position: { $0.coordinate })
        for (x, y) in [(3, 1), (3, 2), (0, 1), (0, 2)] {
            let id = TileID(z: 2, x: x, y: y)
            let drawn = try await source.tile(
                id, of: source.query(), style: .dots(color: ink, radius: 16), scale: scale)
            let expected = Data(dots(at: [place], in: id, radius: 16, scale: scale))
            let isRight = Data(drawn.pixels) == expected && expected != Data(count: expected.count)
            #expect(isRight && drawn.count == ((x, y) == (3, 1) ? 1 : 0), "\(id)")
        }
    }

    @Test(arguments: [0.5, 1.5, 2.2, 7]) func aDotByItselfHasThePixelsOfOneInATile(radius: Double) {
        let (dot, inTile) = (
            DotShape(color: ink, radius: radius).tile,
            dots(at: [at(-0.1, 0.1)], in: TileID(z: 0, x: 0, y: 0), radius: radius, scale: 1)
        )
        var placed = [UInt8](repeating: 0, count: inTile.count)
        for row in 0..<dot.size {
            let (first, length) = (((128 - dot.size / 2 + row) * 256 + 128 - dot.size / 2) * 4, dot.size * 4)
            placed[first..<first + length] = dot.pixels[row * length..<(row + 1) * length]
        }
        let isSame = Data(placed) == Data(inTile)
        #expect(isSame)
    }

    @Test func searchPeriodAndLayersChooseTheRecordsAndFlaggedFixesAreLeftOut() async throws {
        let csv = "name,lat,lon,time\nOak,10,10,2020-01-01T00:00:00Z\nElm,20,20,2022-01-01T00:00:00Z\n"
        let store = try await Imported(csv) { $0.tableKind = .places }.store
        let walk = (0..<40).map {
            Fix(
                at(45 + Double($0) / 1e4, 7), time: date("2021-01-01T00:00:00Z") + Double($0 * 10),
                accuracy: $0 == 20 ? 900 : 5)
        }
        try await store.append(walk, to: "trail")
        func count(_ change: (inout LayerQuery<LayerRecord>) -> Void) async throws -> Int {
            var query = Query()
            change(&query)
            return try await store.tile(TileID(z: 0, x: 0, y: 0), of: query, style: .density(cellSize: 64), scale: 1)
                .count
        }
        #expect(try await count { _ in } == 41)
        #expect(try await count { $0.search = "oa" } == 1)
        #expect(try await count { $0.from = date("2021-01-01T00:05:00Z") } == 11)
        #expect(try await count { $0.layers = ["trail"] } == 39)

        let id = tile(holding: walk[20].coordinate, z: 14)
        let good = walk.filter { $0.accuracy == 5 }.map(\.coordinate)
        let drawn = try await store.tile(id, of: Query(), style: .dots(color: ink, radius: 1))
        let isRight = Data(drawn.pixels) == Data(dots(at: good, in: id, radius: 1, scale: 2))
        #expect(isRight)
    }

    /// In CIELAB, which is not the colour space that the ramp is made in.
    @Test func eachDoublingOfTheCountIsAboutAsMuchLighter() {
        let lightness = (0...10).map { power in
            let color = TileColor(count: 1 << power, maximum: 1024)
            let linear = [color.red, color.green, color.blue].map { pow((Double($0) / 255 + 0.055) / 1.055, 2.4) }
            return 116 * cbrt(0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]) - 16
        }
        #expect(zip(lightness, lightness.dropFirst()).allSatisfy { (5.5...9).contains($1 - $0) }, "\(lightness)")
        #expect(TileColor(count: .max, maximum: 9) == TileColor(count: 9, maximum: 9))
        #expect(TileColor(count: 0, maximum: 9).alpha == 0)
    }

    @Test func whatIsOutOfRangeIsRefusedByName() async throws {
        let (store, world) = (try Store.inMemory(), TileID(z: 0, x: 0, y: 0))
        let requests: [(TileID, TileStyle, Int, String)] = [
            (TileID(z: 24, x: 0, y: 0), .dots(), 1, "zoom 24"), (TileID(z: -1, x: 0, y: 0), .dots(), 1, "zoom -1"),
            (TileID(z: 2, x: 4, y: 0), .dots(), 1, "0...3"), (TileID(z: 2, x: 0, y: .min), .dots(), 1, "0...3"),
            (world, .dots(), 0, "scale 0"), (world, .dots(radius: .nan), 1, "radius nan"),
            (world, .density(cellSize: 3), 1, "size is 3"), (world, .density(maximum: 1), 1, "count is 1"),
        ]
        for (id, style, scale, phrase) in requests {
            await expectError(.invalidRequest, phrase) {
                _ = try await store.tile(id, of: Query(), style: style, scale: scale)
            }
        }
        #expect(try await store.tile(world, of: Query(), scale: 1).count == 0)
    }
}
