import AmbitStore
import Foundation

/// Writes places as waypoints, shapes as routes and fixes as tracks. What GPX has no element for goes into extensions.
struct GPXWriter: ExportWriter {
    /// In the order of GPX 1.1's schema.
    private static let pointElements = [
        "ele", "time", "magvar", "geoidheight", "name", "cmt", "desc", "src", "link", "sym", "type", "fix", "sat",
        "hdop", "vdop", "pdop", "ageofdgpsdata", "dgpsid",
    ]
    private static let routeElements = ["name", "cmt", "desc", "src", "link", "number", "type"]

    let output: ExportOutput

    static func mapping(for kind: Layer.Kind) -> ExportLayer.FormatMapping {
        let elements = kind == .shapes ? routeElements : pointElements
        let roles: [FieldRole: String] = [.name: "name", .description: "desc", .time: "time"]
        return .init(
            roleElements: roles.filter { elements.contains($1) }, hasHeight: kind != .shapes,
            otherElements: elements.filter { $0 != "ele" && !roles.values.contains($0) } + ["link_text", "link_type"])
    }

    func write(_ layers: [ExportLayer]) throws {
        output.add(
            """
            <?xml version="1.0" encoding="UTF-8"?>
            <gpx version="1.1" creator="Ambit" xmlns="http://www.topografix.com/GPX/1/1" xmlns:ambit="urn:ambit:gpx:1">
            <metadata><extensions>
            """)
        output.add(element: "ambit:field", name: ReservedField.schema, try ExportLayer.schema(of: layers).json())
        output.add("</extensions></metadata>\n")
        var (unplaced, broken) = (0, 0)
        for layer in layers where layer.kind == .places {
            try layer.forEachRow { if $0.coordinate == nil { unplaced += 1 } else { try point("wpt", $0, of: layer) } }
        }
        for layer in layers where layer.kind == .shapes {
            try layer.forEachRow { row in
                if row.geometry?.lines.count != 1 || row.geometry?.polygons.isEmpty != true { broken += 1 }
                if let shape = row.geometry { routes(shape, row, of: layer) }
                try output.endRecords()
            }
        }
        for layer in layers where layer.kind == .track { try tracks(of: layer) }
        output.add("</gpx>\n")
        if unplaced > 0 {
            output.report.warnings.append(
                "Left out \(unplaced.counting("record")) without a position, which GPX cannot hold.")
        }
        if broken > 0 {
            output.report.warnings.append(
                "Wrote \(broken.counting("shape")) as a route for each line or ring, since GPX has nothing else.")
        }
    }

    /// The position that GPX has for another: its schema forbids a longitude of 180.
    static func written(_ point: Coordinate) -> Coordinate {
        point.longitude == 180 ? Coordinate(latitude: point.latitude, longitude: -180) : point
    }

    private func tracks(of layer: ExportLayer) throws {
        var ending = ""
        try layer.forEachRow { fix in
            if !fix.continuesLine, fix.continuesTrack {
                output.add("</trkseg>\n<trkseg>\n")
            } else if !fix.continuesLine {
                output.add(ending + "<trk>")
                output.add(element: "name", fix.lineName)
                output.add(element: "type", fix.lineSport)
                output.add("<trkseg>\n")
                ending = "</trkseg></trk>\n"
            }
            try point("trkpt", fix, of: layer)
        }
        output.add(ending)
    }

    private func point(_ element: String, _ row: LayerScan.Row, of layer: ExportLayer) throws {
        output.add("<\(element)\(Self.attributes(row.coordinate))>")
        let own = row.flag == .null ? [] : [(ReservedField.flag, row.flag.asText)]
        addValues(of: row, in: layer, elements: Self.pointElements, own: own)
        output.add("</\(element)>\n")
        try output.endRecords()
    }

    /// Where routes cannot give a shape back, the first also holds the whole of it.
    private func routes(_ shape: Geometry, _ row: LayerScan.Row, of layer: ExportLayer) {
        let outline = Geometry3D(shape, heights: row.heights)
        var whole: [(String, String)] = []
        if shape != Geometry(lines: shape.lines.prefix(1).map { $0.map(Self.written) }) {
            whole = [(ReservedField.geometry, WellKnownText.text(of: shape))]
            if let heights = row.heights { whole.append((ReservedField.heights, heights)) }
        }
        for (number, path) in outline.paths.enumerated() {
            output.add("<rte>")
            let own = number == 0 ? whole : [(ReservedField.continues, "true")]
            addValues(of: row, in: layer, elements: Self.routeElements, own: own)
            for vertex in path {
                output.add("<rtept\(Self.attributes(vertex.coordinate))")
                output.add(vertex.z.isFinite ? "><ele>\(vertex.z.decimal)</ele></rtept>" : "/>")
            }
            output.add("</rte>\n")
        }
    }

    /// `own` has the reserved fields to write beside the record's.
    private func addValues(of row: LayerScan.Row, in layer: ExportLayer, elements: [String], own: [(String, String)]) {
        var rest = row.values
        /// An element's text. The value that it holds is then not repeated among the extensions.
        func take(_ element: String) -> String? {
            let index = layer.elements[element]
            let text: String? =
                switch element {
                case "time": row.time?.iso
                case "name" where index == nil: row.name
                case "desc" where index == nil: row.description
                default: index.flatMap { Self.text(of: row.values[$0], in: element) }
                }
            if let index, text != nil { rest[index] = .null }
            return text
        }
        for element in elements {
            guard let text = take(element) else { continue }
            guard element == "link" else {
                output.add(element: element, text)
                continue
            }
            output.add("<link href=\"")
            output.add(escaping: text)
            output.add("\">")
            output.add(element: "text", take("link_text"))
            output.add(element: "type", take("link_type"))
            output.add("</link>")
        }
        guard !own.isEmpty || rest.contains(where: { $0 != .null }) else { return }
        output.add("<extensions>")
        for (field, value) in zip(layer.fields, rest) where value != .null {
            output.add(
                element: "ambit:field", name: field.key, attributes: field.type == .text ? " type=\"text\"" : "",
                value.asText)
        }
        for (name, text) in own { output.add(element: "ambit:field", name: name, text) }
        output.add("</extensions>")
    }

    /// A value as an element would have it, or nil if the schema does not allow it there.
    private static func text(of value: FieldValue, in element: String) -> String? {
        func number(in range: Range<Double>) -> String? {
            guard let number = value.double, range.contains(number) else { return nil }
            return number.decimal
        }
        // Larger numbers would lose digits, or have more than a validator takes.
        let anything = -1e15..<1e15
        switch (element, value) {
        case (_, .null): return nil
        case ("ele", _): return value.double.flatMap { $0.isFinite ? $0.decimal : nil }
        case ("geoidheight", _), ("hdop", _), ("vdop", _), ("pdop", _), ("ageofdgpsdata", _):
            return number(in: anything)
        case ("magvar", _): return number(in: 0..<360)
        case ("sat", .integer), ("number", .integer): return number(in: 0..<anything.upperBound)
        case ("dgpsid", .integer): return number(in: 0..<1024)
        case ("sat", _), ("number", _), ("dgpsid", _): return nil
        case ("fix", _): return ["none", "2d", "3d", "dgps", "pps"].first { $0 == value.string }
        case ("link", _):
            return value.string.flatMap { URL(string: $0, encodingInvalidCharacters: false) == nil ? nil : $0 }
        default: return value.asText
        }
    }

    private static func attributes(_ point: Coordinate?) -> String {
        point.map(written).map { " lat=\"\($0.latitude.decimal)\" lon=\"\($0.longitude.decimal)\"" } ?? ""
    }
}
