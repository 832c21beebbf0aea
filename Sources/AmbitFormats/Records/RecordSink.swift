import AmbitQuery
import AmbitStore
import AmbitSupport

/// Receives the records of one pass from a reader, converts their positions to WGS 84, and hands them on.
final class RecordSink {
    let context: ReaderContext
    var file: SourceFile { context.file }
    var names: FieldNames { context.names }
    @exclusivity(unchecked) private(set) var count = 0
    /// Warnings about how the file was read.
    private(set) var notes: [String] = []
    /// The count of entries that were skipped because they are not records, by kind.
    private(set) var skippedEntries: [String: Int] = [:]
    /// The file's text, once a reader has asked for it.
    private(set) var stream: TextStream?

    private let body: (SourceRecord) throws -> Void
    private let progress: (_ bytes: Int, _ records: Int) throws -> Void
    private var bytesRead = 0
    @exclusivity(unchecked) private var transform: ((Coordinate) -> Coordinate)?
    /// How many recordings so far have started with each fix, by its hash.
    private var recordingStarts: [UInt64: UInt64] = [:]
    /// The key of the first recording of the current track.
    private var track: UInt64?
    private var recording: Recording?
    private var recordingName: String?
    /// The sport that the file states for the current track.
    var sport: String?

    init(
        _ context: ReaderContext, progress: @escaping (Int, Int) throws -> Void,
        body: @escaping (SourceRecord) throws -> Void
    ) {
        (self.context, self.progress, self.body) = (context, progress, body)
        chooseTransform()
    }

    func text() throws -> TextStream {
        let stream = try TextStream(file, encoding: context.options.encoding) { [unowned self] in
            bytesRead = $0
            try progress(bytesRead, count)
        }
        stream.onNote = { [unowned self] in note($0) }
        self.stream = stream
        return stream
    }

    func note(at place: String? = nil, _ message: String) { notes.append(file.note(at: place, message)) }

    func skipEntry(_ sort: String) { skippedEntries[skippedEntries.count < 20 ? sort : "others", default: 0] += 1 }

    /// Sets the coordinate system that the file declares, unless the user or an earlier declaration has set one.
    func state(system name: String, at place: String) throws {
        guard context.system == nil else { return }
        context.system = try system(named: name, at: place)
        if count > 0, context.system?.toDegrees != nil { throw RestartRead() }
        chooseTransform()
    }

    func system(named name: String, at place: String) throws -> CoordinateSystem {
        do { return try CoordinateSystem(named: name, tools: context.tools) } catch let failure as ToolFailure {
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

    /// Makes the next fix the first of a new line. With `continuingTrack`, that is another segment of the same track.
    func startRecording(named name: String?, continuingTrack: Bool = false) {
        (recording, recordingName) = (nil, name)
        if !continuingTrack { (track, sport) = (nil, nil) }
    }

    /// Emits a fix of the current recording.
    func emit(fix record: inout SourceRecord) throws {
        if recording == nil {
            let key = recordingKey(startingWith: record)
            track = track ?? key
            recording = Recording(
                key: key, name: recordingName, track: track, sport: sport.map { String($0.prefix(100)) })
        }
        (record.recordType, record.recording) = (.fix, recording)
        try emit(&record)
    }

    /// Emits a record for each of a feature's points, and one for its shape. With neither, it is unplaced.
    func emit(
        _ record: inout SourceRecord, at geometry: FeatureGeometry,
        pointsAs recordType: SourceRecord.RecordType = .place
    )
        throws
    {
        let hasShape = geometry.shape != Geometry()
        (record.recordType, record.position) = (recordType, .missing)
        if geometry.points.isEmpty, !hasShape { try emit(&record) }
        // Each point gets a copy of the record. A dropped cell may hold the WKT of all the points, so it is removed
        // first.
        if geometry.points.count > 1 { record.keepCells { names.hints[names.all[$0.field]]?.isDropped != true } }
        for (point, z) in geometry.points {
            try record.add("z", number: z, in: names)
            record.position = point.latitude.isNaN || point.longitude.isNaN ? .missing : .given(point)
            try emit(&record)
            if z.isFinite { record.bytes.removeSubrange(record.cells.removeLast().range) }
        }
        guard hasShape else { return }
        (record.recordType, record.position, record.geometry) = (.shape, .missing, geometry.shape)
        try emit(&record)
    }

    /// A recording is identified by its first fix, so that one which has grown since the last import is still the same.
    private func recordingKey(startingWith first: SourceRecord) -> UInt64 {
        var hash = StableHash()
        hash.add(first.position.coordinate?.latitude ?? 0)
        hash.add(first.position.coordinate?.longitude ?? 0)
        hash.add(first.cells.lazy.compactMap { Timestamp(iso: first[$0]) }.first?.seconds ?? 0)
        recordingStarts[hash.value, default: 0] += 1
        hash.add(recordingStarts[hash.value] ?? 0)
        return hash.value
    }

    private func chooseTransform() {
        let toDegrees = context.system?.toDegrees
        guard context.options.swapsAxes else {
            transform = toDegrees
            return
        }
        transform = { written in
            let swapped = Coordinate(latitude: written.longitude, longitude: written.latitude)
            return toDegrees?(swapped) ?? swapped
        }
    }
}

/// The state that all passes over one file share: the options, and the metadata that readers find in the file.
final class ReaderContext {
    let file: SourceFile
    let names: FieldNames
    let options: ImportOptions
    let tools: ImportTools
    var system: CoordinateSystem?
    /// The fields that together identify the records of a type.
    var keyFields: [SourceRecord.RecordType: [String]] = [:]
    /// Esri JSON's description of its fields, if that comes after the features and so was found by an earlier pass.
    var esriDescription: JSONNode?
    /// The field of Google Maps links, which identifies the file as Google's Saved Places.
    var mapLinkField: Int?
    var credit: String?
    var ignoresQuotes = false
    /// The fields that an export declares for each type of record, so that nothing about them is guessed.
    var declared: [SourceRecord.RecordType: [LayerPlan.Field]] = [:]
    /// The fields that have held a JSON array or object.
    var jsonFields: Set<String> = []
    /// False if the source is known to lack records, so that a refresh must remove none.
    var isComplete = true

    init(of file: SourceFile, options: ImportOptions, tools: ImportTools) throws {
        (self.file, self.options, self.tools, names) = (file, options, tools, FieldNames(of: file))
        system = try options.coordinateSystem.map { name in
            do { return try CoordinateSystem(named: name, tools: tools) } catch let failure as ToolFailure {
                throw AmbitError(.invalidRequest, about: name, "--crs \(name.quoted) \(failure.message)")
            }
        }
    }
}

/// Thrown by a reader to restart the pass, when it finds metadata that changes how earlier records should have been
/// read.
struct RestartRead: Error {}
