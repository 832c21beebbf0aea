import AmbitStore

/// An erasure that waits for the user to confirm it, since it cannot be undone.
package struct PendingErasure: Hashable, Sendable, Codable {
    package enum Scope: Hashable, Sendable, Codable {
        case record(id: RecordID)
        /// What is in view, under the filters.
        case view
        /// The marked fixes of a stay or a trip.
        case stretch
        case trash
        /// The trackers' messages that could not be understood.
        case messages
    }

    let scope: Scope
    /// The view and the stretch as they were when the user asked. The map may change its size before they confirm.
    let link: String
    let stretch: ExplorerState.Stretch?
    /// What would go, as in "2 places and 1 fix".
    package var contents = ""
}
