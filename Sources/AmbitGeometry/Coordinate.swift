import Foundation

/// A position on Earth, in WGS 84 degrees.
public struct Coordinate: Hashable, Sendable, Codable {
    /// Degrees north of the equator, from -90 to 90.
    public var latitude: Double
    /// Degrees east of Greenwich, from -180 to 180.
    public var longitude: Double

    /// Creates a coordinate without checking it. A store refuses one that is not ``isValid``.
    public init(latitude: Double, longitude: Double) {
        self.latitude = latitude
        self.longitude = longitude
    }

    /// Whether both numbers are in range.
    public var isValid: Bool { abs(latitude) <= 90 && abs(longitude) <= 180 }

    /// This position with a longitude of up to ±360 wrapped into range, or nil if it is impossible.
    package var wrapped: Coordinate? {
        guard abs(latitude) <= 90, abs(longitude) <= 360 else { return nil }
        return Coordinate(latitude: latitude, longitude: Coordinate.wrap(longitude: longitude))
    }

    /// Leaves a longitude that is in range untouched, so both 180 and -180 survive.
    package static func wrap(longitude: Double) -> Double {
        abs(longitude) <= 180 ? longitude : longitude.remainder(dividingBy: 360)
    }
}

extension Coordinate {
    private static let equatorialRadius = 6_378_137.0
    private static let flattening = 1 / 298.257_223_563
    private static let meanRadius = 6_371_008.8

    /// Returns the length in metres of the shortest path to `other` on the WGS 84 ellipsoid.
    ///
    /// The result is good to a millimetre, except between nearly opposite points, where it is within 0.2%.
    public func distance(to other: Coordinate) -> Double {
        ellipsoidDistance(to: other) ?? sphereDistance(to: other)
    }

    /// How many metres the width of the Web Mercator world stands for at this latitude.
    package var metresPerWorld: Double { 2 * .pi * Self.equatorialRadius * cos(latitude.radians) }

    /// The great-circle distance in metres, which is within 0.6% of the true one.
    package func sphereDistance(to other: Coordinate) -> Double {
        let north = sin((other.latitude - latitude).radians / 2)
        let east = sin((other.longitude - longitude).radians / 2)
        let chord = north * north + cos(latitude.radians) * cos(other.latitude.radians) * east * east
        return 2 * Self.meanRadius * asin(min(1, chord.squareRoot()))
    }

    /// Vincenty's inverse method. It does not converge for nearly opposite points, and then gives nil.
    private func ellipsoidDistance(to other: Coordinate) -> Double? {
        let f = Self.flattening
        let u1 = atan((1 - f) * tan(latitude.radians))
        let u2 = atan((1 - f) * tan(other.latitude.radians))
        let (sinU1, cosU1, sinU2, cosU2) = (sin(u1), cos(u1), sin(u2), cos(u2))
        let difference = Self.wrap(longitude: other.longitude - longitude).radians
        var lambda = difference
        for _ in 0..<100 {
            let sinSigma = hypot(cosU2 * sin(lambda), cosU1 * sinU2 - sinU1 * cosU2 * cos(lambda))
            let cosSigma = sinU1 * sinU2 + cosU1 * cosU2 * cos(lambda)
            guard sinSigma > 0 else { return cosSigma > 0 ? 0 : nil }
            let sigma = atan2(sinSigma, cosSigma)
            let sinAlpha = cosU1 * cosU2 * sin(lambda) / sinSigma
            let cos2Alpha = 1 - sinAlpha * sinAlpha
            let cosMid = cos2Alpha > 0 ? cosSigma - 2 * sinU1 * sinU2 / cos2Alpha : 0
            let cos2Mid = 2 * cosMid * cosMid - 1
            let c = f / 16 * cos2Alpha * (4 + f * (4 - 3 * cos2Alpha))
            let arc = sigma + c * sinSigma * (cosMid + c * cosSigma * cos2Mid)
            let next = difference + (1 - c) * f * sinAlpha * arc
            if abs(next - lambda) < 1e-12 {
                let root = (1 + cos2Alpha * f * (2 - f) / ((1 - f) * (1 - f))).squareRoot()
                let k = (root - 1) / (root + 1)
                let (a, b) = ((1 + k * k / 4) / (1 - k), k * (1 - 3 * k * k / 8))
                let third = b / 6 * cosMid * (4 * sinSigma * sinSigma - 3) * (2 * cos2Mid - 1)
                let correction = b * sinSigma * (cosMid + b / 4 * (cosSigma * cos2Mid - third))
                return Self.equatorialRadius * (1 - f) * a * (sigma - correction)
            }
            lambda = next
        }
        return nil
    }
}

extension Double {
    var radians: Double { self * .pi / 180 }
    var degrees: Double { self * 180 / .pi }
}
