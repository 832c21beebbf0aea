#if canImport(SwiftUI)
    import AmbitTiles
    import CoreGraphics
    import Foundation
    import ImageIO

    extension RasterTile {
        /// Returns the picture as a Core Graphics image.
        public func cgImage() throws -> CGImage {
            guard let space = CGColorSpace(name: CGColorSpace.sRGB),
                let provider = CGDataProvider(data: Data(pixels) as CFData),
                let image = CGImage(
                    width: size, height: size, bitsPerComponent: 8, bitsPerPixel: 32, bytesPerRow: size * 4,
                    space: space, bitmapInfo: CGBitmapInfo(rawValue: CGImageAlphaInfo.last.rawValue),
                    provider: provider, decode: nil, shouldInterpolate: false, intent: .defaultIntent)
            else { throw AmbitError(.storage, "Core Graphics could not make an image of \(size) by \(size) pixels.") }
            return image
        }

        /// Returns the picture as a PNG file's bytes, which is what `MKTileOverlay` and MapLibre take.
        public func pngData() throws -> Data {
            let data = NSMutableData()
            if let destination = CGImageDestinationCreateWithData(
                data as CFMutableData, "public.png" as CFString, 1, nil)
            {
                CGImageDestinationAddImage(destination, try cgImage(), nil)
                if CGImageDestinationFinalize(destination) { return Data(referencing: data) }
            }
            throw AmbitError(.storage, "Image I/O could not write a PNG of \(size) by \(size) pixels.")
        }
    }
#endif
