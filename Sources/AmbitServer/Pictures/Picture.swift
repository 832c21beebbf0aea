import AmbitExplorer
import AmbitStore
import AmbitSupport
import Foundation

/// A finished picture of a view, as PNG.
package struct Picture {
    package static let defaultSize = "2560x1600"
    /// Unless it is told otherwise, a picture shows what a window this many points long would.
    private static let usualLength = 1280.0
    private static let sides = 100...8000

    /// Which view it shows.
    package var request: PictureRequest
    private let (width, height): (Int, Int)
    private let pixelsPerPoint: Double
    private let baseMap: MBTiles?

    /// `size` is in pixels, as in 4000x2500. Only a base map in a file is drawn, since nothing is fetched for a picture.
    package init(size: String, pixelsPerPoint: Double? = nil, baseMap: BaseMap?) throws {
        let sides = size.lowercased().split(separator: "x", omittingEmptySubsequences: false).map { Int($0) ?? 0 }
        guard sides.count == 2, sides.allSatisfy({ Self.sides.contains($0) }) else {
            throw AmbitError(
                .invalidRequest, about: "size",
                "The picture's size is \(size.quoted); expected pixels such as \(Self.defaultSize), from \(Self.sides.lowerBound) to \(Self.sides.upperBound.grouped) each way."
            )
        }
        let ratio = pixelsPerPoint ?? max(1, Double(max(sides[0], sides[1])) / Self.usualLength)
        (width, height, self.pixelsPerPoint, self.baseMap) = (sides[0], sides[1], ratio, baseMap?.file)
        request = PictureRequest(size: .init(width: Double(width) / ratio, height: Double(height) / ratio))
    }

    /// Returns the file, how many records are in view, and whether the base map had any tile of it.
    package func draw(from explorer: Explorer) throws -> (png: [UInt8], count: Int, hasBaseMap: Bool) {
        let content = try explorer.picture(request)
        let canvas = try Canvas(width: width, height: height, pixelsPerPoint: pixelsPerPoint)
        let painter = MapPainter(of: content, on: canvas)
        let hasTiles = try painter.paintBase(from: baseMap)
        try painter.paintRecords()
        let credits = [
            hasTiles ? baseMap?.credit.map { "Base map: " + $0 } : nil,
            painter.showsCountries ? "Outlines: Natural Earth" : nil,
        ]
        MarginPainter(content: content, canvas: canvas).paint(credits: content.map.credits + credits.compactMap { $0 })
        try Cancellation.current?.check()
        return (try canvas.png(), content.count, hasTiles)
    }
}

extension Route {
    /// The route by which the page saves its view as a picture, at two pixels to a point.
    static func picture(of explorer: Explorer, baseMap: BaseMap?) -> Route {
        // A picture takes some tens of megabytes and cannot be stopped while it is encoded, so they take turns.
        let turn = Locked(())
        return Route("GET", "/ui/picture") { request, _ in
            let values = try ViewParameters(
                request.parameters, prefix: "", taking: ["view", "width", "height", "zone"])
            // A larger window keeps its view, with fewer pixels to a point.
            let points = try ["width", "height"].map { name in
                try values.read(name, expecting: "points, from 100 to 4,000") {
                    Double($0).flatMap { (100...4000).contains($0) ? $0 : nil }
                } ?? 800
            }
            let ratio = min(2, 4000 / max(points[0], points[1]))
            var picture = try Picture(
                size: points.map { String(Int($0 * ratio)) }.joined(separator: "x"), pixelsPerPoint: ratio,
                baseMap: explorer.settings().showsBaseMap ? baseMap : nil)
            (picture.request.view, picture.request.timeZone) = (values.text("view") ?? "", values.text("zone") ?? "UTC")
            let png = try turn.withLock(unless: Cancellation.current) { _ in try picture.draw(from: explorer).png }
            return Response(type: "image/png", body: png)
        }
    }
}
