import AmbitStore

/// Reads the positions of Garmin's FIT format: each `record` message is a fix, and each course point a place.
struct FITReader {
    let sink: RecordSink

    private static let epoch = 631_065_600.0
    private static let largestFile = 256 << 20
    private static let timestampField = 253
    private static let (record, coursePoint, activity) = (20, 32, 34)
    /// A record's values: the fields that may hold each, best first, and what makes them metres, seconds and so on.
    private static let values: [(name: String, fields: [Int], scale: Double, offset: Double)] = [
        ("altitude", [78, 2], 5, 500), ("speed", [73, 6], 1000, 0), ("accuracy", [31], 1, 0), ("distance", [5], 100, 0),
        ("heart_rate", [3], 1, 0), ("cadence", [4], 1, 0), ("power", [7], 1, 0), ("temperature", [13], 1, 0),
    ]

    static func starts(_ bytes: [UInt8]) -> Bool { bytes.has(".FIT", at: 8) && bytes[0] >= 12 }

    func read() throws {
        let file = sink.file
        guard file.size <= Self.largestFile else {
            throw file.error("it is longer than 256 MB, which is the limit for FIT.")
        }
        let messages = FITMessages(bytes: try ByteFile(file).bytes(at: 0, count: file.size), file: file)
        // The local time and the sport come at the very end.
        var utcOffset: Int?
        var sessions = FITSessions()
        let isIntact = try messages.forEachMessage { message in
            sessions.take(message)
            guard message.kind == Self.activity, let utc = message[Self.timestampField], let local = message[5],
                abs(local - utc) <= 15 * 3600
            else { return }
            utcOffset = Int((Double(local - utc) / 900).rounded()) * 900
        }
        if !isIntact { sink.note("its checksum is wrong, so some of its values may be too.") }
        var (record, count) = (SourceRecord(), 0)
        try messages.forEachMessage { message in
            let isFix = message.kind == Self.record
            guard isFix || message.kind == Self.coursePoint else { return }
            count += 1
            record.reset()
            record.item = ("record", count)
            let degrees = (isFix ? [0, 1] : [2, 3]).map { message[$0].map { Double($0) * 180 / 0x1p31 } }
            record.position = .init(latitude: degrees[0], longitude: degrees[1])
            // Small values count from when the device was switched on.
            let seconds = message[isFix ? Self.timestampField : 1].flatMap {
                $0 < 0x1000_0000 ? nil : Double($0) + Self.epoch
            }
            try record.add(
                "time", text: seconds.map { Timestamp(seconds: $0, utcOffset: utcOffset).iso }, in: sink.names)
            guard isFix else {
                record.form = .place
                try record.add("name", message.text(6), as: .string, in: sink.names)
                return try sink.emit(&record)
            }
            for (name, fields, scale, offset) in Self.values {
                let value = fields.lazy.compactMap { message[$0] }.first
                try record.add(name, number: value.map { (Double($0) - offset * scale) / scale }, in: sink.names)
            }
            if sessions.isVirtual(at: message[Self.timestampField]) { try record.flag(in: sink.names) }
            try sink.emit(fix: &record)
        }
    }
}
