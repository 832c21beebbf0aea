// The names are Apple's.
// swift-format-ignore-file: AlwaysUseLowerCamelCase

@_exported import CoreGraphics

public class CGImageDestination {}

public func CGImageDestinationCreateWithData(
    _ data: CFMutableData, _ type: CFString, _ count: Int, _ options: CFDictionary?
) -> CGImageDestination?
public func CGImageDestinationAddImage(_ idst: CGImageDestination, _ image: CGImage, _ properties: CFDictionary?)
public func CGImageDestinationFinalize(_ idst: CGImageDestination) -> Bool
