import AmbitStore

/// Selects a part of one person's location history. `HistoryQuery()` is all of it.
public struct HistoryQuery: Hashable, Sendable {
    /// The name of a ``HistoryPerson``, or of one device. Nil means the first of the store's people.
    public var person: String?
    /// The tracks to use, or nil for all. Google's visits and journeys go with their track.
    public var layers: [String]?
    /// Only what came into this box, such as a map's. Passing through counts, and flying over does not.
    public var bounds: Bounds?
    /// Only what came into this area, in the same way.
    public var region: Region?
    /// Only the travel by these modes, and the days that had some. Nil means any.
    public var modes: Set<TravelMode>?
    /// The command's limits may be instants too.
    package var start: TimelineLimit?
    package var end: TimelineLimit?

    /// Creates a query.
    public init(
        from first: CalendarDay? = nil, to end: CalendarDay? = nil, person: String? = nil, in region: Region? = nil
    ) {
        (start, self.end) = (first.map(TimelineLimit.day), end.map(TimelineLimit.day))
        (self.person, self.region) = (person, region)
    }

    /// The first local day, or nil for the earliest.
    public var from: CalendarDay? {
        get { start?.day }
        set { start = newValue.map(TimelineLimit.day) }
    }

    /// The day after the last, or nil for no limit.
    public var to: CalendarDay? {
        get { end?.day }
        set { end = newValue.map(TimelineLimit.day) }
    }
}

/// A person or a vehicle: the devices whose fixes make one history.
public struct HistoryPerson: Hashable, Sendable, Identifiable {
    /// One device's part of a track.
    public struct Device: Hashable, Sendable {
        /// The track's name.
        public let layer: String
        /// The `device` of its fixes, or nil if they have none.
        public let name: String?
        /// How many fixes it has.
        public let fixes: Int
    }

    /// What a user has called them, or else the name of their track or device.
    public let name: String
    /// The one with the most fixes first.
    public let devices: [Device]

    /// Their name.
    public var id: String { name }
}
