import AmbitSupport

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
    private let bands = PackedText(TownData.bands)
    private let longitudes = PackedText(TownData.longitudes)
    /// Each town's step north within its band and its size, as one number.
    private let details = PackedText(TownData.details)
    /// Where every sixteenth name starts.
    private let marks = PackedText(TownData.marks)
    private let names = PackedText(TownData.names)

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
