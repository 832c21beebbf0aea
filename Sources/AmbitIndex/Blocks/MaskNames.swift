import AmbitSupport

/// Names the conditions whose row masks the blocks keep between queries.
///
/// A hand changes one condition at a time, so the next query needs most of the same masks. Only the latest condition on
/// each subject, such as a field, is kept, so that dragging a slider cannot push out the others.
package final class MaskNames: @unchecked Sendable {  // The conditions are immutable, and a lock guards the list.
    package struct Name {
        let key: ColumnKey
        let version: Int
    }

    private static let limit = 32

    /// The least recently used comes first.
    private let state = Locked((entries: [(subject: [String], condition: Any, name: Name)](), version: 0))

    /// Equal conditions must select the same rows of any block.
    package func name<Term: Equatable>(of condition: Term, on subject: [String]) -> Name {
        state.withLock { state in
            let position = state.entries.firstIndex { $0.subject == subject }
            let old = (position ?? (state.entries.count == Self.limit ? 0 : nil)).map { state.entries.remove(at: $0) }
            var name = Name(key: old?.name.key ?? .mask(state.entries.count), version: state.version)
            if let old, old.subject == subject, old.condition as? Term == condition { name = old.name }
            state.version += 1
            state.entries.append((subject, condition, name))
            return name
        }
    }
}
