import AmbitSupport
import Foundation

/// One position of a track.
public struct Fix: Hashable, Sendable {
    /// Where it was.
    public var coordinate: Coordinate
    /// When. A line in which any fix lacks a time runs in the order that its fixes were added.
    public var time: Date?
    /// The radius of uncertainty, in metres.
    public var accuracy: Double?
    /// The height, in metres.
    public var altitude: Double?
    /// The speed, in metres a second.
    public var speed: Double?
    /// What recorded it. Fixes of different devices are never joined.
    public var device: String?

    /// Creates a fix.
    public init(
        _ coordinate: Coordinate, time: Date? = nil, accuracy: Double? = nil, altitude: Double? = nil,
        speed: Double? = nil, device: String? = nil
    ) {
        (self.coordinate, self.time, self.device) = (coordinate, time, device)
        (self.accuracy, self.altitude, self.speed) = (accuracy, altitude, speed)
    }
}

extension Fix {
    /// The `ambit_key` of a timed fix. It rises with time, so that a track's keys enter their index in order.
    static func key(at coordinate: Coordinate, seconds: Double, device: String?) -> Int64 {
        var hash = StableHash(device ?? "")
        for number in [coordinate.latitude, coordinate.longitude, seconds] { hash.add(number) }
        return lowestKey(at: seconds) | Int64(hash.value >> 34)
    }

    /// The lowest key that a fix within this second can have.
    static func lowestKey(at seconds: Double) -> Int64 { Int64(seconds.rounded(.down)) << 30 }
}
