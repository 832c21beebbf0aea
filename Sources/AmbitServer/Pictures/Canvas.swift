import AmbitCCairo
import AmbitStore
import AmbitTiles

/// A picture that is being drawn with Cairo and Pango, in points from its top left. One thread at a time may use it.
///
/// It builds one path at a time, which `paint` fills, strokes and clears. Every pointer is the libraries' own, and is
/// released here.
final class Canvas {
    typealias Point = SIMD2<Double>

    struct Font {
        /// In points.
        var size = 12.0
        var isBold = false
    }

    struct Stroke {
        let colour: TileColor
        let width: Double
        var dashes: [Double] = []
    }

    /// A tile's pixels in Cairo's form, which can be drawn any number of times.
    final class Image {
        /// Its width and its height, in pixels.
        let size: Int
        fileprivate let surface: OpaquePointer?
        private let call: ambit_drawing_functions

        fileprivate init(_ tile: RasterTile, call: ambit_drawing_functions) {
            (size, self.call) = (tile.size, call)
            surface = call.cairo_image_surface_create(CAIRO_FORMAT_ARGB32, Int32(size), Int32(size))
            guard let data = call.cairo_image_surface_get_data(surface) else { return }
            // Cairo has blue first, and its colours are multiplied by their alpha. Its rows have no padding in this format.
            for start in stride(from: 0, to: 4 * size * size, by: 4) {
                let alpha = Int(tile.pixels[start + 3])
                for channel in 0..<3 {
                    data[start + 2 - channel] = UInt8((Int(tile.pixels[start + channel]) * alpha + 127) / 255)
                }
                data[start + 3] = UInt8(alpha)
            }
            call.cairo_surface_mark_dirty(surface)
        }

        deinit { call.cairo_surface_destroy(surface) }
    }

    private static let loaded: ambit_drawing_functions? = {
        var functions = ambit_drawing_functions()
        return ambit_load_drawing(&functions) != 0 ? functions : nil
    }()

    let pixelsPerPoint: Double
    private let call: ambit_drawing_functions
    private let (surface, context): (OpaquePointer?, OpaquePointer?)
    private let layout: UnsafeMutableRawPointer?
    private let (width, height): (Int, Int)

    /// The size is in pixels.
    init(width: Int, height: Int, pixelsPerPoint: Double) throws {
        guard let call = Self.loaded else {
            throw AmbitError(
                .storage,
                "Drawing a picture needs Pango. Install that with \"apt install libpangocairo-1.0-0\" or \"brew install pango\"."
            )
        }
        (self.call, self.width, self.height, self.pixelsPerPoint) = (call, width, height, pixelsPerPoint)
        surface = call.cairo_image_surface_create(CAIRO_FORMAT_ARGB32, Int32(width), Int32(height))
        context = call.cairo_create(surface)
        call.cairo_scale(context, pixelsPerPoint, pixelsPerPoint)
        call.cairo_set_fill_rule(context, CAIRO_FILL_RULE_EVEN_ODD)
        call.cairo_set_line_cap(context, CAIRO_LINE_CAP_ROUND)
        call.cairo_set_line_join(context, CAIRO_LINE_JOIN_ROUND)
        layout = call.pango_cairo_create_layout(context)
    }

    deinit {
        call.g_object_unref(layout)
        call.cairo_destroy(context)
        call.cairo_surface_destroy(surface)
    }

    func add(path: some Sequence<Point>, isClosed: Bool = false) {
        call.cairo_new_sub_path(context)
        for point in path { call.cairo_line_to(context, point.x, point.y) }
        if isClosed { call.cairo_close_path(context) }
    }

    func addCircle(at centre: Point, radius: Double) {
        call.cairo_new_sub_path(context)
        call.cairo_arc(context, centre.x, centre.y, radius, 0, 2 * .pi)
    }

    func addBox(at corner: Point, size: Point) { call.cairo_rectangle(context, corner.x, corner.y, size.x, size.y) }

