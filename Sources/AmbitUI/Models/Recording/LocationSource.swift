import Ambit
import Foundation

/// Where a ``Recorder`` gets its fixes. Replace the device's own to replay a walk in a test or a preview.
@MainActor
public protocol LocationSource {
    /// Gets ready to record, and asks the user if need be. By default it needs no permission.
    ///
    /// - Parameter permissionChanged: To be called once it is known whether the user allows it, and at each change.
    /// - Throws: If it can never record, which ends the recording.
    func start(permissionChanged: @escaping @MainActor (_ isAllowed: Bool) -> Void) throws

    /// Delivers fixes until its task is cancelled. Returning ends the recording; if it throws, it is called again.
    func deliverFixes(to receive: @escaping @MainActor (Fix) -> Void) async throws

    /// Releases what ``start(permissionChanged:)`` acquired. By default it does nothing.
    func stop()
}

extension LocationSource {
    /// Says at once that recording is allowed.
    public func start(permissionChanged: @escaping @MainActor (_ isAllowed: Bool) -> Void) { permissionChanged(true) }

    /// Does nothing.
    public func stop() {}
}

/// What an app's Info.plist allows Core Location to do.
struct LocationInfoPlist {
    let recordsInBackground: Bool

    /// Throws if there is no text for the permission's prompt, since the system then never asks and never answers.
    init(_ infoPlist: [String: Any]) throws {
        let key = "NSLocationWhenInUseUsageDescription"
        guard (infoPlist[key] as? String)?.isEmpty == false else {
            throw AmbitError(
                .invalidRequest, about: key, "The app cannot ask for the location: its Info.plist lacks \(key).")
        }
        recordsInBackground = (infoPlist["UIBackgroundModes"] as? [String])?.contains("location") == true
    }
}

extension Fix {
    /// The fix without the values that stand for "unknown", or nil if its position is one.
    ///
    /// A fix without a time gets `now`, which also lets the store recognise it if it is appended twice.
    func sanitized(now: Date) -> Fix? {
        // Core Location marks a position as invalid with a negative accuracy.
        guard let place = coordinate.wrapped, !(accuracy ?? 0 < 0) else { return nil }
        func known(_ value: Double?, from least: Double) -> Double? {
            value.flatMap { $0.isFinite && $0 >= least ? $0 : nil }
        }
        var fix = self
        fix.coordinate = place
        fix.time = time.flatMap { $0 > .distantPast && $0 < .distantFuture ? $0 : nil } ?? now
        (fix.accuracy, fix.speed) = (known(accuracy, from: 0), known(speed, from: 0))
        fix.altitude = known(altitude, from: -.infinity)
        return fix
    }

    /// Core Location's altitude means nothing unless its accuracy is above zero.
    static func altitude(_ metres: Double, verticalAccuracy: Double) -> Double? { verticalAccuracy > 0 ? metres : nil }
}
