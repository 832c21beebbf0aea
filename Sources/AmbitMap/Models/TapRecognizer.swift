import AmbitQuery
import Foundation

/// Recognises single taps on the map itself.
///
/// A gesture on a map also gets the taps on its markers, the end of a long press, and both taps of a double tap. This
/// filters those out.
@MainActor
package final class TapRecognizer {
    /// A position in the map's view.
    struct Point: Hashable {
        let x: Double
        let y: Double
    }

    private let doubleTapWait: @MainActor () async -> Void
    private let now: @MainActor () -> ContinuousClock.Instant
    private var waiting: (point: Point, task: Task<Void, Never>)?
    private var ignoresTapUntil: ContinuousClock.Instant?

    /// `doubleTapWait` waits for as long as the second tap of a double tap may take.
    package init(
        doubleTapWait: @escaping @MainActor () async -> Void = { try? await Task.sleep(for: .milliseconds(300)) },
        now: @escaping @MainActor () -> ContinuousClock.Instant = { .now }
    ) {
        (self.doubleTapWait, self.now) = (doubleTapWait, now)
    }

    /// Discards the map's tap for a touch that was on a marker. That tap may have come already, or may come afterwards.
    package func markerWasPressed(isLongPress: Bool = true) {
        let mapHasTap = waiting != nil
        cancel()
        ignoresTapUntil = mapHasTap && !isLongPress ? nil : now() + (isLongPress ? .seconds(2) : .milliseconds(100))
    }

    /// Calls `action` once no second tap has followed, and returns the task that waits for that.
    ///
    /// - Parameters:
    ///   - point: Where the finger was.
    ///   - place: What was under it, if anything was.
    ///   - markers: The markers on the map.
    ///   - locate: Where a place is in the view at the time of the call.
    ///   - action: Takes the place, with its longitude in range.
    /// - Returns: Nil if the tap is rejected at once.
    @discardableResult
    func mapWasTapped(
        at point: Point, on place: Coordinate?, among markers: [PlaceMarker],
        locate: @escaping @MainActor (Coordinate) -> Point?, perform action: @escaping @MainActor (Coordinate) -> Void
    ) -> Task<Void, Never>? {
        defer { ignoresTapUntil = nil }
        if let first = waiting?.point, hypot(first.x - point.x, first.y - point.y) < 44 {
            cancel()
            return nil
        }
        guard ignoresTapUntil.map({ now() > $0 }) ?? true, let place = place?.wrapped,
            !markers.contains(where: { locate($0.coordinate).map { Self.isOnMarker(point, at: $0) } ?? false })
        else { return nil }
        let start = locate(place)
        let task = Task {
            await doubleTapWait()
            if waiting?.point == point { waiting = nil }
            // A map that has moved meanwhile is being zoomed or flung.
            if let start, let end = locate(place), hypot(end.x - start.x, end.y - start.y) > 10 { return }
            if !Task.isCancelled { action(place) }
        }
        waiting = (point, task)
        return task
    }

    private func cancel() {
        waiting?.task.cancel()
        waiting = nil
    }

    /// Whether a tap is within a finger's width of the place, or on the balloon that MapKit draws above it.
    private static func isOnMarker(_ tap: Point, at marker: Point) -> Bool {
        abs(tap.x - marker.x) <= 22 && (-44...22).contains(tap.y - marker.y)
    }
}
