import Foundation

/// A circle, such as one around a home, whose records are left out of every export.
public struct PrivateZone: Hashable, Sendable, Identifiable {
    static let table = "ambit_zones"

    /// What it is called. No two zones of a store have the same name.
    public var name: String
    /// Its middle.
    public var center: Coordinate
    /// In metres.
    public var radius: Double

    /// Creates exactly this circle.
    public init(_ name: String, center: Coordinate, radius: Double) {
        (self.name, self.center, self.radius) = (name, center, radius)
    }

    /// Creates a zone that hides all within `distance` metres of a place, without pointing to it.
    ///
    /// Exported lines end on a zone's edge, which gives its middle away. So this one is half as wide again, and its
    /// middle is moved at random.
    public init(_ name: String, hiding place: Coordinate, within distance: Double = 200) {
        let (bearing, metres) = (
            Double.random(in: 0..<2 * .pi), distance * 0.49 * Double.random(in: 0...1).squareRoot()
        )
        let degrees = metres / 111_320
        let moved = Coordinate(
            latitude: place.latitude + degrees * cos(bearing),
            longitude: Coordinate.wrap(
                longitude: place.longitude + degrees * sin(bearing) / cos(place.latitude * .pi / 180)))
        // Next to a pole, a step in degrees may go anywhere.
        let isNear = place.isValid && moved.isValid && moved.distance(to: place) <= distance / 2
        self.init(name, center: isNear ? moved : place, radius: 1.5 * distance)
    }

    /// Its name.
    public var id: String { name }

    /// The area that it covers.
    public var region: Region { .circle(center: center, radius: radius) }

    /// A read-only store's connection has an empty table of the same name, so it must say `main.ambit_zones`.
    static func all(on connection: Connection, in table: String = table) throws -> [PrivateZone] {
        try connection.all("SELECT name, latitude, longitude, radius FROM \(table) ORDER BY name") { row in
            // A zone that cannot be read must stop an export, which would otherwise hold what the zone hides.
            guard let name = row.text(0), let center = row.coordinate(1), row.number(3) > 0 else {
                throw AmbitError(
                    .storage, about: row.text(0),
                    "The private zone \((row.text(0) ?? "").quoted) is damaged; expected a position and a radius. "
                        + "Remove it, or add it again.")
            }
            return PrivateZone(name, center: center, radius: row.number(3))
        }
    }
}
