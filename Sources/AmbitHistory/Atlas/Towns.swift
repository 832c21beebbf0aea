import AmbitStore
import AmbitSupport
import Foundation

/// The towns, in bands of latitude from south to north, and from west to east within a band.
struct TownTable {
    static let bandCount = 720
    static let bandHeight = 180 / Double(bandCount)
    /// The reach of the largest cities, in metres.
    static let greatestReach = 20_000.0

    private static let stepsInBand = 270
    private static let sizeCount = 30
    private static let namesPerMark = 16

    /// The number of each band's first town.
    private let bands = PackedTable(TownData.bands)
    private let longitudes = PackedTable(TownData.longitudes)
    /// Each town's step north within its band and its size, as one number.
    private let details = PackedTable(TownData.details)
    /// Where every sixteenth name starts.
    private let marks = PackedTable(TownData.marks)
    private let names = PackedTable(TownData.names)

    func towns(inBand band: Int) -> Range<Int> { bands.number(band, width: 3)..<bands.number(band + 1, width: 3) }

    func longitude(of town: Int) -> Double { (Double(longitudes.number(town, width: 3)) + 0.5) * (360 / 729_000) - 180 }

    func latitude(of town: Int, inBand band: Int) -> Double {
        let step = band * Self.stepsInBand + details.number(town, width: 2) / Self.sizeCount
        return (Double(step) + 0.5) * (Self.bandHeight / Double(Self.stepsInBand)) - 90
    }

    /// How far the town spreads from its centre, in metres, going by its population.
    func reach(of town: Int) -> Double {
        let size = Double(details.number(town, width: 2) % Self.sizeCount) / Double(Self.sizeCount - 1)
        return size * size * Self.greatestReach
    }

    func name(of town: Int) -> String {
        names.text(at: marks.number(town / Self.namesPerMark, width: 4), skipping: town % Self.namesPerMark)
    }

    /// The first of a band's towns that is not west of `longitude`, or the band's end.
    func firstTown(from longitude: Double, among towns: Range<Int>) -> Int {
        towns.partitionPoint { self.longitude(of: $0) >= longitude }
    }
}

/// Looks outwards from a position for the town that it lies deepest within, or failing that the nearest.
struct TownSearch {
    typealias Match = (town: Int, metres: Double)

    private static let metresPerDegree = 111_195.0
    private static let farthest = 100_000.0

    let towns = TownTable()
    private let centre: Coordinate
    /// The cosine and sine of the centre's latitude.
    private let parallel: (cos: Double, sin: Double)
    private var best: Match?
    /// The best town's distance as a share of its reach, or 1 while the centre is within no town.
    private var depth = 1.0
    /// No town beyond this many metres can do better.
    private var horizon = farthest

    init(around centre: Coordinate) {
        self.centre = centre
        parallel = (cos(centre.latitude * .pi / 180), sin(centre.latitude * .pi / 180))
    }

    mutating func run() -> Match? {
        let position = (centre.latitude + 90) / TownTable.bandHeight
        let home = min(Int(position), TownTable.bandCount - 1)
        let bandMetres = TownTable.bandHeight * Self.metresPerDegree
        scan(band: home)
        for step in 1...Int(Self.farthest / bandMetres) + 1 {
            if (Double(home + step) - position) * bandMetres < horizon { scan(band: home + step) }
            if (position - Double(home - step + 1)) * bandMetres < horizon { scan(band: home - step) }
        }
        return best
    }

    /// Walks east and then west from the centre, round 180° if need be.
    private mutating func scan(band: Int) {
        guard (0..<TownTable.bandCount).contains(band) else { return }
        let range = towns.towns(inBand: band)
        let start = towns.firstTown(from: centre.longitude, among: range)
        var seen = 0
        for direction in [1, -1] {
            var town = direction == 1 ? start : start - 1
            while seen < range.count {
                if !range.contains(town) { town -= direction * range.count }
                guard consider(town, inBand: band) else { break }
                town += direction
                seen += 1
            }
        }
    }

    /// Returns false if the town is so far east or west that no later one of its band can matter.
    private mutating func consider(_ town: Int, inBand band: Int) -> Bool {
        let turn = abs(towns.longitude(of: town) - centre.longitude)
        let east = min(turn, 360 - turn) * Self.metresPerDegree
        // Parallels shrink by less than a tenth over the distances that matter, wherever there are towns.
        guard east * parallel.cos * 0.9 < horizon else { return false }
        let north = towns.latitude(of: town, inBand: band) - centre.latitude
        // The Earth is flat enough here, given the length of the parallel halfway between the two.
        let (x, y) = (east * (parallel.cos - parallel.sin * north * .pi / 360), north * Self.metresPerDegree)
        let metres = (x * x + y * y).squareRoot()
        guard metres < horizon else { return true }
        let reach = towns.reach(of: town)
        if metres < depth * reach {
            (best, depth) = ((town, metres), metres / reach)
            horizon = depth * TownTable.greatestReach
        } else if depth == 1, metres < best?.metres ?? .infinity {
            best = (town, metres)
            horizon = max(metres, TownTable.greatestReach)
        }
        return true
    }
}
