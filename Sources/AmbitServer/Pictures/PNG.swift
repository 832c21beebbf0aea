import AmbitCPNG
import AmbitStore

/// Writes PNG with libpng, which sees each pointer only for the length of a call.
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
}
