import AmbitStore

/// Gives fixes their recordings, for a format in which one track may have several segments.
struct TrackSegments {
    private var keys = RecordingKeys()
    private var name: String?
    private var recording: Recording?
    private var track: UInt64?

    /// Makes the next fix the first of a new line.
    mutating func start(named name: String?, continuingTrack: Bool) {
        (self.name, recording) = (name, nil)
        if !continuingTrack { track = nil }
    }

    mutating func emit(_ fix: inout SourceRecord, into sink: RecordSink) throws {
        if recording == nil {
            let key = keys.recording(named: name, startingWith: fix).key
            track = track ?? key
            recording = Recording(key: key, name: name, track: track)
        }
        (fix.form, fix.recording) = (.fix, recording)
        try sink.emit(&fix)
    }
}
