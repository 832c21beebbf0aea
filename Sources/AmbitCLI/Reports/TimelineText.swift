import AmbitHistory
import AmbitServer
import AmbitStore
import AmbitSupport
import Foundation

/// A timeline for people to read: a week or less in full, and anything longer with a line for each day.
struct TimelineText {
    let timeline: LocationTimeline

    var text: String {
        guard !timeline.days.isEmpty else {
            return "No stays or trips. A timeline needs fixes with times, and --to is the day after the last."
        }
        let byMode = TravelMode.allCases.compactMap { mode in timeline.distances[mode].map { (mode, $0) } }
        let total =
            "\(HistoryText.length(timeline.distance)) in \(timeline.days.count.counting("day"))."
            + (byMode.isEmpty ? "" : " By mode: \(Self.modes(byMode)).")
        guard timeline.days.count > 7 else {
            return (timeline.days.map(Self.inFull) + [total]).joined(separator: "\n\n")
        }
        let rows = timeline.days.map { day in
            let names = day.stays.compactMap(\.name).uniqued()
            return [
                day.date.description, HistoryText.length(day.distance), day.stays.count.grouped,
                day.trips.count.grouped,
                names.prefix(4).joined(separator: ", "),
            ]
        }
        return Table([["DAY", "DISTANCE", "STAYS", "TRIPS", "PLACES"]] + rows, rightAligned: [1, 2, 3]).text + "\n\n"
            + total
    }

    private static func inFull(_ day: LocationTimeline.Day) -> String {
        func row(_ start: LocationTimeline.Moment, _ end: LocationTimeline.Moment, _ kind: String, _ detail: String)
            -> (Date, [String])
        {
            // A time on another day has its date.
            let clocks = [start, end].map { moment in
                (moment.iso.hasPrefix(day.date.description) ? "" : moment.iso.dropFirst(5).prefix(5) + " ")
                    + moment.iso.dropFirst(11).prefix(5)
            }
            return (start.date, ["  " + clocks[0], "to", String(clocks[1]), kind, detail])
        }
        let stays = day.stays.map {
            row(
                $0.start, $0.end, "stay",
                $0.name ?? "\($0.coordinate.latitude.asText), \($0.coordinate.longitude.asText)")
        }
        let trips = day.trips.map {
            row(
                $0.start, $0.end, "trip",
                HistoryText.length($0.distance)
                    + ($0.gapDistance > 0 ? ", with \(HistoryText.length($0.gapDistance)) not recorded" : "")
                    + " (\(modes($0.segments.map { ($0.mode, $0.distance) })))")
        }
        return "\(day.date)  \(HistoryText.length(day.distance))\n"
            + Table((trips + stays).sorted { $0.0 < $1.0 }.map(\.1), rightAligned: [0, 2]).text
    }

    /// As in "walk 400 m, vehicle 12.0 km", or just the mode if there is only one.
    private static func modes(_ parts: [(mode: TravelMode, metres: Double)]) -> String {
        parts.map { $0.mode.rawValue + (parts.count > 1 ? " " + HistoryText.length($0.metres) : "") }.joined(
            separator: ", ")
    }
}
