import AmbitStore
import Foundation

extension TimeZone {
    /// Reads a name such as `Europe/Oslo`, an offset such as `+09:00` or `UTC-5`, or the zone at the end of a time.
    init?(spelled text: String) {
        let time = Timestamp(iso: "2000-01-01 00:00 " + text) ?? Timestamp(iso: text)
        // Europe's abbreviations also name zones with daylight saving. Other short names would be misread as zones.
        if time == nil && text.count > 4 || ["CET", "EET", "WET"].contains(text) {
            self.init(identifier: text)
        } else if let time, !time.isZoneless {
            self.init(secondsFromGMT: time.utcOffset ?? 0)
        } else {
            return nil
        }
    }
}

/// Turns the local times of one column into instants, in the order of their rows. One thread at a time may use it.
final class ZoneResolver {
    /// How many seconds one unit of a numeric offset is.
    private let offsetUnit: Double
    private var zones: [ArraySlice<UInt8>: TimeZone?] = [:]
    /// A day on which a zone's offset does not change. Asking the zone about every row would be slow.
    private var steadyDay: (zone: TimeZone, day: Double, offset: Int)?
    private var previous: Double?
    private var previousRow = 0
    private var isRising = true

    init(offsetUnit: Double = 3600) { self.offsetUnit = offsetUnit }

    /// The zone that a cell names.
    func zone(_ text: ArraySlice<UInt8>) -> TimeZone? {
        if let known = zones[text] { return known }
        let number = NumberSpelling.allCases.lazy.compactMap { $0.lenientNumber(text) }.first
        // +0530 is hours and minutes, and no count of either.
        let isClock = text.count == 5 && "+-".utf8.contains(text[text.startIndex]) && offsetUnit == 3600
        let zone: TimeZone?
        if let number, !isClock || number != number.rounded() {
            zone = abs(number * offsetUnit) <= 50_400 ? TimeZone(secondsFromGMT: Int(number * offsetUnit)) : nil
        } else {
            zone = text.count < 48 ? TimeZone(spelled: String(utf8: text)) : nil
        }
        if zones.count < 1000 { zones[ArraySlice(Array(text))] = .some(zone) }
        return zone
    }

    /// `row` says how far through its file the record is. It is nil for a record that is read out of turn.
    func instant(of time: Timestamp, in zone: TimeZone, row: Int?) -> Timestamp {
        if row ?? -1 < previousRow { (previous, isRising) = (nil, true) }
        previousRow = row ?? .max
        let result = reading(of: time, in: zone)
        if let previous, previous != result.seconds { isRising = result.seconds > previous }
        previous = result.seconds
        return result
    }

    private func reading(of time: Timestamp, in zone: TimeZone) -> Timestamp {
        let day = (time.seconds / 86_400).rounded(.down)
        if steadyDay?.day != day || steadyDay?.zone != zone {
            let offsets = [day - 1, day + 2].map { zone.secondsFromGMT(for: Date(timeIntervalSince1970: $0 * 86_400)) }
            steadyDay = offsets[0] == offsets[1] ? (zone, day, offsets[0]) : nil
        }
        if let offset = steadyDay?.offset {
            return Timestamp(seconds: time.seconds - Double(offset), utcOffset: offset)
        }
        // A log goes through autumn's repeated hour twice, so the right reading is the one that carries on its order.
        let readings = time.readings(in: zone)
        guard let previous else { return readings[0] }
        return (isRising ? readings.first { $0.seconds >= previous } : readings.last { $0.seconds <= previous })
            ?? readings[0]
    }
}
