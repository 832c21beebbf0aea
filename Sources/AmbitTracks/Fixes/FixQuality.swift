import AmbitGeometry
import Foundation

/// What a fix's row says besides where and when, packed into one number so that it takes one column.
package struct FixQuality {
    /// What a person or an app has said of the fix.
    package enum Mark: UInt64 {
        case none, bad, good
    }

    /// Stands for an offset from UTC that is not known.
    package static let unknownOffset = Int32.min

    package let packed: Double

    init(packed: Double) { self.packed = packed >= 0 && packed < 0x1p52 ? packed : 0 }

    /// NaN stands for an accuracy or an offset that is not known.
    package init(accuracy: Double, utcOffset: Double, mark: Mark) {
        let decimetres = accuracy > 0 ? UInt64(min(accuracy * 10, 1e6).rounded(.up)) : 0
        let offset = abs(utcOffset) < 86_400 ? UInt64(utcOffset + 86_401) : 0
        packed = Double(decimetres << 20 | offset << 2 | mark.rawValue)
    }

    /// In metres, or 0 if it is not known.
    var accuracy: Double { Double(UInt64(packed) >> 20) / 10 }
    var mark: Mark { Mark(rawValue: UInt64(packed) & 3) ?? .none }

    var utcOffset: Int32 {
        let offset = Int32(UInt64(packed) >> 2 & 0x3_FFFF)
        return offset == 0 ? FixQuality.unknownOffset : offset - 86_401
    }
}

/// Why a fix is left out of lines and distances.
package enum FixFlag: UInt16 {
    case marked, zeroPosition, wrongTime, poorAccuracy, spike

    private static let worstAccuracy = 200.0

    /// A clock that was never set shows 1970. Earlier times are real, as in a ship's log.
    struct PlausibleTimes {
        private let latest = Date().timeIntervalSince1970 + 5 * 365 * 86_400

        func excludes(_ time: Double) -> Bool {
            time > latest || time > -86_400 && time < 365 * 86_400 || time < -6e10
        }
    }

    /// What can be told from the fix alone.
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

/// How one good fix leads to the next.
package enum Link: UInt8 {
    case joined
    /// A long silence between distant fixes. It is drawn dashed, and counts as a straight line.
    case gap
    /// Nobody moves that fast. It is not drawn, and adds no distance.
    case impossible

    /// In metres a second: an airliner with a gale behind it, and some to spare.
    private static let greatestSpeed = 400.0

    /// A time may be NaN, and then nothing is known against the link.
    package init(metres: Double, from start: Double, to end: Double) {
        if end - start > 600, metres > 300, metres < Self.greatestSpeed * (end - start) {
            self = .gap
        } else if metres > 1000, start != end, metres > Self.greatestSpeed * Self.seconds(from: start, to: end) {
            self = .impossible
        } else {
            self = .joined
        }
    }

    /// The longest that a step may have taken, given that some sources cut their times to whole minutes.
    static func seconds(from start: Double, to end: Double) -> Double {
        let isCut = (start / 60).rounded() * 60 == start && (end / 60).rounded() * 60 == end
        return start == end ? (isCut ? 60 : 1) : abs(end - start) + (isCut && abs(end - start) <= 60 ? 30 : 0)
    }
}

/// A good fix at the end of a run, with all that it takes to link it to another.
struct Waypoint: Sendable, BitwiseCopyable {
    let time: Double
    let point: EarthPoint
    /// 1 if a step next to it is possible, and else 0.
    let steadiness: Int32

    /// Where no step is possible, it is the times that are wrong, as in a planned route. The line is still drawn.
    func link(to next: Waypoint) -> Link {
        let link = Link(metres: point.metres(to: next.point), from: time, to: next.time)
        return link == .impossible && steadiness | next.steadiness == 0 ? .joined : link
    }
}
