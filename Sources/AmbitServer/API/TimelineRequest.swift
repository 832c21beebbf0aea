import AmbitFormats
import AmbitHistory
import AmbitStore

/// The flags of `ambit timeline`, and the parameters of `GET /api/timeline`.
package struct TimelineRequest {
    private let (start, end): (TimelineLimit?, TimelineLimit?)
    private let layers: [String]

    package init(_ values: [(name: String, value: String)], prefix: String = "") throws {
        let parameters = try ViewParameters(values, prefix: prefix, taking: ["from", "to", "layer"])
        (start, end, layers) = try (parameters.limit("from"), parameters.limit("to"), parameters.query().layers ?? [])
    }

    package func answer(from store: Store) throws -> LocationTimeline {
        try store.read { try $0.timeline(from: start, to: end, layers: layers.isEmpty ? nil : layers) }
    }
}

// Each distance is rounded to a decimetre before it is added up, so the figures that are printed add up too.
extension LocationTimeline: JSONValue {
    package func write(to json: inout JSONWriter) {
        func decimetres(_ day: Day) -> Double { day.trips.reduce(0) { $0 + ($1.distance * 10).rounded() } }
        json.object { json in
            json.member("distance_m", days.reduce(0) { $0 + decimetres($1) } / 10)
            json.objects("days", days) { json, day in
                json.member("date", day.date.description)
                json.member("distance_m", decimetres(day) / 10)
                json.objects("stays", day.stays) { json, stay in
                    json.member("start", stay.start.iso)
                    json.member("end", stay.end.iso)
                    json.position(stay.coordinate)
                    json.member("name", stay.name)
                }
                json.objects("trips", day.trips) { json, trip in
                    json.member("start", trip.start.iso)
                    json.member("end", trip.end.iso)
                    json.member("from", trip.origin)
                    json.member("to", trip.destination)
                    json.member("distance_m", (trip.distance * 10).rounded() / 10)
                    json.member("gap_m", (trip.gapDistance * 10).rounded() / 10)
                }
            }
        }
    }
}

extension LocationTimeline.Moment {
    /// In local time, to the second.
    package var iso: String { Timestamp(seconds: date.timeIntervalSince1970.rounded(.down), utcOffset: utcOffset).iso }
}
