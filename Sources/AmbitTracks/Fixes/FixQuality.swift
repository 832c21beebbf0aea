import AmbitGeometry
import Foundation

/// A GPS fix's accuracy, UTC offset and marks, packed into one number so that they take one column.
package struct FixQuality {
    /// A user's or an app's ruling on the fix, which overrides the automatic checks of its position.
    package enum Mark: UInt64 {
        case none, bad, good
    }

    /// Stands for an offset from UTC that is not known.
    package static let unknownOffset = Int32.min

    package let packed: Double

    package init(packed: Double) { self.packed = packed >= 0 && packed < 0x1p52 ? packed : 0 }

    /// NaN stands for an accuracy or an offset that is not known.
    package init(accuracy: Double, utcOffset: Double, mark: Mark) {
        let decimetres = accuracy > 0 ? UInt64(min(accuracy * 10, 1e6).rounded(.up)) : 0
        let offset = abs(utcOffset) < 86_400 ? UInt64(utcOffset + 86_401) : 0
        packed = Double(decimetres << 20 | offset << 2 | mark.rawValue)
    }

    /// In metres, or 0 if it is not known.
    var accuracy: Double { Double(UInt64(packed) >> 20 & 0xF_FFFF) / 10 }
    var mark: Mark { Mark(rawValue: UInt64(packed) & 3) ?? .none }

    /// Whether the fixes just before it are hidden, so that no line may lead to it. This is never saved.
    var followsHidden: Bool { UInt64(packed) >> 40 & 1 == 1 }
    package var followingHidden: FixQuality { FixQuality(packed: Double(UInt64(packed) | 1 << 40)) }

    var utcOffset: Int32 {
        let offset = Int32(UInt64(packed) >> 2 & 0x3_FFFF)
        return offset == 0 ? FixQuality.unknownOffset : offset - 86_401
    }
}

/// Why a fix is left out of lines and distances.
package enum FixFlag: UInt16 {
    case marked, zeroPosition, wrongTime, poorAccuracy, spike

    private static let worstAccuracy = 200.0

    /// Rules out times far in the future, before the year 68, or in 1970, which a clock shows if it was never set.
    /// Other times before 1970 are real, as in a ship's log.
    struct PlausibleTimes {
        private let latest = Date().timeIntervalSince1970 + 5 * 365 * 86_400

        func excludes(_ time: Double) -> Bool {
            time > latest || time > -86_400 && time < 365 * 86_400 || time < -6e10
        }
    }

    /// The flag that the fix earns on its own, without looking at its neighbours. Nil if there is none.
    init?(at place: Coordinate, time: Double, quality: FixQuality, _ plausible: PlausibleTimes) {
        switch quality.mark {
        case .bad: self = .marked
        case _ where plausible.excludes(time): self = .wrongTime
        case .good: return nil
        case .none where abs(place.latitude) < 1e-6 && abs(place.longitude) < 1e-6: self = .zeroPosition
        case .none where quality.accuracy > Self.worstAccuracy: self = .poorAccuracy
        case .none: return nil
        }
    }
}

/// How a good fix, which is one without a ``FixFlag``, connects to the next.
package enum Link: UInt8 {
    case joined
    /// A long silence between distant fixes. It is drawn dashed, and counts as a straight line.
    case gap
    /// A step at an impossible speed, or past hidden fixes. It is not drawn, and adds no distance.
    case impossible

    /// In metres a second: an airliner with a strong tailwind, plus a margin.
    private static let maximumSpeed = 400.0

    /// Classifies a step from its length and its two times. If either time is NaN, the step is joined.
    package init(metres: Double, from start: Double, to end: Double) {
        if end - start > 600, metres > 300, metres < Self.maximumSpeed * (end - start) {
            self = .gap
        } else if metres > 1000, start != end, metres > Self.maximumSpeed * Self.seconds(from: start, to: end) {
            self = .impossible
        } else {
            self = .joined
        }
    }

    /// The longest that a step may have taken, given that some sources cut their times to whole minutes.
    static func seconds(from start: Double, to end: Double) -> Double {
        let isTruncated = (start / 60).rounded() * 60 == start && (end / 60).rounded() * 60 == end
        return start == end
            ? (isTruncated ? 60 : 1) : abs(end - start) + (isTruncated && abs(end - start) <= 60 ? 30 : 0)
    }
}

/// The first or last good fix of a polyline, with what is needed to classify its link to another.
struct Waypoint: Sendable, BitwiseCopyable {
    let time: Double
    let point: EarthPoint
    /// 1 if the step to the fix before or after it has a possible speed, and else 0.
    let steadiness: Int16
    /// 1 if the fixes just before it are hidden, and else 0.
    let followsHidden: Int16

    /// If neither fix has any possible step, the times are wrong and not the positions, as in a planned route. The two
    /// are then joined.
    func link(to next: Waypoint) -> Link {
        guard next.followsHidden == 0 else { return .impossible }
        let link = Link(metres: point.metres(to: next.point), from: time, to: next.time)
        return link == .impossible && steadiness | next.steadiness == 0 ? .joined : link
    }
}
