import AmbitSupport
import Foundation

extension Store {
    /// Makes edits as one transaction, which is on disk when this returns. If `body` throws, nothing is changed.
    ///
    /// - Parameters:
    ///   - undoable: Whether the edits become a step that ``undo()`` reverses.
    ///   - body: Makes the edits. It runs on a background thread.
    /// - Returns: What `body` returns.
    /// - Throws: ``AmbitError`` of kind `busy` if another writer holds the store for longer than ``Options/busyTimeout``.
    @discardableResult
    public func edit<Output: Sendable>(
        undoable: Bool = true, _ body: @escaping @Sendable (Editor) throws -> Output
    ) async throws -> Output {
        try await whenWriterIsFree { try self.editNow(undoable: undoable, since: $0, body) }
    }

    /// Adds fixes to a track, which is created if it is missing. It is not a step that can be undone.
    ///
    /// A timed fix that the track has already is not added again.
    ///
    /// - Returns: How many were new.
    @discardableResult
    public func append(_ fixes: [Fix], to layer: String) async throws -> Int {
        try await edit(undoable: false) { try $0.append(fixes, to: layer) }
    }

    /// Reverses the latest step made through this store, and returns false if there is none.
    ///
    /// What another writer has changed since is left as it is. The last 1,000 steps are kept while the store is open.
    @discardableResult
    public func undo() async throws -> Bool { try await whenWriterIsFree { try self.reverseNow(.undo, since: $0) } }

    /// Makes the latest undone step again, and returns false if there is none.
    @discardableResult
    public func redo() async throws -> Bool { try await whenWriterIsFree { try self.reverseNow(.redo, since: $0) } }

    /// Whether there is a step to undo.
    public var canUndo: Bool { history.latest(.undo) != nil }

    /// Whether there is a step to redo.
    public var canRedo: Bool { history.latest(.redo) != nil }

    package func editNow<Output>(undoable: Bool = true, since start: Date = Date(), _ body: (Editor) throws -> Output)
        throws -> Output
    {
        try writer.edit(since: start) {
            $0.isUndoable = undoable
            return try body(Editor(rows: $0))
        } committed: {
            if undoable { history.record($0) }
        }
    }

    package func reverseNow(_ direction: UndoHistory.Direction, since start: Date = Date()) throws -> Bool {
        try writer.edit(since: start) { rows in
            try history.latest(direction).map(rows.reverse) != nil
        } committed: {
            history.replaceLatest(direction, withReversal: $0)
        }
    }

    /// Runs edits in the order of their calls. Each one's timeout counts from its call, and includes its time in the
    /// queue.
    private func whenWriterIsFree<Output: Sendable>(_ work: @escaping @Sendable (Date) throws -> Output) async throws
        -> Output
    {
        let start = Date()
        return try await writer.queue.run { try work(start) }
    }
}
