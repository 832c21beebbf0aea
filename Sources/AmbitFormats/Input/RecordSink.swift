import AmbitStore

/// Takes one pass's records from a reader, and puts their positions into degrees.
final class RecordSink {
    let facts: SourceFacts
    var file: SourceFile { facts.file }
    var names: FieldNames { facts.names }
    @exclusivity(unchecked) private(set) var count = 0
    /// What a person should know about how the file was read.
    private(set) var notes: [String] = []
    /// How many entries of each sort were no records.
    private(set) var passedOver: [String: Int] = [:]
    /// The file's text, once a reader has asked for it.
    private(set) var stream: TextStream?

    private let body: (SourceRecord) throws -> Void
    private let progress: (_ bytes: Int, _ records: Int) throws -> Void
    private var bytesRead = 0
    @exclusivity(unchecked) private var transform: ((Coordinate) -> Coordinate)?
    private var recordings = RecordingKeys()
    private var recording: Recording?
    private var recordingName: String?

    init(
        _ facts: SourceFacts, progress: @escaping (Int, Int) throws -> Void,
        body: @escaping (SourceRecord) throws -> Void
    ) {
        (self.facts, self.progress, self.body) = (facts, progress, body)
        chooseTransform()
    }

    func text() throws -> TextStream {
        let stream = try TextStream(file, encoding: facts.options.encoding) { [unowned self] in
            bytesRead = $0
            try progress(bytesRead, count)
        }
        stream.onNote = { [unowned self] in note($0) }
        self.stream = stream
        return stream
    }

    func note(at place: String? = nil, _ message: String) { notes.append(file.note(at: place, message)) }

    func passOver(_ sort: String) { passedOver[passedOver.count < 20 ? sort : "others", default: 0] += 1 }

    /// Notes the coordinate system that the file names. The user's choice, and the first that is named, stand.
    func state(system name: String, at place: String) throws {
        guard facts.system == nil else { return }
        facts.system = try system(named: name, at: place)
        if count > 0, facts.system?.toDegrees != nil { throw ReadAgain() }
        chooseTransform()
    }

    func system(named name: String, at place: String) throws -> CoordinateSystem {
        do { return try CoordinateSystem(named: name, tools: facts.tools) } catch let failure as ToolFailure {
            throw file.error(at: place, "its coordinate system, \(name.quoted), \(failure.message)")
        }
    }

    func emit(_ record: inout SourceRecord) throws {
        count += 1
        if count & 0xFFF == 0 { try progress(bytesRead, count) }
        if let transform {
            if case .given(let written) = record.position { record.position = .given(transform(written)) }
            record.geometry = record.geometry?.mapVertices(transform)
        }
        try body(record)
    }

    /// Makes the next fix the first of a new line.
    func startRecording(named name: String?) { (recording, recordingName) = (nil, name) }

    /// Emits a fix of the current recording.
    func emit(fix record: inout SourceRecord) throws {
        recording = recording ?? recordings.recording(named: recordingName, startingWith: record)
        (record.form, record.recording) = (.fix, recording)
        try emit(&record)
    }

    /// Emits a record for each of a feature's points, and one for its shape. With neither, it is unplaced.
    func emit(_ record: inout SourceRecord, at geometry: FeatureGeometry, pointsAs form: SourceRecord.Form = .place)
        throws
    {
        let hasShape = geometry.shape != Geometry()
        (record.form, record.position) = (form, .missing)
        if geometry.points.isEmpty, !hasShape { try emit(&record) }
        // Every point gets a copy of the record, and a dropped cell may spell them all.
        if geometry.points.count > 1 { record.keepCells { names.hints[names.all[$0.field]]?.isDropped != true } }
        for (point, z) in geometry.points {
            try record.add("z", number: z, in: names)
            record.position = point.latitude.isNaN || point.longitude.isNaN ? .missing : .given(point)
            try emit(&record)
            if z.isFinite { record.bytes.removeSubrange(record.cells.removeLast().range) }
        }
        guard hasShape else { return }
        (record.form, record.position, record.geometry) = (.shape, .missing, geometry.shape)
        try emit(&record)
    }

    private func chooseTransform() {
        let toDegrees = facts.system?.toDegrees
        guard facts.options.swapsAxes else {
            transform = toDegrees
            return
        }
        transform = { written in
            let swapped = Coordinate(latitude: written.longitude, longitude: written.latitude)
            return toDegrees?(swapped) ?? swapped
        }
    }
}
