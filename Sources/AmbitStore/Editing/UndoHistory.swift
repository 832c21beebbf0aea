import Foundation

/// The steps that can be undone and redone. They change only while the writer is locked, so they match its commits.
package final class UndoHistory: @unchecked Sendable {  // `lock` guards `steps`.
    package enum Direction {
        case undo, redo
    }

    private static let mostSteps = 1000

    private let lock = NSLock()
    private var steps: [Direction: [[RowEdit]]] = [:]

    func latest(_ direction: Direction) -> [RowEdit]? { lock.withLock { steps[direction]?.last } }

    func removeAll() { lock.withLock { steps = [:] } }

    func record(_ step: [RowEdit]) {
        guard !step.isEmpty else { return }
        lock.withLock {
            steps[.redo] = nil
            steps[.undo, default: []].append(step)
            if steps[.undo]?.count ?? 0 > Self.mostSteps { steps[.undo]?.removeFirst() }
        }
    }

    func replaceLatest(_ direction: Direction, withReversal reversal: [RowEdit]) {
        lock.withLock {
            if steps[direction]?.popLast() != nil {
                steps[direction == .undo ? .redo : .undo, default: []].append(reversal)
            }
        }
    }
}
