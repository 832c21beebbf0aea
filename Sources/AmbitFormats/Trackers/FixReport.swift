import AmbitStore

/// What a tracker says of one fix, in metres and seconds, but not yet checked.
struct FixReport {
    struct Fault: Error {
        let reason: String
    }

    static let noPosition = "a message has no position"

    /// What the message is, if it is no fix.
    var otherKind: String?
    var position = SourceRecord.Position.missing
    /// ISO 8601, or a count of seconds or milliseconds since 1970.
    var time = JSONNode.null
    var device: String?
    var accuracy: Double?
    var altitude: Double?
    var speed: Double?
    var isDoubted = false

    /// A fault quotes no value that could be a position.
    func entry() throws(Fault) -> TrackerBatch.Entry {
        if otherKind == "encrypted" { throw Fault(reason: "a message is encrypted; empty the app's encryption key") }
        if let kind = otherKind {
            let isWord = kind.utf8.count <= 40 && kind.allSatisfy { $0.isASCII && $0.isLetter || $0 == "_" }
            throw Fault(reason: "a message of \(isWord ? "the type \(kind.quoted)" : "an unknown type") is no fix")
        }
        guard case .given(let written) = position else { throw Fault(reason: Self.noPosition) }
        guard let coordinate = written.wrapped else { throw Fault(reason: "a position is out of range") }
        let timestamp = Timestamp(reported: time)
        guard timestamp != nil || time.text == nil else { throw Fault(reason: "a time cannot be read") }
        let fix = Fix(
            coordinate, time: timestamp?.date, accuracy: accuracy?.ifKnown, altitude: altitude, speed: speed?.ifKnown,
            device: device.map { String(decoding: $0.utf8.prefix(200), as: UTF8.self).printable })
        // A negative accuracy is how iOS says that a position is invalid.
        return TrackerBatch.Entry(fix, utcOffset: timestamp?.utcOffset, isDoubted: isDoubted || accuracy ?? 0 < 0)
    }
}

extension Timestamp {
    init?(reported value: JSONNode) {
        guard
            let time = value.double.flatMap({ Timestamp(epoch: $0, largest: abs($0)) })
                ?? value.text.flatMap(Timestamp.init(isoFromQuery:)),
            Self.range.contains(time.date.timeIntervalSince1970)
        else { return nil }
        self = time
    }

    /// The plus sign of an offset arrives as a space if the sender did not escape it.
    package init?(isoFromQuery text: String) {
        let mended = text.lastIndex(of: " ").map { text[..<$0] + "+" + text[$0...].dropFirst() }
        guard let time = Timestamp(iso: text) ?? mended.flatMap({ Timestamp(iso: String($0)) }) else { return nil }
        self = time
    }
}

extension Double {
    /// Trackers write a negative number where they know none.
    var ifKnown: Double? { self >= 0 && isFinite ? self : nil }

    /// This many kilometres or miles an hour, in metres a second to the millimetre.
    func metresPerSecond(unitMetres: Double) -> Double { (self * unitMetres / 3.6).rounded() / 1000 }
}
