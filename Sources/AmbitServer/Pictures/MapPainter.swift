import AmbitExplorer
import AmbitStore
import AmbitSupport
import AmbitTiles
import Foundation

/// Draws a picture's map, from the base map up to the labels, as the page does.
///
/// Dots, densities and heat maps are the pixels of `AmbitTiles`, as on Apple's maps. Lines and polygons, which MapKit draws
/// there, are Cairo's.
struct MapPainter {
    private typealias Point = Canvas.Point

    /// Closer than this, outlines drawn for a world map would only mislead.
    private static let closestOutlineZoom = 10.0
    /// The page's countries, as rings in worlds. The file has steps from vertex to vertex, on a grid of 65,536.
    private static let countries: [[MapPoint]] = {
        let data = embeddedFile(named: "map/outlines.json")?.withUTF8Buffer { Data($0) } ?? Data()
        return ((try? JSONDecoder().decode([[Int]].self, from: data)) ?? []).map { steps in
            var at = SIMD2<Double>.zero
            return stride(from: 1, to: steps.count, by: 2).map {
                at += SIMD2(Double(steps[$0 - 1]), Double(steps[$0])) / 65_536
                return MapPoint(x: at.x, y: at.y)
            }
        }
    }()

    private let canvas: Canvas
    private let dots: DotPainter
    private let content: PictureContent
    private let size: Point
    /// The width of the world in points.
    private let scale: Double
    /// Where the north-west corner of each copy of the world that is in view lies.
    private let origins: [Point]

    init(of content: PictureContent, on canvas: Canvas) {
        let (size, scale) = (
            Point(content.size.width, content.size.height), Viewport.worldWidth(at: content.camera.zoom)
        )
        let centre = MapPoint(content.camera.center)
        let origin = size / 2 - Point(centre.x, centre.y) * scale
        let copies = Int((-origin.x / scale).rounded(.down))...Int(((size.x - origin.x) / scale).rounded(.down))
        (self.canvas, self.content, self.size, self.scale) = (canvas, content, size, scale)
        dots = DotPainter(on: canvas)
        // A picture that is wider than the world has it once.
        origins = (scale < size.x ? 0...0 : copies).map { origin + Point(Double($0) * scale, 0) }
    }

    var showsCountries: Bool { content.camera.zoom <= Self.closestOutlineZoom }

    /// Returns whether the file had a tile for the view.
    func paintBase(from file: MBTiles?) throws -> Bool {
        canvas.addBox(at: .zero, size: size + 1)
        canvas.paint(fill: showsCountries ? PictureTheme.sea : PictureTheme.land)
        for origin in showsCountries ? origins : [] {
            let view = MapRect(
                minX: (-4 - origin.x) / scale, minY: (-4 - origin.y) / scale, maxX: (size.x + 4 - origin.x) / scale,
                maxY: (size.y + 4 - origin.y) / scale)
            for ring in Self.countries where MapRect(enclosing: ring).intersects(view) {
                canvas.add(path: ring.lazy.map { origin + Point($0.x, $0.y) * scale }, isClosed: true)
            }
            canvas.paint(fill: PictureTheme.land, stroke: .init(colour: PictureTheme.border, width: 0.7))
        }
        // Tiles of a zoom too many would have text too small to read, and those of several too many would be thousands.
        let wanted = Int((content.camera.zoom + min(1, log2(canvas.pixelsPerPoint))).rounded())
        guard let file, wanted + 1 >= file.zooms.lowerBound else { return false }
        var hasTile = false
        for id in content.camera.tiles(at: max(file.zooms.lowerBound, min(file.zooms.upperBound, wanted))) {
            guard let (type, bytes) = try file.tile(z: id.z, x: id.x, y: id.y) else { continue }
            draw(MapRaster(try TileDecoder.decode(bytes, ofType: type, at: id), at: id), isSmooth: true)
            hasTile = true
        }
        return hasTile
    }

    func paintRecords() throws {
        for origin in origins { try paintShapes(from: origin) }
        if let heatMap = content.heatMap { draw(heatMap) }
        for origin in origins {
            try paintRoutes(from: origin)
            for kind in [TrackLine.Kind.gap, .track] {
                for line in content.lines where line.kind == kind {
                    // Many short strokes are far quicker than one that crosses itself thousands of times.
                    canvas.add(path: line.coordinates.map { point($0, from: origin) })
                    canvas.paint(stroke: PictureTheme.stroke(of: kind, width: content.lines.count > 300 ? 1.5 : 2.5))
                    try Cancellation.current?.check()
                }
            }
        }
        for raster in content.rasters { draw(raster) }
        for origin in origins {
            paintPlaces(from: origin)
            for outline in content.outlines {
                canvas.add(path: outline.points.map { point($0, from: origin) }, isClosed: outline.isClosed)
                canvas.paint(stroke: .init(colour: PictureTheme.accent, width: 2))
            }
            paintLabels(from: origin)
            try Cancellation.current?.check()
        }
    }

