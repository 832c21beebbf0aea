/// What has changed in some data since a token. A store gives them, and a mirror takes them.
public struct Changes<Row: Identifiable> {
    /// The values that were added or changed, as they are now.
    public var values: [Row]
    /// The ids of the values that were deleted.
    public var deletedIDs: [Row.ID]
    /// What to ask with next. Nil means that the source has no history, and gives all its values each time.
    public var token: String?
    /// Whether more changes are waiting, to be asked for with ``token``.
    public var hasMore: Bool
    /// Whether these changes begin a list of all the values, because there was no token or it has expired. A value
    /// that has not come by the time ``hasMore`` is false has been deleted.
    public var startsOver: Bool

    /// Creates a page of changes.
    public init(
        _ values: [Row], deleting deletedIDs: [Row.ID] = [], token: String? = nil, hasMore: Bool = false,
        startsOver: Bool = false
    ) {
        (self.values, self.deletedIDs, self.token) = (values, deletedIDs, token)
        (self.hasMore, self.startsOver) = (hasMore, startsOver)
    }
}

extension Changes: Sendable where Row: Sendable, Row.ID: Sendable {}
