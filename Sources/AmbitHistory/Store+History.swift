import AmbitStore
import AmbitSupport
import Foundation

extension Store {
    /// Returns the stays and trips of some days. Flagged fixes are left out, and where sources overlap only one counts.
    ///
    /// They are those of the first of the ``people()`` who has fixes in the tracks.
    ///
    /// - Parameters:
    ///   - first: The first day, or nil for the earliest.
    ///   - end: The day after the last, or nil for no limit.
    ///   - layers: The tracks to use, or nil for all. Google's visits go with their track.
    /// - Returns: The days of which anything is known.
    /// - Complexity: The first call grows with the hours that were recorded, and later ones with those of the days.
    public func timeline(from first: CalendarDay? = nil, to end: CalendarDay? = nil, layers: [String]? = nil)
        async throws -> LocationTimeline
    {
        try await asyncRead {
            try $0.timeline(from: first.map { .day($0) }, to: end.map { .day($0) }, layers: layers)
        }
    }

    /// Returns the present ``timeline(from:to:layers:)``, and then each one that differs, whoever changed the store.
    public func timelines(from first: CalendarDay? = nil, to end: CalendarDay? = nil, layers: [String]? = nil)
        -> LiveValues<LocationTimeline>
    {
        LiveValues(in: self) {
            try self.read { try $0.timeline(from: first.map { .day($0) }, to: end.map { .day($0) }, layers: layers) }
        }
    }

    /// Returns the latest fix of each device that is not flagged, the latest first. Nil `layers` means all tracks.
    public func latestFixes(layers: [String]? = nil) async throws -> [Record] {
        try await asyncRead { try $0.latestFixes(layers: layers) }
    }

    /// Deletes the fixes of a period as one step, which ``undo()`` reverses. Nil `layers` means all tracks.
    ///
    /// - Returns: How many were deleted.
    @discardableResult
    public func deleteFixes(during period: Range<Date>, layers: [String]? = nil) async throws -> Int {
        let ids = try await asyncRead { try $0.fixIDs(during: period, layers: layers) }
        return try await edit { try $0.delete(ids) }
    }
}

extension StoreSnapshot {
    fileprivate func timeline(from start: TimelineLimit?, to end: TimelineLimit?, layers: [String]?) throws
        -> LocationTimeline
    {
        var query = HistoryQuery()
        (query.start, query.end, query.layers) = (start, end, layers)
        return try History(query, in: self).timeline()
    }

    package func latestFixes(layers: [String]?) throws -> [Record] {
        try lastFixes(of: layers ?? self.layers().map(\.name), most: .max).uniqued { $0.fields["device"] ?? .null }
    }

    fileprivate func fixIDs(during period: Range<Date>, layers: [String]?) throws -> [RecordID] {
        var query = Query(layers: layers)
        (query.from, query.to) = (period.lowerBound, period.upperBound)
        return try fixIDs(query)
    }
}