    private func point(_ coordinate: Coordinate, from origin: Point) -> Point {
        let position = MapPoint(coordinate)
        // Cairo counts in 24 bits of pixels, and a drawn area's corner can be much further out of view.
        return (origin + Point(position.x, position.y) * scale).clamped(
            lowerBound: .init(repeating: -500_000), upperBound: .init(repeating: 500_000))
    }

    private func draw(_ raster: MapRaster, isSmooth: Bool = false) {
        // One that is magnified further would be a blur, and beyond what Cairo counts in.
        guard case let side = raster.side * scale, side < 100_000 else { return }
        let image = canvas.image(of: raster.tile)
        // One that crosses 180° starts in the copy of the world before the first too.
        let earlier = raster.corner.x + raster.side > 1 ? origins.prefix(1).map { $0 - Point(scale, 0) } : []
        for origin in earlier + origins {
            let corner = origin + Point(raster.corner.x, raster.corner.y) * scale
            if corner.x < size.x, corner.x + side > 0 { canvas.draw(image, at: corner, side: side, isSmooth: isSmooth) }
        }
    }

    private func paintRoutes(from origin: Point) throws {
        for routes in content.history?.routes ?? [] {
            for line in routes.lines {
                canvas.add(path: line.map { point($0, from: origin) })
                let colour = PictureTheme.colours[routes.colour]
                canvas.paint(stroke: .init(colour: colour, width: routes.width, dashes: routes.isGap ? [4, 6] : []))
                try Cancellation.current?.check()
            }
        }
    }

    private func paintShapes(from origin: Point) throws {
        for (shape, number) in zip(content.map.shapes, content.map.shapeColours) {
            try Cancellation.current?.check()
            let colour = PictureTheme.colours[number]
            for polygon in shape.geometry.polygons {
                for ring in polygon { canvas.add(path: ring.map { point($0, from: origin) }, isClosed: true) }
                // A fill that tells a value must be strong enough to match its legend.
                canvas.paint(
                    fill: colour.opacity(number == Colour.shape ? 0.16 : 0.62),
                    stroke: .init(colour: colour, width: 1.2))
            }
            for line in shape.geometry.lines { canvas.add(path: line.map { point($0, from: origin) }) }
            canvas.paint(stroke: .init(colour: colour, width: 2))
            if let dot = shape.dot { dots.paint(at: point(dot, from: origin), radius: 2.2, in: colour) }
        }
    }

    /// Dots without a size of their own grow as there is room for them.
    private func radius(ofSize step: Int) -> Double {
        guard step == 0 else { return PictureTheme.radius(ofSize: step) }
        let room = 0.22 * (size.x * size.y / Double(max(1, content.map.dots.count))).squareRoot()
        return content.rasters.isEmpty ? max(2, min(7, room)) : 3
    }

    private func paintPlaces(from origin: Point) {
        func dot(at place: Coordinate, radius: Double, colour: Int) {
            // A rim tells apart dots that overlap.
            dots.paint(at: point(place, from: origin), radius: radius + min(1.25, radius / 5), in: PictureTheme.paper)
            dots.paint(at: point(place, from: origin), radius: radius, in: PictureTheme.colours[colour])
        }
        for place in content.map.dots + content.map.flagged {
            dot(at: place.coordinate, radius: radius(ofSize: place.size), colour: place.colour)
        }
        for marker in content.map.markers {
            let (count, font) = (marker.count, Canvas.Font(size: 10.5, isBold: true))
            dot(
                at: marker.coordinate, radius: count == 1 ? 5 : min(19, 11 + 2 * log10(Double(count))),
                colour: Colour.plain)
            guard count > 1 else { continue }
            let text = count < 1000 ? "\(count)" : count < 1_000_000 ? "\(count / 1000)k" : "\(count / 1_000_000)M"
            let corner = point(marker.coordinate, from: origin) - canvas.measure(text, font) / 2
            canvas.write(text, font, at: corner, in: PictureTheme.paper)
        }
        for pin in content.map.pins { if let place = pin.coordinate { dot(at: place, radius: 7, colour: pin.colour) } }
    }

    /// Paints each label that has room beside the earlier ones.
    private func paintLabels(from origin: Point) {
        var taken: [MapRect] = []
        for label in content.map.labels {
            let (text, font) = (label.text.text(in: content.timeZone), Canvas.Font(size: 11, isBold: label.isArea))
            let (anchor, extent) = (point(label.coordinate, from: origin), canvas.measure(text, font))
            let corner = anchor + Point(label.beside.map { radius(ofSize: $0) + 3 } ?? -extent.x / 2, -extent.y / 2)
            let box = MapRect(
                minX: corner.x - 4, minY: corner.y, maxX: corner.x + extent.x + 4, maxY: corner.y + extent.y)
            guard all(corner .>= 0), all(corner + extent .<= size), !taken.contains(where: box.intersects) else {
                continue
            }
            taken.append(box)
            canvas.write(
                text, font, at: corner, in: PictureTheme.text, halo: .init(colour: PictureTheme.land, width: 4))
        }
    }
}
