import AmbitStore
import AmbitSupport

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
        sink.sport = sessions.sport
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
                record.recordType = .place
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

/// Tells a FIT file's sport, and which of its fixes were recorded indoors or in a game. A file has a session for each sport in it.
struct FITSessions {
    private static let (fileID, sport, session) = (0, 12, 18)
    private static let zwift = 260
    private static let fitnessEquipment = 4
    /// Treadmill, spin, indoor cycling and rowing, elliptical, stair climbing, lap swimming, indoor skiing, walking and
    /// running, virtual activity, indoor climbing, e-sport, and indoor wheelchairs and hand cycling.
    private static let indoorSubSports: Set = [1, 5, 6, 14, 15, 16, 17, 25, 27, 45, 58, 68, 77, 86, 87, 88]

    private var sessions: [(start: Int, isVirtual: Bool)] = []
    /// What the device said as it started, for a file that ends before its session was written.
    private var startedVirtual: Bool?
    private var isFromTrainer = false
    private var sports: Set<Int> = []

    /// The sport of all its sessions, if they have the same one and it is a way to travel.
    var sport: String? {
        let names = [
            1: "running", 2: "cycling", 11: "walking", 17: "hiking", 20: "flying", 21: "e_biking", 22: "motorcycling",
            24: "driving",
        ]
        return sports.count == 1 ? sports.first.flatMap { names[$0] } : nil
    }

    mutating func take(_ message: FITMessages.Message) {
        func isVirtual(sport: Int, subSport: Int) -> Bool {
            message[sport] == Self.fitnessEquipment || message[subSport].map(Self.indoorSubSports.contains) == true
        }
        if let sport = message.kind == Self.sport ? message[0] : message.kind == Self.session ? message[5] : nil {
            sports.insert(sport)
        }
        switch message.kind {
        case Self.fileID: isFromTrainer = message[1] == Self.zwift
        case Self.sport: startedVirtual = startedVirtual ?? isVirtual(sport: 0, subSport: 1)
        case Self.session:
            let said = message[6] == nil && sessions.isEmpty && startedVirtual == true
            let isVirtual = said || isVirtual(sport: 5, subSport: 6)
            // Only changes are kept. Sessions are written in order of time.
            if sessions.last?.isVirtual != isVirtual { sessions.append((message[2] ?? 0, isVirtual)) }
        default: break
        }
    }

    /// `time` is as the file counts it.
    func isVirtual(at time: Int?) -> Bool {
        guard !isFromTrainer, !sessions.isEmpty else { return isFromTrainer || startedVirtual == true }
        let next = sessions.indices.partitionPoint { sessions[$0].start > time ?? 0 }
        return sessions[max(0, next - 1)].isVirtual
    }
}

/// Parses FIT's framing: definition messages, and the data messages that use them. Files may be chained one after
/// another.
struct FITMessages {
    struct Definition {
        var kind = 0
        var isBigEndian = false
        var fields: [(number: Int, offset: Int, size: Int, type: UInt8)] = []
        var size = 0
    }

    struct Message {
        /// The bytes of each type of whole number.
        private static let sizes: [UInt8: Int] = [0: 1, 1: 1, 2: 1, 3: 2, 4: 2, 5: 4, 6: 4, 10: 1, 11: 2, 12: 4]

        let definition: Definition
        let bytes: [UInt8]
        let start: Int
        /// The time, where the message's header holds it.
        var time: Int?

        var kind: Int { definition.kind }

        /// A whole number, or nil if it is missing or has its type's mark of "no value".
        subscript(number: Int) -> Int? {
            guard let field = definition.fields.first(where: { $0.number == number }) else {
                return number == 253 ? time : nil
            }
            let type = field.type & 0x1F
            guard let size = Self.sizes[type], size <= field.size
            else { return nil }
            let value = bytes.number(at: start + field.offset, size: size, isBigEndian: definition.isBigEndian)
            let limit = 1 << (8 * size)
            guard type == 1 || type == 3 || type == 5 else {
                return value == (type >= 10 ? 0 : limit - 1) ? nil : value
            }
            return value == limit / 2 - 1 ? nil : value >= limit / 2 ? value - limit : value
        }

