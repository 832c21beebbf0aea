import Ambit
import Foundation
import Testing

@testable import AmbitHistory
@testable import TestSupport

@Suite struct AtlasTests {
    @Test(arguments: [
        ("Paris", 48.8584, 2.2945), ("Paris", 48.8867, 2.3431), ("Versailles", 48.8049, 2.1204),
        ("Brooklyn", 40.6602, -73.969), ("Hoboken", 40.744, -74.0324), ("London", 51.539, -0.1426),
        ("Berlin", 52.4986, 13.403), ("Tokyo", 35.6595, 139.7005), ("San Francisco", 37.7599, -122.4148),
        ("Montréal", 45.5231, -73.5817), ("Zermatt", 46.02, 7.749), ("Longyearbyen", 78.4, 16.5),
    ])
    func aPlaceHasTheNameThatAPersonWouldGive(name: String, latitude: Double, longitude: Double) {
        #expect(Atlas.town(near: Coordinate(latitude: latitude, longitude: longitude))?.name == name)
    }

    @Test(arguments: [(90.0, 0.0), (-90, 180), (0, -140), (.nan, 0), (0, .infinity), (91, 0)])
    func aPlaceFarFromAnyTownHasNoName(latitude: Double, longitude: Double) {
        #expect(Atlas.town(near: Coordinate(latitude: latitude, longitude: longitude)) == nil)
    }

    @Test func theSearchAgreesWithLookingAtEveryTown() {
        let table = TownTable()
        func towns(inBand band: Int) -> [(id: Int, centre: Coordinate)] {
            table.towns(inBand: band).map {
                ($0, Coordinate(latitude: table.latitude(of: $0, inBand: band), longitude: table.longitude(of: $0)))
            }
        }
        var dice = Dice(seed: 7)
        // Fiji and Chukotka lie on 180°.
        var places = [(-16.8, 180), (-16.8, -180), (-16.5, -179.7), (-16.2, 179.9), (66.2, 179.9), (78.9, 13)]
            .map { Coordinate(latitude: $0, longitude: $1) }
        while places.count < 150 {
            guard let town = towns(inBand: dice.int(140...680)).randomElement(using: &dice)?.centre else { continue }
            let spread = places.count.isMultiple(of: 2) ? 0.03 : 1.2
            let longitude = Coordinate.wrap(longitude: town.longitude + dice.double(-spread...spread))
            places.append(Coordinate(latitude: town.latitude + dice.double(-spread...spread), longitude: longitude))
        }
        for place in places {
            let home = Int((place.latitude + 90) / TownTable.bandHeight)
            let near = (home - 5...home + 5).flatMap(towns)
                .map { (id: $0.id, metres: $0.centre.sphereDistance(to: place), reach: table.reach(of: $0.id)) }
                .filter { $0.metres < 100_000 }
            let expected =
                near.filter { $0.metres < $0.reach }.min { $0.metres / $0.reach < $1.metres / $1.reach }
                ?? near.min { $0.metres < $1.metres }
            let found = Atlas.town(near: place)
            #expect(found?.name == expected.map { table.name(of: $0.id) }, "\(place)")
            #expect(abs((found?.metres ?? 0) - (expected?.metres ?? 0)) < 50, "\(place)")
        }
    }

    @Test(arguments: [
        ("Europe/Paris", 48.86, 2.35), ("Asia/Kathmandu", 27.7, 85.3), ("America/Phoenix", 33.45, -112.07),
        ("Europe/Madrid", 38.88, -6.97), ("Europe/Lisbon", 38.88, -7.16),
        ("Europe/Helsinki", 65.848, 24.147), ("Europe/Stockholm", 65.835, 24.125),
        ("Pacific/Fiji", -16.8, 180), ("Pacific/Fiji", -16.8, -180), ("Pacific/Kiritimati", 1.87, -157.4),
    ])
    func aZoneFollowsItsBorders(name: String, latitude: Double, longitude: Double) {
        #expect(Atlas.timeZone(at: Coordinate(latitude: latitude, longitude: longitude)).identifier == name)
    }

    @Test(arguments: [(-3, 30.0, -45.0), (12, 40, 180), (-12, 40, -180), (0, 0, 0), (6, 90, 90), (0, .nan, 0)])
    func theOpenSeaKeepsNauticalTime(hours: Int, latitude: Double, longitude: Double) {
        #expect(
            Atlas.timeZone(at: Coordinate(latitude: latitude, longitude: longitude)).secondsFromGMT() == hours * 3600)
    }

    @Test func theSouthPoleKeepsNewZealandTime() {
        let july = Date(timeIntervalSince1970: 1_720_000_000)
        #expect(Atlas.timeZone(at: Coordinate(latitude: -90, longitude: 0)).secondsFromGMT(for: july) == 12 * 3600)
    }

    @Test func aZoneThatTheSystemLacksHasAStandIn() {
        #expect(ZoneTree.timeZone(entry: "Europe/Newtown Europe/Athens 120").identifier == "Europe/Athens")
        #expect(ZoneTree.timeZone(entry: "Asia/Newtown Asia/Newtown 345").secondsFromGMT() == 345 * 60)
    }
}
