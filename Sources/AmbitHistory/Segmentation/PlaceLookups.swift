import AmbitStore
import AmbitTracks
import Foundation

/// Finds the UTC offset of a moment: the data's own if it has one, and otherwise that of the place's time zone.
struct UTCOffsetResolver {
    private var zones: [EarthPoint: Int] = [:]
    private var known: [TimeZone] = []
    /// For each zone, the offset at the start of the UTC days that were asked about.
    private var offsets: [[Int: Int]] = []

    mutating func offset(at sample: TimedPoint) -> Int {
        guard sample.offset == FixQuality.unknownOffset else { return Int(sample.offset) }
        let (zone, day) = (zone(at: sample.point), CalendarDay(atClock: sample.time).number)
        let early = offset(in: zone, atStartOf: day)
        return early == offset(in: zone, atStartOf: day + 1)
            ? early : known[zone].secondsFromGMT(for: Date(timeIntervalSince1970: sample.time))
    }

    mutating func day(of sample: TimedPoint) -> CalendarDay {
        CalendarDay(atClock: sample.time + Double(offset(at: sample)))
    }

    mutating func moment(_ sample: TimedPoint) -> LocationTimeline.Moment {
        LocationTimeline.Moment(date: Date(timeIntervalSince1970: sample.time), utcOffset: offset(at: sample))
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
    /// The centre of the grid cell that holds the point. A cell is 2 to the power of `bits` centimetres wide.
    func snapped(toBits bits: Int32) -> EarthPoint {
        func middle(_ value: Int32) -> Int32 { ((value >> bits) << bits) + (1 << (bits - 1)) }
        return EarthPoint(x: middle(x), y: middle(y), z: middle(z))
    }
}

/// Names stays: after the user's own pin, else any named place of the store, else the town.
struct StayNamer {
    private static let reach = 100.0

    private let snapshot: StoreSnapshot
    private let layers: [Layer]
    private var known: [EarthPoint: String?] = [:]

    init(in snapshot: StoreSnapshot) throws {
        self.snapshot = snapshot
        layers = try snapshot.layers().filter { $0.kind == .places && $0.bounds != nil }
    }

    mutating func name(at point: EarthPoint) throws -> String? {
        // Names are cached by cells of about ten metres, since people return to the same places.
        let cell = point.snapped(toBits: 10)
        if let name = known[cell] { return name }
        let name = try placeName(near: cell.coordinate) ?? Atlas.town(near: cell.coordinate)?.name
        known[cell] = name
        return name
    }

    private func placeName(near place: Coordinate) throws -> String? {
        let nearby = layers.filter {
            place.latitude > ($0.bounds?.south ?? 0) - 0.001 && place.latitude < ($0.bounds?.north ?? 0) + 0.001
        }
        let found = try nearby.flatMap { layer in
            var query = Query(layers: [layer.name])
            query.limit = 3
            return try Plan(in: snapshot).nearest(to: place, query).compactMap { record, metres in
                record.name.flatMap {
                    metres <= Self.reach && !$0.allSatisfy(\.isWhitespace)
                        ? (layer.isImported ? 1 : 0, metres, $0) : nil
                }
            }
        }
        return found.min { $0 < $1 }?.2
    }
}
