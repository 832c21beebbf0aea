import AmbitHistory
import AmbitServer
import AmbitStore
import Foundation

/// The places, visits and figures of a location history, for people to read.
enum HistoryText {
    static func places(_ places: [VisitedPlace], limit: Int) -> String {
        guard !places.isEmpty else { return "No places. A place needs a stay of five minutes or more." }
        let rows = places.prefix(limit).map { place in
            let town = place.town.flatMap { $0 == place.name ? nil : ", \($0)" } ?? ""
            return [
                (place.name ?? "Unnamed") + town, place.visits.grouped, duration(place.duration),
                place.first.day.description,
                place.last.day.description, position(place.coordinate), place.id,
            ]
        }
        return table(["PLACE", "VISITS", "TIME", "FIRST", "LAST", "LON,LAT", "ID"], rows, rightAligned: [1, 2])
            + total(places.count, "place", shown: rows.count)
    }

    static func visits(_ visits: [HistoryVisit], limit: Int) -> String {
        guard !visits.isEmpty else { return "No visits." }
        let rows = visits.prefix(limit).map { visit in
            [
                visit.day.description, String(visit.start.iso.dropFirst(11).prefix(5)),
                visit.mode == nil ? duration(visit.end.date.timeIntervalSince(visit.start.date)) : "",
                visit.mode.map { "passed through (\($0))" } ?? visit.name ?? "stay",
            ]
        }
        return table(["DAY", "FROM", "FOR", "WHAT"], rows, rightAligned: [2])
            + total(visits.count, "visit", shown: rows.count)
    }

    static func review(_ review: HistoryReview) -> String {
        guard let first = review.days.first, let last = review.days.last else {
            return "Nothing is known of these days."
        }
        let modes = TravelMode.allCases.filter { review.distances[$0] != nil }
        let months = (review.months.map { ($0.id, $0.distances) } + [("Total", review.distances)]).map {
            name, distances in
            [name] + modes.map { distances[$0].map(length) ?? "" } + [length(distances.total)]
        }
        func areas(_ title: String, _ areas: some Sequence<HistoryReview.Area>) -> String {
            let rows = areas.map { [$0.name, $0.days.count.grouped, $0.firstVisit.description, $0.isNew ? "new" : ""] }
            return table([title, "DAYS", "FIRST VISIT"], rows, rightAligned: [1])
        }
        func ranking(_ title: String, _ places: [VisitedPlace]) -> String {
            let rows = places.prefix(10).map {
                [$0.name ?? position($0.coordinate), $0.visits.grouped, duration($0.duration)]
            }
            return table([title, "VISITS", "TIME"], rows, rightAligned: [1, 2])
        }
        let sections = [
            "\(first.id) to \(last.id): \(length(review.distances.total)), \(review.places.count.counting("place")) of which "
                + "\(review.newPlaces.count.grouped) new, \(review.towns.count.counting("town")), and \(review.nightsAway.counting("night")) away.",
            table(
                ["MONTH"] + modes.map { $0.rawValue.uppercased() } + ["ALL"], months,
                rightAligned: Set(1...modes.count + 1)),
            areas("COUNTRY", review.countries), daysWithoutCountry(in: review) ?? "",
            areas("TOWN", review.towns.prefix(10)),
            ranking("TOP PLACE", review.places), ranking("NEW PLACE", review.newPlaces),
        ]
        return sections.filter { !$0.isEmpty }.joined(separator: "\n\n")
    }

    static func daysWithoutCountry(in review: HistoryReview) -> String? {
        review.daysWithoutCountry == 0 ? nil : "No country is known for \(review.daysWithoutCountry.counting("day"))."
    }

    static func hottestCells(of map: HeatMap, isTime: Bool) -> String {
        let used = map.values.indices.filter { map.values[$0] > 0 }.sorted {
            (map.values[$1], $0) < (map.values[$0], $1)
        }
        guard !used.isEmpty else { return "Nothing was recorded in this box." }
        let rows = used.prefix(20).map { cell in
            let value = Double(map.values[cell])
            return [position(map.center(ofCell: cell)), isTime ? duration(value) : Int(value).grouped]
        }
        return table(["LON,LAT", isTime ? "TIME" : "PASSAGES"], rows, rightAligned: [1])
            + "\n\nThe highest of \(used.count.counting("cell")). --json gives the whole grid."
    }

    static func people(_ people: [HistoryPerson]) -> String {
        let rows = people.flatMap { person in
            person.devices.map { [person.name, $0.layer, $0.name ?? "", $0.fixes.grouped] }
        }
        return rows.isEmpty
            ? "The store has no location history."
            : table(["PERSON", "TRACK", "DEVICE", "FIXES"], rows, rightAligned: [3])
    }

    static func zones(_ zones: [PrivateZone]) -> String {
        let rows = zones.map { [$0.name, position($0.center), length($0.radius)] }
        return rows.isEmpty ? "No private zones." : table(["ZONE", "LON,LAT", "RADIUS"], rows, rightAligned: [2])
    }

    static func length(_ metres: Double) -> String {
        metres < 995
            ? "\(Int((metres / 10).rounded()) * 10) m"
            : metres < 99_950
                ? String(format: "%.1f km", metres / 1000) : "\(Int((metres / 1000).rounded()).grouped) km"
    }

    private static func duration(_ seconds: Double) -> String {
        let minutes = Int((seconds / 60).rounded())
        return minutes < 60
            ? "\(minutes) min"
            : minutes < 6000 ? "\(minutes / 60) h \(minutes % 60) min" : "\((minutes / 60).grouped) h"
    }

    private static func position(_ place: Coordinate) -> String {
        String(format: "%.5f,%.5f", place.longitude, place.latitude)
    }

    /// Empty if there are no rows.
    private static func table(_ header: [String], _ rows: [[String]], rightAligned: Set<Int>) -> String {
        rows.isEmpty ? "" : Table([header] + rows, rightAligned: rightAligned).text
    }

    private static func total(_ count: Int, _ noun: String, shown: Int) -> String {
        "\n\n\(count.counting(noun))." + (shown < count ? " --limit lists more than these \(shown.grouped)." : "")
    }
}
