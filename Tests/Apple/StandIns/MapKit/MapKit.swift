@_exported import CoreLocation

// Apple's headers name each platform's own types. These two aliases only save declaring everything twice.
#if IOS
    @_exported import UIKit

    public typealias _MKPlatformView = UIView
    public typealias _MKPlatformColor = UIColor
#else
    @_exported import AppKit

    public typealias _MKPlatformView = NSView
    public typealias _MKPlatformColor = NSColor
#endif

public struct MKMapRect: Sendable {
    public static let world: MKMapRect
    public init()
    public init(x: Double, y: Double, width: Double, height: Double)
    public var minX: Double { get }
    public var minY: Double { get }
    public var width: Double { get }
    public var height: Double { get }
}

public struct MKCoordinateRegion: Sendable { public init(_ rect: MKMapRect) }
