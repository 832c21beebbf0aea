import AmbitStore
import AmbitSupport
import AmbitTracks
import Foundation

/// Finds the UTC offset of a moment: the data's own if it has one, and otherwise that of the place's time zone.
struct UTCOffsetResolver {
    private var zones = IntegerTable()
    private var known: [TimeZone] = []
    private var numbers: [String: Int] = [:]
    /// For each zone, the offset at the start of the UTC days that were asked about.
    private var offsets: [[Int: Int]] = []
    /// The latest answer that holds for a whole day of UTC. Most questions are about the same zone and day again.
    private var latest = (zone: -1, day: 0, offset: 0)

    mutating func offset(at sample: TimedPoint) -> Int {
        guard sample.offset == FixQuality.unknownOffset else { return Int(sample.offset) }
        let (zone, day) = (zone(at: sample.point), CalendarDay(atClock: sample.time).number)
        if (zone, day) == (latest.zone, latest.day) { return latest.offset }
        let early = offset(in: zone, atStartOf: day)
        guard early == offset(in: zone, atStartOf: day + 1) else {
            return known[zone].secondsFromGMT(for: Date(timeIntervalSince1970: sample.time))
        }
        latest = (zone, day, early)
        return early
    }

    mutating func day(of sample: TimedPoint) -> CalendarDay {
        CalendarDay(atClock: sample.time + Double(offset(at: sample)))
    }

    /// Puts both ends of a stay on one clock. They may come from two sources, or from a phone that changed its zone late.
    ///
    /// The place's own zone is used if either end agrees with it, so that only daylight saving can still make them
    /// differ.
    mutating func reconcile(_ stay: inout Episode) {
        guard stay.start.offset != stay.end.offset else { return }
        let given = [stay.start, stay.end].filter { $0.offset != FixQuality.unknownOffset }
        let isPlaces = given.contains {
            Int($0.offset) == offset(at: TimedPoint(time: $0.time, point: $0.point, offset: FixQuality.unknownOffset))
        }
        stay.start.offset = isPlaces ? FixQuality.unknownOffset : given[0].offset
        stay.end.offset = stay.start.offset
    }

    private mutating func zone(at point: EarthPoint) -> Int {
        if let zone = zones[point.cell(ofBits: 16)] { return zone }
        let zone = Atlas.timeZone(at: point.snapped(toBits: 16).coordinate)
        let number = numbers[zone.identifier] ?? known.count
        if number == known.count {
            numbers[zone.identifier] = number
            known.append(zone)
            offsets.append([:])
        }
        zones.insert(number, for: point.cell(ofBits: 16))
        return number
    }

    private mutating func offset(in zone: Int, atStartOf day: Int) -> Int {
        if let offset = offsets[zone][day] { return offset }
        let offset = known[zone].secondsFromGMT(for: Date(timeIntervalSince1970: Double(day) * 86_400))
        offsets[zone][day] = offset
        return offset
    }
}

extension EarthPoint {
    /// The centre of the grid cell that holds the point. A cell is 2 to the power of `bits` centimetres wide.
    func snapped(toBits bits: Int32) -> EarthPoint {
        func middle(_ value: Int32) -> Int32 { ((value >> bits) << bits) + (1 << (bits - 1)) }
        return EarthPoint(x: middle(x), y: middle(y), z: middle(z))
    }

    /// The number of that cell, for 11 bits or more.
    func cell(ofBits bits: Int32) -> UInt64 {
        func part(_ value: Int32) -> UInt64 { UInt64(UInt32(bitPattern: value) >> UInt32(bits)) }
        return part(x) << 42 | part(y) << 21 | part(z)
    }
}
