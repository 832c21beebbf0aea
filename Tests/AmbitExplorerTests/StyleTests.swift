import Ambit
import AmbitExplorer
import AmbitTiles
import Foundation
import Testing

@testable import TestSupport

@Suite struct ExplorerStyleTests {
    @Test func aDensityHoldsEveryPlaceAndTurnsIntoDots() async throws {
        let homes = try await Imported.homes(5200)
        var window = try Window(on: homes.store, link: "at=50.1,4.15,7")
        let plain = try #require(window.screen.map?.densities.first)
        #expect(
            plain.count == 5200 && window.screen.map?.dots == [] && window.screen.map?.legends.first?.densest == 200)

        // Whole halves of the town then have one class, so each cell away from the middle has that class's colour.
        try homes.scratch.sql(
            "UPDATE data SET kind = iif(longitude < 4.2, 'west', 'east'), price = (longitude - 4) * 1000")
        for field in ["kind", "price"] {
            try window.send(.styleChanged(part: .colourBy, value: field))
            let image = try #require(window.screen.map?.densities.first)
            let cells = image.cells.indices.filter { image.cells[$0] > 0 }.sorted {
                $0 % image.width < $1 % image.width
            }
            let colours = cells.map { image.shades[Int(image.cells[$0]) - 1].colour }
            #expect(image.count == 5200 && image.cells.map { $0 > 0 } == plain.cells.map { $0 > 0 })
            #expect(
                [colours.first, colours.last] == (field == "kind" ? [0, 1] : [Colour.ramp.first, Colour.ramp.last]))
            #expect(window.screen.map?.legends.first?.entries.map(\.colour) == Set(colours).sorted())
        }
        try window.send(.densityPressed(at: at(50.1, 4.15)), .chartBrushed(field: "year", low: 1950, below: nil))
        #expect(
            window.zoom == 9 && window.screen.map?.densities.isEmpty == true
                && window.screen.map?.dots.count == window.count)
    }

    @Test func dotsFollowTheirLegend() async throws {
        let homes = try await Imported.homes(600)
        var window = try Window(on: homes.store)
        try window.send(
            .styleChanged(part: .colourBy, value: "year"), .styleChanged(part: .sizeBy, value: "price"),
            .styleChanged(part: .labelBy, value: "name"))
        let map = try #require(window.screen.map)
        for entry in map.legends[0].entries {
            let ends = entry.text.compactMap { Double($0.text) }
            let condition =
                switch entry.text[0].text {
                case "None": "year ISNULL"
                case "under": "year < \(ends[0])"
                case "from": "year >= \(ends[0])"
                default: "year >= \(ends[0]) AND year < \(ends[1])"
                }
            #expect(
                try map.dots.count { $0.colour == entry.colour }
                    == homes.number("SELECT count(*) FROM data WHERE \(condition)"))
        }
        let prices = try map.dots.map { try homes.store.readRecord($0.id)?.fields["price"]?.double ?? .nan }
        #expect(map.legends[0].entries.count == 8 && [map.dots.first?.size, map.dots.last?.size] == [16, 1])
        #expect(zip(map.dots, prices).sorted { $0.1 < $1.1 }.map(\.0.size) == map.dots.map(\.size).sorted())
        #expect((50..<600).contains(map.labels.count) && map.labels.allSatisfy { $0.text.text.hasPrefix("Home ") })
    }

    @Test func aValueKeepsTheColourThatItIsGiven() async throws {
        let homes = try await Imported.homes(100)
        var window = try Window(on: homes.store)
        try window.send(
            .styleChanged(part: .valueColour, value: "0:barn"), .styleChanged(part: .valueColour, value: "5:flat"),
            .sheetChosen(sheet: .views))
        for shown in try [window, Window(on: homes.store, link: #require(window.screen.sheet?.link))] {
            let colours = shown.screen.panel.categories.map { ($0.value, $0.colour) }
            #expect(Dictionary(uniqueKeysWithValues: colours) == ["barn": 0, "flat": 5, "house": 1])
            #expect(
                try shown.screen.map?.dots.count { $0.colour == 0 }
                    == homes.number("SELECT count(*) FROM data WHERE kind = 'barn'"))
        }
    }

    @Test func stylesAreSavedForEachLayerAndAViewKeepsItsOwn() async throws {
        let homes = try await Imported.homes(50)
        try await homes.store.edit { editor in
            _ = try editor.addShape(
                Geometry(polygon: [at(50, 4), at(50, 4.1), at(50.1, 4.1)]), fields: ["name": .text("Home dale")],
                to: "plots"
            )
        }
        var window = try Window(on: homes.store)
        try window.send(
            .styleChanged(part: .colour, value: "2"), .layerChosen(name: "plots"),
            .styleChanged(part: .colourBy, value: "name"),
            .styleChanged(part: .labelBy, value: "name"), .layerChosen(name: "data"), .chartAdded(field: "year"),
            .chartBrushed(field: "year", low: 1950, below: nil), .searchTyped(text: "home"),
            .viewSaved(name: " New & old "))
        let saved = try #require(window.screen.map)
        #expect(
            saved.shapeColours == [0] && saved.labels.map(\.text.text) == ["Home dale"]
                && Set(saved.dots.map(\.colour)) == [2])
        #expect(try Window(on: homes.scratch.open()).screen.map?.legends == saved.legends)

        try window.send(.styleChanged(part: .colourBy, value: "price"), .filtersCleared, .sheetChosen(sheet: .views))
        let view = try #require(window.screen.sheet?.views.first)
        let other = try Window(on: homes.store, link: view.link)
        try window.send(.viewOpened(name: "New & old"))
        for opened in [window, other] {
            #expect(
                opened.screen.map?.dots == saved.dots && opened.screen.map?.legends == saved.legends
                    && opened.state.charts == ["year"])
        }
        try window.send(.viewDeleted(name: view.name), .sheetChosen(sheet: .views))
        try await homes.store.edit { try $0.dropLayer("plots") }
        #expect(
            try window.screen.sheet?.views == []
                && homes.number("SELECT count(*) FROM ambit_settings WHERE name LIKE 'layer %'") == 1)
    }

    /// Machado, Oliveira and Fernandes's matrices for full protanopia, deuteranopia and tritanopia, after normal sight.
    private static let sights: [[SIMD3<Double>]] = [
        [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
        [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
        [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
        [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
    ]

    private func oklab(_ colour: TileColor, seenWith sight: [SIMD3<Double>]) -> SIMD3<Double> {
        func apply(_ rows: [SIMD3<Double>], _ vector: SIMD3<Double>, then: (Double) -> Double = { $0 }) -> SIMD3<Double>
        {
            SIMD3(rows.map { then(($0 * vector).sum()) })
        }
        let linear = [colour.red, colour.green, colour.blue].map { byte -> Double in
            let level = Double(byte) / 255
            return level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4)
        }
        let seen = apply(sight, SIMD3(linear)) { max(0, min(1, $0)) }
        let cones = apply(
            [[0.412221, 0.536333, 0.051446], [0.211903, 0.680700, 0.107397], [0.088302, 0.281719, 0.629979]], seen,
            then: cbrt)
        return apply(
            [[0.210454, 0.793618, -0.004072], [1.977998, -2.428592, 0.450594], [0.025904, 0.782772, -0.808676]], cones)
    }

    @Test(arguments: [false, true]) func coloursStayApartAndInOrderForEverySight(isDark: Bool) {
        let colours = Colour.all(isDark: isDark)
        for sight in Self.sights {
            let seen = colours.map { oklab($0, seenWith: sight) }
            // A difference of about 0.02 can just be seen.
            for one in 0...Colour.other {
                for other in 0..<one {
                    #expect(
                        ((seen[one] - seen[other]) * (seen[one] - seen[other])).sum().squareRoot() > 0.06,
                        "\(one), \(other)")
                }
            }
            let classes = stride(from: Colour.ramp.lowerBound, to: Colour.ramp.upperBound, by: 3).map { seen[$0].x }
            let steps = zip(classes, classes.dropFirst()).map { isDark ? $1 - $0 : $0 - $1 }
            #expect(steps.allSatisfy { abs($0 - 0.08) < (sight == Self.sights[0] ? 0.005 : 0.03) }, "\(steps)")
        }
    }
}
