import AmbitExplorer
import AmbitStore
import AmbitSupport
import Foundation

/// Draws what explains a picture's map: its legend, its scale and its credits.
struct MarginPainter {
    private typealias Point = Canvas.Point

    private enum Sign {
        case heading
        case colour(Int)
        case ring(size: Int)
        case line(TrackLine.Kind)
        /// The ramp of a density or a heat map, which follows the number 1 and is followed by the row's text.
        case ramp

        /// How far the text is from the start of the row.
        var width: Double {
            switch self {
            case .heading: 0
            case .colour: 17
            case .ring, .line: 30
            case .ramp: 114
            }
        }
    }

    private static let (margin, padding) = (10.0, 9.0)
    private static let small = Canvas.Font(size: 10)

    let content: PictureContent
    let canvas: Canvas

    private var size: Point { Point(content.size.width, content.size.height) }

    func paint(credits: [String]) {
        var bottom = size.y
        if case let text = String(credits.joined(separator: " · ").prefix(600)), !text.isEmpty {
            let extent = canvas.measure(text, Self.small, width: size.x - 12) + Point(12, 6)
            canvas.addBox(at: size - extent, size: extent + 1)
            canvas.paint(fill: PictureTheme.paper.opacity(0.85))
            canvas.write(text, Self.small, at: size - extent + Point(6, 3), width: size.x - 12, in: PictureTheme.quiet)
            bottom -= extent.y
        }
        paintScale(endingAt: Point(size.x - Self.margin, bottom - Self.margin))
        paintLegend(above: bottom - Self.margin)
    }

    /// A bar of a round length, which is true at the middle of the picture.
    private func paintScale(endingAt end: Point) {
        let metresPerPoint = content.camera.center.metresPerWorld / Viewport.worldWidth(at: content.camera.zoom)
        let most = metresPerPoint * min(120, size.x / 4)
        let units: [(name: String, metres: Double)] =
            content.settings.units == .imperial
            ? [("mi", 1609.344), ("ft", 0.3048)] : [("km", 1000), ("m", 1), ("cm", 0.01)]
        let unit = units.first { $0.metres <= most } ?? units[units.count - 1]
        let power = pow(10, log10(most / unit.metres).rounded(.down))
        let length = ([5, 2].first { $0 * power * unit.metres <= most } ?? 1) * power
        let start = end - Point(length * unit.metres / metresPerPoint, 0)
        let halo = Canvas.Stroke(colour: PictureTheme.paper.opacity(0.85), width: 3.5)
        canvas.add(path: [start - Point(0, 5), start, end, end - Point(0, 5)])
        canvas.paint(halo: halo, stroke: .init(colour: PictureTheme.text, width: 1.2))
        let text = "\(length >= 1 ? Int(length).grouped : Self.figure(length)) \(unit.name)"
        let extent = canvas.measure(text, Self.small)
        canvas.write(
            text, Self.small, at: (start + end) / 2 - Point(extent.x / 2, extent.y + 3), in: PictureTheme.text,
            halo: halo)
    }

    private var rows: [(sign: Sign, text: String)] {
        var rows: [(sign: Sign, text: String)] = []
        for legend in content.legends {
            func heading(_ title: String) {
                rows.append((.heading, content.legends.count > 1 ? "\(legend.layer): \(title)" : title))
            }
            if let title = legend.title, !legend.entries.isEmpty { heading(title) }
            rows += legend.entries.map { entry in
                (.colour(entry.colour), entry.text.map { $0.text(in: content.timeZone) }.joined(separator: " "))
            }
            if let densest = legend.densest {
                heading("Places in a cell")
                rows.append((.ramp, densest.grouped))
            }
            if let sizes = legend.sizes {
                heading(sizes.label)
                rows += [(.ring(size: 1), Self.figure(sizes.least)), (.ring(size: 16), Self.figure(sizes.greatest))]
            }
        }
        if let heat = content.history?.heat {
            rows.append((.heading, content.heatIsOfTime ? "Minutes spent" : "Times taken"))
            rows.append((.ramp, Int((heat.greatest / heat.least).rounded()).grouped))
        }
        rows += (content.history?.routes ?? []).uniqued(by: \.colour).map {
            (.colour($0.colour), $0.mode.rawValue.capitalized)
        }
        if content.lines.contains(where: { $0.kind == .gap }) {
            rows += [(.line(.track), "Recorded"), (.line(.gap), "No fixes")]
        }
        if !content.map.flagged.isEmpty { rows.append((.colour(Colour.flagged), "Flagged")) }
        return rows.map { ($0.sign, $0.text.count > 44 ? $0.text.prefix(43) + "…" : $0.text) }
    }

