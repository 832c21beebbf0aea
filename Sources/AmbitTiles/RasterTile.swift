// A tile is asked for with a query.
@_exported import AmbitQuery

/// A square picture of the records in one tile of a Web Mercator map. It is transparent where there are none.
public struct RasterTile: Hashable, Sendable {
    /// Its width and its height, in pixels.
    public let size: Int
    /// Four bytes for each pixel, row by row from the north-west: red, green and blue in sRGB, and alpha, by which the
    /// colours are not multiplied.
    public let pixels: [UInt8]
    /// How many records lie in the tile. Those whose dots only reach into it are not counted.
    public let count: Int
}

extension RasterTile {
    /// Makes a tile row by row. The pixels that `paint` gets are transparent.
    ///
    /// Unsafe so that a pixel is stored as one word, and so that loops over a row need no bounds checks.
    @inline(__always)
    init(size: Int, count: Int, paint: (_ y: Int, _ row: UnsafeMutableBufferPointer<UInt32>) -> Void) {
        var pixels = [UInt8](repeating: 0, count: size * size * 4)
        pixels.withUnsafeMutableBytes { bytes in
            bytes.withMemoryRebound(to: UInt32.self) { words in
                for y in 0..<size { paint(y, UnsafeMutableBufferPointer(rebasing: words[y * size..<(y + 1) * size])) }
            }
        }
        self.init(size: size, pixels: pixels, count: count)
    }
}
