@_exported import Foundation

public struct UIBackgroundTaskIdentifier: Hashable, Sendable {
    public static let invalid: UIBackgroundTaskIdentifier
}

@MainActor open class UIApplication: NSObject {
    public enum State: Sendable { case active, inactive, background }

    open class var shared: UIApplication { get }
    open var applicationState: State { get }
    nonisolated public static let openSettingsURLString: String
    nonisolated public static let didBecomeActiveNotification: Notification.Name
    nonisolated public static let didEnterBackgroundNotification: Notification.Name

    nonisolated open func beginBackgroundTask(
        withName taskName: String?, expirationHandler handler: (@MainActor @Sendable () -> Void)? = nil
    ) -> UIBackgroundTaskIdentifier
    nonisolated open func endBackgroundTask(_ identifier: UIBackgroundTaskIdentifier)
}

open class UIColor: NSObject, @unchecked Sendable {
    open class var systemBlue: UIColor { get }
    open func withAlphaComponent(_ alpha: CGFloat) -> UIColor
}

public struct UIEdgeInsets: Sendable {
    public var top: CGFloat
    public var left: CGFloat
    public var bottom: CGFloat
    public var right: CGFloat
}

@MainActor open class UIView: NSObject {
    open var bounds: CGRect { get set }
    open var safeAreaInsets: UIEdgeInsets { get }
}
