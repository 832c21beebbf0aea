import AmbitHistory
import AmbitStore
import AmbitSupport

/// A visited place in a list, or on the map.
package struct PlaceRow: Hashable, Sendable, Encodable {
    package let id: String
    package let name: String
    /// Nil if it is the name too.
    package let town: String?
    package let coordinate: Coordinate
    package let visits: Int
    package let seconds: Double
    /// The days of the first and the last visit, as in 2024-03-09.
    package let (first, last): (String, String)
    /// For a place that is offered as a choice, how far away it is.
    package var metres: Double?

    init(_ place: VisitedPlace) {
        (id, name, town) = (place.id, place.name ?? "Unnamed place", place.town == place.name ? nil : place.town)
        (coordinate, visits, seconds) = (place.coordinate, place.visits, place.duration)
        (first, last) = (place.first.day.description, place.last.day.description)
    }

    /// The places that a stay or a place at `point` may be given to, the nearest first.
    static func choices(near point: Coordinate, in resolved: ResolvedState) throws -> [PlaceRow] {
        let all = try resolved.places(resolved.wholeHistory())
        return all.map { (place: $0, metres: $0.coordinate.sphereDistance(to: point)) }.least(20) {
            $0.metres < $1.metres
        }.map {
            var row = PlaceRow($0.place)
            row.metres = $0.metres
            return row
        }
    }
}
