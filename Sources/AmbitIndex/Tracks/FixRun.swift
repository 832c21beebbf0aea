import AmbitGeometry

/// A block's fixes, with enough of the line before and after to judge each of them.
///
/// Every judgement looks only a fixed way along the line, so none depends on where the blocks happen to be cut.
struct FixRun {
    /// The most fixes that are taken from either side. It is all that is needed at up to 30 fixes a second.
    static let mostContext = 16_384
    /// As many as are needed at up to four fixes a second.
    static let usualContext = 2048
    /// Stillness looks 5 minutes away, and smoothing one more. Beyond those, a spike takes some fixes to tell.
    private static let (contextMinutes, contextFixes) = (8, 80)

    private(set) var points: [EarthPoint] = []
    private(set) var times: [Double] = []
    private(set) var qualities: [FixQuality] = []
    /// Which of the fixes are the block's own.
    private(set) var own = 0..<0
    var flags: [FixFlag?] = []

    init(ofBlock position: Int, in index: LayerIndex) throws {
        let before = try Self.context(of: position, step: -1, in: index)
        for (position, rows) in before.reversed() { try append(rows, of: index.blocks[position], in: index) }
        own = points.count..<points.count + index.blocks[position].count
        for (position, rows) in try [(position, 0..<own.count)] + Self.context(of: position, step: 1, in: index) {
            try append(rows, of: index.blocks[position], in: index)
        }
        flagSpikes()
    }

    func waypoint(_ fix: Int) -> Waypoint {
        let isSteady = [fix - 1, fix + 1].contains {
            points.indices.contains($0) && flags[$0] == nil && link(min(fix, $0), max(fix, $0)) != .impossible
        }
        return Waypoint(time: times[fix], point: points[fix], steadiness: isSteady ? 1 : 0)
    }

    /// Whether the minute that runs across the start of `fix` is too long for the blocks on both sides to see whole.
    func splitsMinute(at fix: Int) -> Bool {
        [fix - Self.mostContext / 4, fix + Self.mostContext / 4].contains {
            times.indices.contains($0) && (times[$0] / 60).rounded(.down) == (times[fix] / 60).rounded(.down)
        }
    }

    func metres(_ one: Int, _ other: Int) -> Double { points[one].metres(to: points[other]) }

    func link(_ one: Int, _ next: Int) -> Link { Link(metres: metres(one, next), from: times[one], to: times[next]) }

    private mutating func append(_ rows: Range<Int>, of block: Block, in index: LayerIndex) throws {
        let columns = try [ColumnKey.latitude, .longitude, .time, .quality].map {
            try index.column($0, of: block).numbers
        }
        let (latitudes, longitudes, seconds, packed) = (columns[0], columns[1], columns[2], columns[3])
        let plausible = FixFlag.PlausibleTimes()
        for row in rows {
            let place = Coordinate(latitude: latitudes[row], longitude: longitudes[row])
            guard place.isValid else { throw DamagedIndex() }
            let quality = FixQuality(packed: packed[row])
            points.append(EarthPoint(place))
            qualities.append(quality)
            flags.append(FixFlag(at: place, time: seconds[row], quality: quality, plausible))
        }
        times += seconds[rows]
    }

    /// Whether a block's context takes all of `neighbours`, nearest first, and would take more.
    static func looksBeyond(_ neighbours: some Sequence<Block>, step: Int, in index: LayerIndex) throws -> Bool {
        try context(among: neighbours, step: step, in: index).wantsMore
    }

    /// The rows to take from the blocks on one side, nearest first.
    private static func context(of position: Int, step: Int, in index: LayerIndex) throws -> [(Int, Range<Int>)] {
        let positions = stride(from: position + step, to: step > 0 ? index.blocks.count : -1, by: step)
        let line = positions.lazy.map { index.blocks[$0] }.prefix { $0.group == index.blocks[position].group }
        return Array(zip(positions, try context(among: line, step: step, in: index).rows))
    }

    private static func context(among neighbours: some Sequence<Block>, step: Int, in index: LayerIndex) throws -> (
        rows: [Range<Int>], wantsMore: Bool
    ) {
        var rows: [Range<Int>] = []
        var (minute, minutes, further, total) = (Double.nan, 0, 0, 0)
        var wantsMore: Bool { further < contextFixes && total < mostContext }
        for block in neighbours {
            let times = try index.column(.time, of: block).numbers
            var taken = 0
            while wantsMore, taken < times.count {
                let now = (times[step > 0 ? taken : times.count - 1 - taken] / 60).rounded(.down)
                if now != minute { (minute, minutes) = (now, minutes + 1) }
                (taken, total, further) = (taken + 1, total + 1, further + (minutes > contextMinutes ? 1 : 0))
            }
            rows.append(step > 0 ? 0..<taken : times.count - taken..<times.count)
            guard wantsMore else { break }
        }
        return (rows, wantsMore)
    }
}
