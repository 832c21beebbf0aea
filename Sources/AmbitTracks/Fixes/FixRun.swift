import AmbitGeometry
import AmbitIndex
import AmbitSupport

/// A block's fixes and their context: enough of the line before and after to find spikes, smooth jitter and detect
/// rests.
///
/// Each of those looks only a fixed distance along the line, so no result depends on where the blocks are cut.
struct FixRun {
    /// The most fixes of context on either side, which is enough at up to 30 fixes a second.
    static let maximumContext = 16_384
    /// The context that is enough at up to four fixes a second.
    static let usualContext = 2048
    /// The context is this many minutes that have fixes, and then this many more fixes. Rest detection looks 5 minutes
    /// away, smoothing one more, and spike detection some fixes beyond that.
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
        // Lines pass over flagged fixes, so the break moves on to the next good one.
        for fix in flags.indices.dropLast() where qualities[fix].followsHidden && flags[fix] != nil {
            qualities[fix + 1] = qualities[fix + 1].followingHidden
        }
    }

    func waypoint(_ fix: Int) -> Waypoint {
        let isSteady = [fix - 1, fix + 1].contains {
            points.indices.contains($0) && flags[$0] == nil && link(min(fix, $0), max(fix, $0)) != .impossible
        }
        return Waypoint(
            time: times[fix], point: points[fix], steadiness: isSteady ? 1 : 0,
            followsHidden: qualities[fix].followsHidden ? 1 : 0)
    }

    /// Whether the minute around `fix` has too many fixes for the blocks on both sides of it to see it whole.
    func splitsMinute(at fix: Int) -> Bool {
        [fix - Self.maximumContext / 4, fix + Self.maximumContext / 4].contains {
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

    /// Whether a block's context covers all of `neighbours`, which come nearest first, and reaches beyond them.
    static func contextExtends(past neighbours: some Sequence<Block>, step: Int, in index: LayerIndex) throws -> Bool {
        try context(among: neighbours, step: step, in: index).wantsMore
    }

    /// The blocks and rows of the context on one side, nearest first. `step` is -1 for before and 1 for after.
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
        var wantsMore: Bool { further < contextFixes && total < maximumContext }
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

// A spike is a few fixes that jump away from the line and back, at a speed that the fixes around them make implausible.
extension FixRun {
    /// The most fixes that one spike may have.
    private static let longestSpike = 8
    /// How many fixes on either side of a spike's first are examined.
    private static let examinedFixes = 32
    /// In metres. A smaller jump is jitter, which smoothing deals with.
    private static let minimumJump = 50.0

    /// All spikes are found before any is flagged, so flagging one cannot set off a chain of others.
    fileprivate mutating func flagSpikes() {
        let usable = flags.indices.filter { flags[$0] == nil && !times[$0].isNaN }
        var spikes: [Int] = []
        for rank in usable.indices.dropFirst() where metres(usable[rank - 1], usable[rank]) > Self.minimumJump {
            let near = usable[max(0, rank - 16)..<min(usable.count, rank + 16)]
                .drop { $0 < usable[rank] - Self.examinedFixes }.prefix { $0 <= usable[rank] + Self.examinedFixes }
            guard near.startIndex < rank else { continue }
            let ends = rank + 1..<max(rank + 1, min(near.endIndex, rank + Self.longestSpike + 1))
            if let end = ends.first(where: { isExcursion(rank..<$0, among: near) }) {
                spikes += near[rank..<end]
            } else if link(near[rank - 1], near[rank]) == .impossible {
                spikes += stranded(byJumpTo: rank, among: near)
            }
        }
        for fix in spikes where qualities[fix].mark != .good { flags[fix] = .spike }
    }

    private func seconds(_ one: Int, _ next: Int) -> Double { Link.seconds(from: times[one], to: times[next]) }

    private func speed(_ one: Int, _ next: Int) -> Double { metres(one, next) / seconds(one, next) }

    /// Whether the fixes `near[run]` are a jump away from the line and back that is too fast to be true.
    private func isExcursion(_ run: Range<Int>, among near: ArraySlice<Int>) -> Bool {
        let (before, first, last, after) = (
            near[run.lowerBound - 1], near[run.lowerBound], near[run.upperBound - 1], near[run.upperBound]
        )
        let (out, back, direct) = (metres(before, first), metres(last, after), metres(before, after))
        guard back > Self.minimumJump, out + back > 1.8 * direct, times[before] != times[after] else { return false }
        let (outward, homeward) = (speed(before, first), speed(last, after))
        let duration = seconds(before, after)

        // After 45 minutes a flight is possible, so the speed limit rises from 70 to 340 metres a second.
        let isTooFast = { (speed: Double, seconds: Double) in speed > (seconds < 2700 ? 70 : 340) }
        var isSpike =
            min(out, back) > max(100, 3 * direct)
            && (isTooFast(outward, seconds(before, first)) || isTooFast(homeward, seconds(last, after)))
        if !isSpike, duration <= (run.count == 1 ? 1260 : 300) {
            let usual = max(
                usualSpeed(near[..<run.lowerBound].suffix(4)), usualSpeed(near[run.upperBound...].prefix(4)))
            isSpike = min(outward, homeward) > (duration <= 300 ? 1.6 * usual + 4 : 2 * usual + 8)
        }
        guard isSpike else { return false }
        // Between two spikes to the same wrong place, the good fixes look like an excursion. So the majority of the
        // nearby fixes decides which side is true.
        let onExcursionSide = near.count {
            min(metres($0, first), metres($0, last)) < min(metres($0, before), metres($0, after))
        }
        return 2 * onExcursionSide <= near.count
    }

    /// The median speed of the steps, which another spike nearby does not raise.
    private func usualSpeed(_ fixes: ArraySlice<Int>) -> Double {
        let speeds = zip(fixes, fixes.dropFirst()).map { speed($0, $1) }.sorted()
        return speeds.isEmpty ? 0 : speeds[(speeds.count - 1) / 2]
    }

    /// The one or two fixes that an impossible jump cuts off at the start or the end of a recording, such as the stale
    /// position that a phone gives when it wakes.
    private func stranded(byJumpTo rank: Int, among near: ArraySlice<Int>) -> ArraySlice<Int> {
        func isConnected(_ later: Int) -> Bool {
            seconds(near[later - 1], near[later]) <= 600 && link(near[later - 1], near[later]) != .impossible
        }
        var (start, end) = (rank - 1, rank + 1)
        while start > near.startIndex, isConnected(start) { start -= 1 }
        while end < near.endIndex, isConnected(end) { end += 1 }
        let (earlier, later) = (near[start..<rank], near[rank..<end])
        if earlier.count <= 2, later.count > earlier.count + 1 { return earlier }
        return later.count <= 2 && earlier.count > later.count + 1 ? later : []
    }
}
