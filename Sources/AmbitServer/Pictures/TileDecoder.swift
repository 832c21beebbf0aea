import AmbitCCairo
import AmbitStore
import AmbitTiles

/// Decodes a base map's tiles with GdkPixbuf. Every pointer is the library's own, and is released here.
enum TileDecoder {
    /// In pixels. A small file can claim a size that would fill the memory.
    private static let greatestSize: Int32 = 2048
    private static let loaded: ambit_decoding_functions? = {
        var functions = ambit_decoding_functions()
        return ambit_load_decoding(&functions) != 0 ? functions : nil
    }()
    /// Debian's packages for the media types that the library does not read by itself.
    private static let plugins = ["image/webp": "webp-pixbuf-loader", "image/avif": "libavif-gdk-pixbuf"]

    static func decode(_ bytes: [UInt8], ofType type: String, at id: TileID) throws -> RasterTile {
        guard let call = loaded, let loader = call.gdk_pixbuf_loader_new_with_mime_type(type, nil) else {
            throw AmbitError(
                .storage,
                "Drawing a base map of \(type) needs GdkPixbuf with that format. Install it with \"apt install \(plugins[type] ?? "libgdk-pixbuf-2.0-0")\", or on macOS as Homebrew's gdk-pixbuf."
            )
        }
        defer { call.g_object_unref(loader) }
        _ = call.g_signal_connect_data(
            loader, "size-prepared",
            { loader, width, height, _ in
                // A size of 0 stops the loader before it allocates the pixels.
                if max(width, height) > TileDecoder.greatestSize {
                    TileDecoder.loaded?.gdk_pixbuf_loader_set_size(loader, 0, 0)
                }
            }, nil, nil, 0)
        let isRead = call.gdk_pixbuf_loader_write(loader, bytes, bytes.count, nil) != 0
        guard call.gdk_pixbuf_loader_close(loader, nil) != 0, isRead,
            let decoded = call.gdk_pixbuf_loader_get_pixbuf(loader), case let size = call.gdk_pixbuf_get_width(decoded),
            size == call.gdk_pixbuf_get_height(decoded), size <= greatestSize,
            let image = call.gdk_pixbuf_add_alpha(decoded, 0, 0, 0, 0), let pixels = call.gdk_pixbuf_get_pixels(image)
        else {
            throw AmbitError(
                .invalidRequest, about: "basemap",
                "The base map's tile \(id.z)/\(id.x)/\(id.y) cannot be read; expected a square \(type) of at most \(Int(greatestSize).grouped) pixels."
            )
        }
        defer { call.g_object_unref(image) }
        let (side, rowLength) = (Int(size), Int(call.gdk_pixbuf_get_rowstride(image)))
        return RasterTile(side: side, cellWidth: 1, count: 0) { cell in
            let pixel = pixels + cell / side * rowLength + cell % side * 4
            return TileColor(red: pixel[0], green: pixel[1], blue: pixel[2], alpha: pixel[3])
        }
    }
}
