import AmbitStore

/// Reads Garmin's Training Center XML: each activity or course is one recording, and course points are places.
final class TCXReader: XMLHandler {
    private static let fields = [
        "Time": "time", "AltitudeMeters": "altitude", "DistanceMeters": "distance", "Value": "heart_rate",
        "Cadence": "cadence", "RunCadence": "cadence", "Speed": "speed", "Watts": "power", "Name": "name",
        "PointType": "type", "Notes": "description",
    ]
    /// Enough for days of recording. Beyond it, fixes are emitted without waiting to learn whether the activity was
    /// virtual.
    private static let mostWaitingBytes = 32 << 20

    private let sink: RecordSink
    private var record = SourceRecord()
    private var isInPoint = false
    private var axes: (latitude: [UInt8], longitude: [UInt8]) = ([], [])
    private var path: [String] = []
    /// The fixes of the latest activity. They wait here, since the program that recorded it is named only at its end.
    private var waiting = RecordBatch()
    private var isVirtual = false

    init(into sink: RecordSink) { self.sink = sink }

    func start(_ name: String, attributes: [(name: String, value: ArraySlice<UInt8>)], line: Int) throws {
        path.append(name)
        if name == "Trackpoint" || name == "CoursePoint" {
            record.reset()
            (record.line, isInPoint, axes) = (line, true, ([], []))
        } else if ["Activity", "Course", "Run"].contains(name) {
            try emitWaitingFixes()
            let sport = attributes.first { $0.name == "Sport" }
            isVirtual = VirtualTrip.isType(sport?.value ?? [])
            let stated = sport.map { String(decoding: $0.value, as: UTF8.self) }
            sink.startRecording(named: stated)
            sink.sport = stated
        }
    }

    func end(_ name: String, text: ArraySlice<UInt8>?) throws {
        path.removeLast()
        guard isInPoint else {
            switch (path.last, name) {
            case ("Course", "Name"):
                try emitWaitingFixes()
                sink.startRecording(named: text.map { String(decoding: $0, as: UTF8.self) })
            case ("Creator", "Name"), ("Author", "Name"): isVirtual = isVirtual || VirtualTrip.isTrainer(text ?? [])
            case ("Activity", "Notes"): isVirtual = isVirtual || VirtualTrip.isTitle(text ?? [])
            case (_, "ActivityType"): isVirtual = isVirtual || VirtualTrip.isType(text ?? [])
            case (nil, _): try emitWaitingFixes()
            default: break
            }
            return
        }
        switch name {
        case "LatitudeDegrees": axes.latitude = Array(text ?? [])
        case "LongitudeDegrees": axes.longitude = Array(text ?? [])
        case "Trackpoint", "CoursePoint":
            (record.recordType, isInPoint) = (.place, false)
            record.position = .init(latitude: axes.latitude[...], longitude: axes.longitude[...])
            guard name == "Trackpoint" else { return try sink.emit(&record) }
            waiting.append(record)
            if waiting.size > Self.mostWaitingBytes { try emitWaitingFixes() }
        default:
            // The first version of the format has no Value within a heart rate.
            guard let field = name == "HeartRateBpm" ? "heart_rate" : Self.fields[name] else { return }
            try record.add(field, text, as: name == "Name" || name == "Notes" ? .string : .untyped, in: sink.names)
        }
    }

    private func emitWaitingFixes() throws {
        try waiting.forEachRecord { waited in
            var fix = waited
            if isVirtual { try fix.flag(in: sink.names) }
            try sink.emit(fix: &fix)
        }
        waiting = RecordBatch()
    }
}
