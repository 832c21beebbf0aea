import AmbitCPNG
import AmbitStore

/// Reads and writes PNG with libpng, which sees each pointer only for the length of a call.
enum PNG {
    /// Takes four bytes for each pixel: blue, green, red and alpha.
    static func encode(_ pixels: UnsafeRawPointer, width: Int, height: Int) throws -> [UInt8] {
        var image = png_image()
        (image.version, image.format) = (UInt32(PNG_IMAGE_VERSION), ambit_png_bgra)
        (image.width, image.height, image.flags) = (UInt32(width), UInt32(height), UInt32(PNG_IMAGE_FLAG_FAST))
        var size = ambit_png_greatest_size(image)
        let bytes = [UInt8](unsafeUninitializedCapacity: size) { buffer, count in
            if png_image_write_to_memory(&image, buffer.baseAddress, &size, 0, pixels, 0, nil) != 0 { count = size }
        }
        guard !bytes.isEmpty else { throw AmbitError(.storage, "The picture could not be encoded as PNG.") }
        return bytes
    }

    /// A square tile's width, and its red, green, blue and alpha. Nil for a damaged or a huge one.
    static func decodeTile(_ bytes: [UInt8]) -> (size: Int, pixels: [UInt8])? {
        var image = png_image()
        image.version = UInt32(PNG_IMAGE_VERSION)
        // The library keeps both pointers from the first call to the last.
        return withUnsafeMutablePointer(to: &image) { image in
            bytes.withUnsafeBytes { bytes in
                defer { png_image_free(image) }
                guard png_image_begin_read_from_memory(image, bytes.baseAddress, bytes.count) != 0,
                    case let size = Int(image.pointee.width), size == image.pointee.height, size <= 2048
                else { return nil }
                image.pointee.format = ambit_png_rgba
                var pixels = [UInt8](repeating: 0, count: 4 * size * size)
                return png_image_finish_read(image, nil, &pixels, 0, nil) != 0 ? (size, pixels) : nil
            }
        }
    }
}
