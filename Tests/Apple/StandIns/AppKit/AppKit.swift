@_exported import Foundation

open class NSColor: NSObject, @unchecked Sendable {
    open class var systemBlue: NSColor { get }
    open func withAlphaComponent(_ alpha: CGFloat) -> NSColor
}

@MainActor open class NSView: NSObject {
    open var bounds: CGRect { get set }
    open var safeAreaInsets: NSEdgeInsets { get }
}