        func text(_ number: Int) -> ArraySlice<UInt8>? {
            definition.fields.first { $0.number == number }.map {
                bytes[(start + $0.offset)...].prefix($0.size).prefix { $0 != 0 }
            }
        }
    }

    let bytes: [UInt8]
    let file: SourceFile

    /// Returns whether the checksums are right.
    @discardableResult
    func forEachMessage(_ body: (Message) throws -> Void) throws -> Bool {
        var (start, isIntact) = (0, true)
        while bytes.has(".FIT", at: start + 8), bytes[start] >= 12 {
            let (first, size) = (start + Int(bytes[start]), bytes.number(at: start + 4, size: 4))
            // A device that lost power has written neither the size nor the checksum.
            let end = size == 0 ? max(first, bytes.count) : first + size
            guard end <= bytes.count else { throw cutOff(at: bytes.count) }
            try read(first..<end, isOpenEnded: size == 0, body)
            let stated = bytes.number(at: end, size: 2)
            isIntact = isIntact && (stated == 0 || stated == Self.checksum(bytes[start..<end]))
            start = end + 2
        }
        guard start > 0 else { throw cutOff(at: 0) }
        return isIntact
    }

    private func read(_ range: Range<Int>, isOpenEnded: Bool, _ body: (Message) throws -> Void) throws {
        var definitions = [Definition?](repeating: nil, count: 16)
        var (offset, lastTime) = (range.lowerBound, 0)
        while offset < range.upperBound - (isOpenEnded ? 2 : 0) {
            let header = Int(bytes[offset])
            offset += 1
            if header & 0xC0 == 0x40 {
                definitions[header & 0x0F] = definition(at: &offset, hasDeveloperFields: header & 0x20 != 0)
                guard offset <= range.upperBound || isOpenEnded else { throw cutOff(at: range.upperBound) }
                continue
            }
            let isCompressed = header & 0x80 != 0
            guard let definition = definitions[isCompressed ? header >> 5 & 3 : header & 0x0F] else {
                throw file.error(
                    at: "byte \(offset - 1)", "expected a message that has been defined. The file is damaged.")
            }
            guard offset + definition.size <= range.upperBound else {
                if isOpenEnded { return }
                throw cutOff(at: range.upperBound)
            }
            // A compressed header holds the time's lowest five bits.
            let time = isCompressed ? lastTime + (header - lastTime) & 0x1F : nil
            let message = Message(definition: definition, bytes: bytes, start: offset, time: time)
            lastTime = message[253] ?? lastTime
            try body(message)
            offset += definition.size
        }
    }

    private func definition(at offset: inout Int, hasDeveloperFields: Bool) -> Definition {
        func next() -> Int {
            offset += 1
            return bytes.number(at: offset - 1, size: 1)
        }
        var definition = Definition(isBigEndian: bytes.number(at: offset + 1, size: 1) == 1)
        definition.kind = bytes.number(at: offset + 2, size: 2, isBigEndian: definition.isBigEndian)
        offset += 4
        for isStandard in hasDeveloperFields ? [true, false] : [true] {
            for _ in 0..<next() {
                let (number, size, type) = (next(), next(), next())
                if isStandard { definition.fields.append((number, definition.size, size, UInt8(type))) }
                definition.size += size
            }
        }
        return definition
    }

    private func cutOff(at offset: Int) -> AmbitError {
        file.error(at: "byte \(offset)", "the file ends early; expected the rest of a message. Is it cut off?")
    }

    /// CRC-16/ARC. It is written out here because neither zlib nor Foundation has it.
    private static func checksum(_ bytes: ArraySlice<UInt8>) -> Int {
        bytes.reduce(0) { sum, byte in (0..<8).reduce(sum ^ Int(byte)) { sum, _ in sum >> 1 ^ (sum & 1) * 0xA001 } }
    }
}
