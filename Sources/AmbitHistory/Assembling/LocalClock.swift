import AmbitStore
import AmbitTracks
import Foundation

/// Tells the local time: by the data's own offset where it has one, and else by the zone of the place.
struct LocalClock {
    private var zones: [EarthPoint: Int] = [:]
    private var known: [TimeZone] = []
    /// For each zone, the offset at the start of the UTC days that were asked about.
    private var offsets: [[Int: Int]] = []

    mutating func offset(at mark: Mark) -> Int {
        guard mark.offset == FixQuality.unknownOffset else { return Int(mark.offset) }
        let (zone, day) = (zone(at: mark.point), CalendarDay(atClock: mark.time).number)
        let early = offset(in: zone, atStartOf: day)
        return early == offset(in: zone, atStartOf: day + 1)
            ? early : known[zone].secondsFromGMT(for: Date(timeIntervalSince1970: mark.time))
    }

    mutating func day(of mark: Mark) -> CalendarDay { CalendarDay(atClock: mark.time + Double(offset(at: mark))) }

    mutating func moment(_ mark: Mark) -> LocationTimeline.Moment {
        LocationTimeline.Moment(date: Date(timeIntervalSince1970: mark.time), utcOffset: offset(at: mark))
    }

    /// Puts both ends of a stay on one clock. They may come from two sources, or from a phone that changed its zone late.
    ///
    /// That is the place's own clock if either end has it, so that only summer time can still set them apart.
    mutating func reconcile(_ stay: inout Episode) {
        guard stay.start.offset != stay.end.offset else { return }
        let given = [stay.start, stay.end].filter { $0.offset != FixQuality.unknownOffset }
        let isPlaces = given.contains {
            Int($0.offset) == offset(at: Mark(time: $0.time, point: $0.point, offset: FixQuality.unknownOffset))
        }
        stay.start.offset = isPlaces ? FixQuality.unknownOffset : given[0].offset
        stay.end.offset = stay.start.offset
    }

    private mutating func zone(at point: EarthPoint) -> Int {
        let cell = point.snapped(toBits: 16)
        if let zone = zones[cell] { return zone }
        let zone = Atlas.timeZone(at: cell.coordinate)
        let number = known.firstIndex { $0.identifier == zone.identifier } ?? known.count
        if number == known.count {
            known.append(zone)
            offsets.append([:])
        }
        zones[cell] = number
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
    /// The middle of its cube, of 2 to the power of `bits` centimetres.
    func snapped(toBits bits: Int32) -> EarthPoint {
        func middle(_ value: Int32) -> Int32 { ((value >> bits) << bits) + (1 << (bits - 1)) }
        return EarthPoint(x: middle(x), y: middle(y), z: middle(z))
    }
}
