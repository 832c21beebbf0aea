@_exported import Foundation

// On Apple's systems these are types of their own, to which `as` bridges Foundation's.
public typealias CFData = Data
public typealias CFMutableData = NSMutableData
public typealias CFString = String
public typealias CFDictionary = NSDictionary

public class CGColorSpace {
    public class var sRGB: CFString { get }
    public init?(name: CFString)
}

public class CGDataProvider { public init?(data: CFData) }

public enum CGImageAlphaInfo: UInt32 {
    case last
    public init?(rawValue: UInt32)
    public typealias RawValue = UInt32
    public var rawValue: UInt32 { get }
}

public struct CGBitmapInfo { public init(rawValue: UInt32) }

public enum CGColorRenderingIntent { case defaultIntent }

public class CGImage: @unchecked Sendable {
    public init?(
        width: Int, height: Int, bitsPerComponent: Int, bitsPerPixel: Int, bytesPerRow: Int, space: CGColorSpace,
        bitmapInfo: CGBitmapInfo, provider: CGDataProvider, decode: UnsafePointer<CGFloat>?, shouldInterpolate: Bool,
        intent: CGColorRenderingIntent)
}
