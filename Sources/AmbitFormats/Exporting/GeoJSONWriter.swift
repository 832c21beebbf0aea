import AmbitStore
import AmbitSupport
import Foundation

/// Writes a feature to a line, by RFC 7946. A track keeps its fixes' values in `coordinateProperties`, as converters do.
struct GeoJSONWriter: ExportWriter {
    /// A vertex of a track's line: a fix, or a point at which the line is cut at 180°.
    private struct TrackVertex {
        let vertex: Geometry3D.Vertex
        let time: FieldValue
        var fix: LayerScan.Row?
    }

    let output: ExportOutput

    static func mapping(for kind: Layer.Kind) -> ExportLayer.FormatMapping {
        kind == .track
            ? .init(reservedNames: ["times"], roleElements: [.time: "time"], hasHeight: true)
            : .init(reservedNames: ["coordinateProperties"], hasHeight: kind == .places)
    }

    func write(_ layers: [ExportLayer]) throws {
        let schema = try ExportLayer.schema(of: layers).json()
        output.add("{\"type\":\"FeatureCollection\",\"\(ReservedField.schema)\":\(schema),\"features\":[")
        for layer in layers {
            if layer.kind == .track {
                try write(track: layer)
            } else {
                try layer.forEachRow { try write($0, of: layer) }
            }
        }
        output.add("\n]}\n")
    }

    private func write(_ row: LayerScan.Row, of layer: ExportLayer) throws {
        let height = row.coordinate == nil ? nil : layer.height(of: row)
        try feature { json in
            if let shape = row.geometry {
                Self.write(Geometry3D(shape, heights: row.heights), to: &json)
            } else {
                Self.write(row.coordinate.map { Geometry3D.Vertex(coordinate: $0, z: height ?? .nan) }, to: &json)
            }
        } properties: { json in
            for (index, field) in layer.fields.enumerated() {
                // An import made this field of the third number, where it now is again.
                if field.key == "z", field.element != nil, height != nil { continue }
                json.key(field.key)
                Self.write(row.values[index], ofField: index, in: layer, to: &json)
            }
            if let text = row.badPosition { json.member(ReservedField.badPosition, text) }
        }
    }

    private static func write(_ point: Geometry3D.Vertex?, to json: inout JSONWriter) {
        json.key("geometry")
        guard let point else { return json.literal("null") }
        json.object { json in
            json.member("type", "Point")
            json.member("coordinates", point)
        }
    }

    /// Foreign members say how to get back from the standard's form to the shape as it is stored.
    private static func write(_ shape: Geometry3D, to json: inout JSONWriter) {
        if let cut = shape.cutAtAntimeridian() {
            json.member("geometry", cut)
            json.member(ReservedField.geometry, shape)
        } else {
            let (wound, reversed) = shape.wound()
            json.member("geometry", wound)
            if !reversed.isEmpty { json.member(ReservedField.reversedRings, reversed) }
        }
    }

    private static func write(_ value: FieldValue, ofField index: Int, in layer: ExportLayer, to json: inout JSONWriter)
    {
        if let text = value.string, index < layer.scan.fields.count, layer.scan.fields[index].isJSON != false,
            isArrayOrObject(text)
        {
            json.literal(text)
        } else {
            value.write(to: &json)
        }
    }

    /// Whether text is an array or an object in the compact form in which an import would give it back.
    private static func isArrayOrObject(_ text: String) -> Bool {
        guard text.utf8.first == UInt8(ascii: "[") || text.utf8.first == UInt8(ascii: "{") else { return false }
        var (scanner, compact) = (JSONScanner(text.utf8), [UInt8]())
        // The scanner also takes what JSON lacks, such as NaN.
        return (try? scanner.copyValue(into: &compact)) != nil && compact.elementsEqual(text.utf8)
            && withAutoreleasePool { (try? JSONSerialization.jsonObject(with: Data(compact))) != nil }
    }

    private func write(track layer: ExportLayer) throws {
        var last: LayerScan.Row?
        try layer.forEachPiece { piece in
            let continues = piece[0].continuesLine
            let lines = Self.lines(through: (continues ? [last].compactMap { $0 } : []) + piece, of: layer)
            last = piece.last
            try feature(records: piece.count) { json in
                if lines.joined().count <= 1 {
                    Self.write(lines[0].first?.vertex, to: &json)
                } else {
                    json.member("geometry", Geometry3D(lines: lines.map { $0.map(\.vertex) }))
                }
            } properties: { json in
                if let name = piece[0].lineName { json.member("name", name) }
                if continues { json.member(ReservedField.continues, true) }
                if !continues, piece[0].continuesTrack { json.member(ReservedField.segment, true) }
                json.key("coordinateProperties")
                json.object { Self.writeValues(of: lines, in: layer, to: &$0) }
            }
        }
    }

    private static func lines(through fixes: [LayerScan.Row], of layer: ExportLayer) -> [[TrackVertex]] {
        var lines: [[TrackVertex]] = [[]]
        for fix in fixes {
            guard let coordinate = fix.coordinate else { continue }
            let vertex = Geometry3D.Vertex(coordinate: coordinate, z: layer.height(of: fix) ?? .nan)
            if let last = lines.last?.last, let crossing = Geometry3D.crossing(from: last.vertex, to: vertex) {
                var time = FieldValue.null
                if var start = last.fix?.time, let end = fix.time {
                    start.seconds += (end.seconds - start.seconds) * crossing.fraction
                    time = .text(start.iso)
                }
                lines[lines.count - 1].append(TrackVertex(vertex: crossing.before, time: time))
                lines.append([TrackVertex(vertex: crossing.after, time: time)])
            }
            let time = layer.elements["time"].map { fix.values[$0] } ?? .null
            lines[lines.count - 1].append(TrackVertex(vertex: vertex, time: time, fix: fix))
        }
        return lines
    }

    /// Each list is nested as the coordinates are.
    private static func writeValues(of lines: [[TrackVertex]], in layer: ExportLayer, to json: inout JSONWriter) {
        func list(_ name: String, _ element: (inout JSONWriter, TrackVertex) -> Void) {
            json.key(name)
            if lines.count == 1 { json.array(lines[0], element) } else { json.array(lines) { $0.array($1, element) } }
        }
        func isFilled(_ value: (LayerScan.Row) -> FieldValue) -> Bool {
            lines.joined().contains { $0.fix.map(value) ?? .null != .null }
        }
        list("times") { $1.time.write(to: &$0) }
        for (index, field) in layer.fields.enumerated() where field.element != "time" && isFilled({ $0.values[index] })
        {
            list(field.key) { write($1.fix?.values[index] ?? .null, ofField: index, in: layer, to: &$0) }
        }
        if isFilled(\.flag) { list(ReservedField.flag) { ($1.fix?.flag ?? .null).write(to: &$0) } }
        if lines.count > 1 { list(ReservedField.cut) { ($1.fix == nil).write(to: &$0) } }
    }

    private func feature(
        records: Int = 1, geometry: (inout JSONWriter) -> Void, properties: (inout JSONWriter) -> Void
    ) throws {
        var json = JSONWriter()
        json.object { json in
            json.member("type", "Feature")
            geometry(&json)
            json.key("properties")
            json.object(properties)
        }
        output.add(output.report.records == 0 ? "\n" : ",\n")
        output.add(json.bytes)
        try output.endRecords(records)
    }
}
