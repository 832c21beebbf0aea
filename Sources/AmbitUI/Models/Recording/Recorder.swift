import Ambit
import Foundation
import Observation

/// Appends locations to a track, in the background too, and loses none that it has received.
///
/// Make it when the app starts, not in a view: iOS may launch the app again with no view, and a recorder that was on
/// then carries on by itself.
@MainActor @Observable
public final class Recorder {
    /// What a recorder is doing.
    public enum Status: Hashable, Sendable {
        /// It is off.
        case stopped
        /// It is on, and the user has not yet said whether it may have the location.
        case awaitingPermission
        /// It is on, but may not have the location. It carries on if that is allowed later.
        case denied
        /// It is taking fixes.
        case recording
    }

    /// Waits before a retry, given the number of failures in a row.
    package typealias Backoff = @MainActor (_ failures: Int) async -> Void
    /// Waits from one write until the next is due, or until its task is cancelled.
    package typealias Pause = @MainActor () async -> Void

    /// What it is doing.
    public private(set) var status = Status.stopped { didSet { writer.isBatching = status == .recording } }
    /// How many fixes it has rejected since it was made, because they had no valid position.
    public private(set) var rejectedCount = 0

    /// Whether it is on. The setting is saved, so it holds at the next launch.
    public var isEnabled: Bool {
        get { status != .stopped }
        set {
            guard newValue != isEnabled else { return }
            if newValue { start() } else { stop() }
        }
    }

    /// How many fixes are waiting for their batch, or for a busy store. They are kept beside it, in case the app is ended.
    public var unsavedCount: Int { writer.unsaved.count }

    /// Why fixes are not coming or not being saved, or nil if all is well. While it is on, it keeps trying.
    public var error: AmbitError? { writer.error ?? sourceError ?? flagError }

    let writer: FixWriter
    private var sourceError: AmbitError?
    private var flagError: AmbitError?
    private let source: any LocationSource
    private let files: RecorderFiles?
    private let backoff: Backoff
    @ObservationIgnored private var delivery: Task<Void, Never>?

    /// Creates a recorder, which carries on if the last one for this track was left on. Make only one for a track.
    ///
    /// - Parameters:
    ///   - layer: The track, which is created if it is missing.
    ///   - container: Its store, which need not be open yet.
    ///   - source: Where the fixes come from.
    public convenience init(layer: String, in container: StoreContainer, source: any LocationSource) {
        self.init(layer: layer, in: container, source: source) { failures in
            try? await Task.sleep(for: .seconds(min(30, 1 << min(failures - 1, 5))))
        } pause: {
            try? await Task.sleep(
                for: .seconds(Self.secondsBetweenWrites(inBackground: AppPhaseObserver.isInBackground)))
        }
    }

    package init(
        layer: String, in container: StoreContainer, source: any LocationSource, backoff: @escaping Backoff,
        pause: @escaping Pause
    ) {
        let files = container.fileURL.map { RecorderFiles(layer: layer, beside: $0) }
        (self.source, self.files, self.backoff) = (source, files, backoff)
        writer = FixWriter(layer: layer, container: container, files: files, backoff: backoff, pause: pause)
        if files?.wasRecording == true { start() }
    }

    deinit {
        delivery?.cancel()
        Task { @MainActor [writer] in writer.isBatching = false }
    }

    /// In the foreground a map may be showing the line, so that must not lag far behind.
    package static func secondsBetweenWrites(inBackground: Bool) -> Int { inBackground ? 300 : 5 }

    /// What to tell the user, if anything.
    var message: String? {
        if status == .denied { return "This app may not use your location. Allow it in Settings to record." }
        return error.map {
            $0.description + (unsavedCount > 0 ? " Waiting to save \(unsavedCount.counting("fix"))." : "")
        }
    }

    private func start() {
        (status, sourceError) = (.awaitingPermission, nil)
        saveFlag(true)
        do {
            try source.start { [weak self] in self?.permissionChanged(to: $0) }
        } catch {
            stop()
            sourceError = AmbitError(error)
        }
    }

    private func stop() {
        (status, sourceError) = (.stopped, nil)
        delivery?.cancel()
        source.stop()
        saveFlag(false)
    }

    private func saveFlag(_ isOn: Bool) {
        do {
            try files?.setRecording(isOn)
            flagError = nil
        } catch {
            flagError = AmbitError(error)
        }
    }

    private func permissionChanged(to isAllowed: Bool) {
        let next = isAllowed ? Status.recording : .denied
        guard isEnabled, status != next else { return }
        (status, sourceError) = (next, nil)
        delivery?.cancel()
        guard isAllowed else { return }
        delivery = Task { [weak self, source, backoff, writer] in
            var failures = 0
            while !Task.isCancelled {
                do {
                    // A fix that the source delivers just after a stop is saved too.
                    try await source.deliverFixes { [weak self] fix in
                        failures = 0
                        if let fix = fix.sanitized(now: Date()) { writer.add(fix) } else { self?.rejectedCount += 1 }
                        if self?.sourceError != nil { self?.sourceError = nil }
                    }
                    if !Task.isCancelled { self?.stop() }
                } catch {
                    guard !Task.isCancelled else { return }
                    self?.sourceError = AmbitError(error)
                    failures += 1
                    await backoff(failures)
                }
            }
        }
    }
}