    /// A halo goes beneath the fill, and a stroke above it.
    func paint(halo: Stroke? = nil, fill: TileColor? = nil, stroke: Stroke? = nil) {
        if let halo { draw(halo) }
        if let fill {
            use(fill)
            call.cairo_fill_preserve(context)
        }
        if let stroke { draw(stroke) }
        call.cairo_new_path(context)
    }

    /// The size of some text, which is broken into lines of at most `width`.
    @discardableResult
    func measure(_ text: String, _ font: Font, width: Double? = nil) -> Point {
        let description = call.pango_font_description_from_string(
            "sans-serif \(font.isBold ? "Bold " : "")\(font.size)px")
        call.pango_layout_set_font_description(layout, description)
        call.pango_font_description_free(description)
        // Pango counts 1,024 units to a point.
        call.pango_layout_set_width(layout, width.map { Int32($0 * 1024) } ?? -1)
        call.pango_layout_set_text(layout, text.printable, -1)
        var (across, down): (Int32, Int32) = (0, 0)
        call.pango_layout_get_pixel_size(layout, &across, &down)
        return Point(Double(across), Double(down))
    }

    func write(
        _ text: String, _ font: Font, at corner: Point, width: Double? = nil, in colour: TileColor, halo: Stroke? = nil
    ) {
        measure(text, font, width: width)
        call.cairo_move_to(context, corner.x, corner.y)
        call.pango_cairo_layout_path(context, layout)
        // The strokes of a letter may overlap.
        call.cairo_set_fill_rule(context, CAIRO_FILL_RULE_WINDING)
        paint(halo: halo, fill: colour)
        call.cairo_set_fill_rule(context, CAIRO_FILL_RULE_EVEN_ODD)
    }

    func image(of tile: RasterTile) -> Image { Image(tile, call: call) }

    /// Draws an image `side` points wide.
    func draw(_ image: Image, at corner: Point, side: Double, isSmooth: Bool = false) {
        let size = image.size
        call.cairo_save(context)
        call.cairo_translate(context, corner.x, corner.y)
        call.cairo_scale(context, side / Double(size), side / Double(size))
        call.cairo_set_source_surface(context, image.surface, 0, 0)
        // Hard edges, with the outer pixels repeated, leave no seam between two tiles.
        call.cairo_pattern_set_extend(call.cairo_get_source(context), CAIRO_EXTEND_PAD)
        call.cairo_pattern_set_filter(
            call.cairo_get_source(context), isSmooth ? CAIRO_FILTER_BILINEAR : CAIRO_FILTER_NEAREST)
        call.cairo_set_antialias(context, CAIRO_ANTIALIAS_NONE)
        addBox(at: .zero, size: Point(repeating: Double(size)))
        call.cairo_fill_preserve(context)
        call.cairo_new_path(context)
        call.cairo_restore(context)
    }

    /// The picture, every pixel of which must be opaque.
    func png() throws -> [UInt8] {
        call.cairo_surface_flush(surface)
        guard call.cairo_status(context) == CAIRO_STATUS_SUCCESS, let data = call.cairo_image_surface_get_data(surface)
        else {
            throw AmbitError(
                .storage, "The picture could not be drawn. Is there enough memory for \(width) by \(height) pixels?")
        }
        return try PNG.encode(data, width: width, height: height)
    }

    private func draw(_ stroke: Stroke) {
        use(stroke.colour)
        call.cairo_set_line_width(context, stroke.width)
        call.cairo_set_dash(context, stroke.dashes, Int32(stroke.dashes.count), 0)
        call.cairo_stroke_preserve(context)
    }

    private func use(_ colour: TileColor) {
        let shares = SIMD4<Double>(SIMD4(colour.red, colour.green, colour.blue, colour.alpha)) / 255
        call.cairo_set_source_rgba(context, shares[0], shares[1], shares[2], shares[3])
    }
}
