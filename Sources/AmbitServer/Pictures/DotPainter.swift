import AmbitTiles

/// Puts the raster tiles' dots on a canvas. Each colour and radius is drawn once, and then copied.
final class DotPainter {
    private struct Kind: Hashable {
        let colour: TileColor
        let radius: Double
    }

    private let canvas: Canvas
    private var images: [Kind: Canvas.Image] = [:]

    init(on canvas: Canvas) { self.canvas = canvas }

    /// `radius` is in points. As on a tile, the dot is centred on the pixel that holds `centre`.
    func paint(at centre: Canvas.Point, radius: Double, in colour: TileColor) {
        let (kind, scale) = (Kind(colour: colour, radius: radius), canvas.pixelsPerPoint)
        let image = images[kind] ?? canvas.image(of: DotShape(color: colour, radius: radius * scale).tile)
        images[kind] = image
        let corner = (centre * scale).rounded(.down) - Double(image.size / 2)
        canvas.draw(image, at: corner / scale, side: Double(image.size) / scale)
    }
}
