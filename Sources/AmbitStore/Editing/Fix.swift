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
