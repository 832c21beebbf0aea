import AmbitStore
import AmbitSupport

// The first question about a history works out all its stays and trips, in time that grows with the hours recorded.
// The store keeps them, and after a change works out only the weeks around it.
extension Store {
    /// Returns the people and vehicles that have a location history here. The first is the one that queries default to.
    public func people() async throws -> [HistoryPerson] { try await asyncRead { try $0.people() } }

    /// Returns the stays and trips of a query's days.
    public func timeline(_ query: HistoryQuery) async throws -> LocationTimeline {
        try await answer(query) { try $0.timeline() }
    }

    /// Returns the places that had a stay, the one with the most time first.
    ///
    /// - Parameters:
    ///   - query: Whose stays count, when and where.
    ///   - search: Words that must each start a word of the place's name or town, whatever the case and accents.
    /// - Returns: The places.
    public func places(_ query: HistoryQuery = HistoryQuery(), matching search: String = "") async throws
        -> [VisitedPlace]
    {
        try await answer(query) { try $0.places(matching: search) }
    }

    /// Returns the stays at a place, the latest first.
    ///
    /// - Throws: ``AmbitError`` of kind `notFound` if the person has no place with that id.
    public func visits(to place: VisitedPlace.ID, _ query: HistoryQuery = HistoryQuery()) async throws -> [HistoryVisit]
    {
        try await answer(query) { try $0.visits(toPlace: place).visits }
    }

    /// Returns each time that someone was in the query's region or box, the latest first. Passing through counts.
    public func visits(_ query: HistoryQuery) async throws -> [HistoryVisit] {
        try await answer(query) { try $0.visits() }
    }

    /// Returns the figures of a query's days.
    public func review(_ query: HistoryQuery = HistoryQuery()) async throws -> HistoryReview {
        try await answer(query) { try $0.review() }
    }

    /// Returns a heat map of a query's days.
    ///
    /// - Parameters:
    ///   - weight: What a cell's value is.
    ///   - viewport: What the map shows.
    ///   - query: Whose history, which days and which modes.
    ///   - cellSize: About how many points wide a cell is, from 1 to 256. Cells get no finer than ten metres.
    /// - Returns: The grid.
    public func heatMap(
        of weight: HeatMap.Weight, in viewport: Viewport, _ query: HistoryQuery = HistoryQuery(), cellSize: Double = 4
    ) async throws -> HeatMap {
        try await answer(query) { try $0.heatMap(of: weight, in: viewport, cellSize: cellSize) }
    }

    /// Returns the travel of a query's days that is in view, as lines that each have one mode.
    ///
    /// A road that was taken many times comes once for each mode, and there are at most 50,000 vertices.
    public func routes(in viewport: Viewport, _ query: HistoryQuery = HistoryQuery()) async throws -> [RouteLine] {
        try await answer(query) { try $0.routes(in: viewport) }
    }

    /// Returns the present ``places(_:matching:)``, and then each list that differs, whoever changed the store.
    public func livePlaces(_ query: HistoryQuery = HistoryQuery()) -> LiveValues<[VisitedPlace]> {
        LiveValues(in: self) { try self.read { try History(query, in: $0).places() } }
    }

    /// Returns the present ``review(_:)``, and then each one that differs, whoever changed the store.
    public func liveReview(_ query: HistoryQuery = HistoryQuery()) -> LiveValues<HistoryReview> {
        LiveValues(in: self) { try self.read { try History(query, in: $0).review() } }
    }

    /// Corrects a person's history, as one step that ``undo()`` reverses.
    ///
    /// - Returns: The id of the place that it has made or changed, if it is about one.
    /// - Throws: ``AmbitError`` of kind `notFound` if there is no such place, stay or travel.
    @discardableResult
    public func correct(_ correction: HistoryCorrection, for person: String? = nil) async throws -> VisitedPlace.ID? {
        try await edit { try self.correct(correction, for: person, with: $0) }
    }

    /// Returns the corrections that the store keeps, oldest first.
    public func corrections() async throws -> [SavedCorrection] { try await asyncRead { try $0.savedCorrections() } }

    /// It must be the first edit of its transaction. The write lock is held, so it reads the state that it changes.
    package func correct(_ correction: HistoryCorrection, for person: String?, with editor: Editor) throws -> String? {
        try read { try CorrectionPlan.perform(correction, for: person, in: $0, with: editor) }
    }

    private func answer<Answer: Sendable>(_ query: HistoryQuery, _ body: @escaping @Sendable (History) throws -> Answer)
        async throws -> Answer
    {
        try await asyncRead { try body(History(query, in: $0)) }
    }
}
