#if canImport(UIKit)
    import UIKit
#endif

/// A UIKit background task, which asks iOS not to suspend the app yet. On other systems it does nothing.
@MainActor
final class BackgroundActivity {
    private var finish: (() -> Void)?

    /// `expire` is called if the time runs out first, and must stop the work.
    func begin(expire: @escaping @MainActor () -> Void) {
        end()
        #if canImport(UIKit)
            let task = UIApplication.shared.beginBackgroundTask(withName: "Ambit") { [weak self] in
                expire()
                self?.end()
            }
            finish = { if task != .invalid { UIApplication.shared.endBackgroundTask(task) } }
        #endif
    }

    func end() {
        finish?()
        finish = nil
    }
}
