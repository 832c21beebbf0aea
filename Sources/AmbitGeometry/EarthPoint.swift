import Foundation

/// A position on the WGS 84 ellipsoid, in centimetres from the Earth's centre. Such points can be added and averaged
/// exactly, and neither 180° nor the poles are special.
@usableFromInline
package struct EarthPoint: Hashable, Sendable, BitwiseCopyable {
    @usableFromInline package var x: Int32
    @usableFromInline package var y: Int32
    @usableFromInline package var z: Int32

    private static let radius = 637_813_700.0
    private static let squaredEccentricity = 0.006_694_379_990_14

    @inlinable
    package init(x: Int32, y: Int32, z: Int32) { (self.x, self.y, self.z) = (x, y, z) }

    package init(_ coordinate: Coordinate) {
        let (latitude, longitude) = (coordinate.latitude.radians, coordinate.longitude.radians)
        let (up, out) = (sin(latitude), cos(latitude))
        let normal = Self.radius / (1 - Self.squaredEccentricity * up * up).squareRoot()
        self.init(
            x: Int32(normal * out * cos(longitude)), y: Int32(normal * out * sin(longitude)),
            z: Int32(normal * (1 - Self.squaredEccentricity) * up))
    }

    /// To six decimals, which is about ten centimetres.
    package var coordinate: Coordinate {
        let (x, y, z) = (Double(x), Double(y), Double(z))
        let latitude = atan2(z, hypot(x, y) * (1 - Self.squaredEccentricity))
        return Coordinate(
            latitude: (latitude.degrees * 1e6).rounded() / 1e6, longitude: (atan2(y, x).degrees * 1e6).rounded() / 1e6)
    }

    /// The distance over the surface, in metres.
    @inlinable
    package func metres(to other: EarthPoint) -> Double {
        let (dx, dy, dz) = (Double(x) - Double(other.x), Double(y) - Double(other.y), Double(z) - Double(other.z))
        let chord = (dx * dx + dy * dy + dz * dz).squareRoot() / 100
        // Below 30 km, the chord is within a millionth of the arc.
        return chord < 30_000 ? chord : arcMetres(to: other)
    }

    @usableFromInline
    func arcMetres(to other: EarthPoint) -> Double { coordinate.distance(to: other.coordinate) }

    /// The distance in metres to the nearest point of the straight line between two nearby points.
    @inlinable
    package func metres(toSegment start: EarthPoint, _ end: EarthPoint) -> Double {
        func offset(_ point: EarthPoint) -> SIMD3<Double> {
            SIMD3(
                Double(point.x) - Double(start.x), Double(point.y) - Double(start.y), Double(point.z) - Double(start.z))
        }
        let (run, own) = (offset(end), offset(self))
        let length = (run * run).sum()
        let rest = own - run * (length > 0 ? max(0, min(1, (own * run).sum() / length)) : 0)
        return (rest * rest).sum().squareRoot() / 100
    }

    /// Interpolates linearly, `share` of the way to a nearby point.
    @inlinable
    package func moved(towards other: EarthPoint, by share: Double) -> EarthPoint {
        func mixed(_ one: Int32, _ other: Int32) -> Int32 { Int32(Double(one) + (Double(other) - Double(one)) * share) }
        return EarthPoint(x: mixed(x, other.x), y: mixed(y, other.y), z: mixed(z, other.z))
    }
}
