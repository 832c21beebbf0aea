import AmbitFormats
import AmbitHistory
import AmbitStore

/// An object whose one member is a list.
package struct Listing<Element: JSONValue>: JSONValue {
    private let name: String
    private let elements: [Element]

    package init(_ name: String, _ elements: [Element]) { (self.name, self.elements) = (name, elements) }

    package func write(to json: inout JSONWriter) { json.object { $0.member(name, elements) } }
}

/// What `ambit places` and `GET /api/places` give.
package struct PlaceList: JSONValue {
    package let person: String?
    package let all: [VisitedPlace]
    let limit: Int?

    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("person", person)
            json.member("count", all.count)
            json.member("places", Array(all.prefix(limit ?? .max)))
        }
    }
}

/// What `ambit visits`, `GET /api/visits` and `GET /api/places/{id}` give.
package struct VisitList: JSONValue {
    package let person: String?
    package let place: VisitedPlace?
    package let all: [HistoryVisit]
    let limit: Int?

    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("person", person)
            json.member("place", place)
            json.member("count", all.count)
            json.objects("visits", Array(all.prefix(limit ?? .max))) { json, visit in
                json.times(visit.start, visit.end)
                json.member("place", visit.place)
                json.member("name", visit.name)
                json.member("mode", visit.mode?.rawValue)
            }
        }
    }
}

// Each distance is rounded to a decimetre before it is added up, so the figures that are printed add up too.
extension LocationTimeline: JSONValue {
    package func write(to json: inout JSONWriter) {
        func decimetres(_ trips: some Sequence<Trip>) -> Double {
            trips.reduce(0) { $0 + ($1.distance * 10).rounded() }
        }
        json.object { json in
            json.member("distance_m", decimetres(days.lazy.flatMap(\.trips)) / 10)
            json.modes(distances)
            json.member("person", person)
            json.objects("days", days) { json, day in
                json.member("date", day.date.description)
                json.member("distance_m", decimetres(day.trips) / 10)
                json.modes(day.distances)
                json.objects("stays", day.stays) { json, stay in
                    json.times(stay.start, stay.end)
                    json.position(stay.coordinate)
                    json.member("name", stay.name)
                    json.member("place", stay.place)
                }
                json.member("trips", day.trips)
            }
        }
    }
}

extension LocationTimeline.Trip: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.times(start, end)
            json.member("from", origin)
            json.member("to", destination)
            json.metres("distance_m", distance)
            json.metres("gap_m", gapDistance)
            json.objects("segments", segments) { json, segment in
                json.member("mode", segment.mode.rawValue)
                json.times(segment.start, segment.end)
                json.metres("distance_m", segment.distance)
            }
        }
    }
}

extension VisitedPlace: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("id", id)
            json.member("name", name)
            json.position(coordinate)
            json.member("visits", visits)
            json.member("seconds", duration.rounded())
            json.member("first", first.iso)
            json.member("last", last.iso)
            json.member("town", town)
            json.member("new", isNew)
            json.objects("roles", tenures) { json, tenure in
                json.member("role", tenure.role.rawValue)
                json.days(tenure.days)
                json.member("stated", tenure.isStated)
            }
        }
    }
}

extension HistoryReview: JSONValue {
    /// How many places a review lists, of the top ones and of the new ones.
    package static let listedPlaces = 20

    package func write(to json: inout JSONWriter) {
        func write(_ distances: [TravelMode: Double], to json: inout JSONWriter) {
            json.metres("distance_m", distances.total)
            json.modes(distances)
        }
        json.object { json in
            json.member("person", person)
            write(distances, to: &json)
            json.member("nights_away", nightsAway)
            json.member("days_without_country", daysWithoutCountry)
            json.objects("months", months) { json, month in
                json.member("month", month.id)
                write(month.distances, to: &json)
            }
            json.member("countries", countries)
            json.member("towns", towns)
            json.member("place_count", places.count)
            json.member("top_places", Array(places.prefix(Self.listedPlaces)))
            json.member("new_place_count", newPlaces.count)
            json.member("new_places", Array(newPlaces.prefix(Self.listedPlaces)))
            json.objects("days", days) { json, day in
                json.member("date", day.id.description)
                write(day.distances, to: &json)
                json.member("countries", day.countries)
                json.member("night_away", day.endsAway)
            }
        }
    }
}

extension HistoryReview.Area: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("name", name)
            json.member("country", countryCode)
            json.member("days", days.count)
            json.member("first_visit", firstVisit.description)
            json.member("new", isNew)
            json.objects("periods", periods) { $0.days($1) }
        }
    }
}

extension HeatMap: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("bbox", bounds)
            json.member("width", width)
            json.member("height", height)
            json.member("max", Double(values.max() ?? 0))
            json.member("values", base64: values)
        }
    }
}

extension RouteLine: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("mode", mode.rawValue)
            json.member("gap", isGap)
            json.member("coordinates", coordinates)
        }
    }
}

extension HistoryPerson: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("name", name)
            json.objects("devices", devices) { json, device in
                json.member("layer", device.layer)
                json.member("device", device.name)
                json.member("fixes", device.fixes)
            }
        }
    }
}

extension SavedCorrection: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("id", id)
            json.member("text", description)
        }
    }
}

extension PrivateZone: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("name", name)
            json.position(center)
            json.member("radius_m", radius)
        }
    }
}

extension JSONWriter {
    fileprivate mutating func metres(_ name: String, _ value: Double) { member(name, (value * 10).rounded() / 10) }

    fileprivate mutating func modes(_ distances: [TravelMode: Double]) {
        key("modes")
        object { json in
            for mode in TravelMode.allCases { if let metres = distances[mode] { json.metres(mode.rawValue, metres) } }
        }
    }

    fileprivate mutating func times(_ start: LocationTimeline.Moment, _ end: LocationTimeline.Moment) {
        member("start", start.iso)
        member("end", end.iso)
    }

    fileprivate mutating func days(_ days: ClosedRange<CalendarDay>) {
        member("first", days.lowerBound.description)
        member("last", days.upperBound.description)
    }
}

extension LocationTimeline.Moment {
    /// In local time, to the second.
    package var iso: String { Timestamp(seconds: date.timeIntervalSince1970.rounded(.down), utcOffset: utcOffset).iso }
}
