#if canImport(UIKit)
    import UIKit
#endif

/// Tells when an iOS app enters the background or becomes active. On other systems an app is always in the foreground.
final class AppPhaseObserver {
    private var removals: [() -> Void] = []

    @MainActor static var isInBackground: Bool {
        #if canImport(UIKit)
            UIApplication.shared.applicationState == .background
        #else
            false
        #endif
    }

    /// Calls `changed` at each of those moments, until it is released.
    init(changed: @escaping @MainActor () -> Void) {
        #if canImport(UIKit)
            for name in [UIApplication.didEnterBackgroundNotification, UIApplication.didBecomeActiveNotification] {
                let observer = NotificationCenter.default.addObserver(forName: name, object: nil, queue: .main) { _ in
                    MainActor.assumeIsolated { changed() }
                }
                removals.append { NotificationCenter.default.removeObserver(observer) }
            }
        #endif
    }

    deinit { for remove in removals { remove() } }
}