    /// What is too long for one column goes on in the next.
    private func paintLegend(above bottom: Double) {
        var (placed, cursor, extent) = ([(sign: Sign, text: String, middle: Point)](), Point.zero, Point.zero)
        for (sign, text) in rows {
            var height = 18.0
            if case .ring(let size) = sign { height = max(height, 2 * PictureTheme.radius(ofSize: size) + 4) }
            if case .heading = sign, cursor.y > 0 { cursor.y += 5 }
            if cursor.y + height > bottom - Self.margin - 2 * Self.padding { cursor = Point(extent.x + 14, 0) }
            placed.append((sign, text, cursor + Point(0, height / 2)))
            extent = pointwiseMax(extent, cursor + Point(sign.width + canvas.measure(text, font(for: sign)).x, height))
            cursor.y += height
        }
        guard !placed.isEmpty else { return }
        let corner = Point(Self.margin, bottom - extent.y - 2 * Self.padding)
        canvas.addBox(at: corner, size: extent + 2 * Self.padding)
        canvas.paint(fill: PictureTheme.paper.opacity(0.94), stroke: .init(colour: PictureTheme.border, width: 0.7))
        for (sign, text, middle) in placed {
            paint(sign, from: corner + Self.padding + middle)
            write(text, font(for: sign), from: corner + Self.padding + middle + Point(sign.width, 0))
        }
    }

    private func font(for sign: Sign) -> Canvas.Font {
        if case .heading = sign { Canvas.Font(size: 11, isBold: true) } else { Canvas.Font(size: 11) }
    }

    /// `start` is halfway up the text's left edge.
    private func write(_ text: String, _ font: Canvas.Font, from start: Point) {
        canvas.write(text, font, at: start - Point(0, canvas.measure(text, font).y / 2), in: PictureTheme.text)
    }

    private func paint(_ sign: Sign, from start: Point) {
        switch sign {
        case .heading: break
        case .colour(let number):
            canvas.addCircle(at: start + Point(5, 0), radius: 5)
            canvas.paint(fill: PictureTheme.colours[number])
        case .ring(let size):
            canvas.addCircle(at: start + Point(12, 0), radius: PictureTheme.radius(ofSize: size))
            canvas.paint(stroke: .init(colour: PictureTheme.quiet, width: 1))
        case .line(let kind):
            canvas.add(path: [start + Point(1, 0), start + Point(23, 0)])
            canvas.paint(stroke: PictureTheme.stroke(of: kind, width: 2.5))
        case .ramp:
            write("1", font(for: sign), from: start)
            // Each step covers the rest of the one before, so that no seam shows.
            for (step, number) in Colour.ramp.enumerated() {
                let left = 95 * Double(step) / Double(Colour.ramp.count)
                canvas.addBox(at: start + Point(13 + left, -4), size: Point(95 - left, 8))
                canvas.paint(fill: PictureTheme.colours[number])
            }
        }
    }

    /// A number to three significant digits.
    private static func figure(_ number: Double) -> String {
        ShownValue.number(value: Double(String(format: "%.2e", number)) ?? number).text(in: .gmt)
    }
}
