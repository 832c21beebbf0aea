import AmbitStore

/// Writes a placemark for each record, and for each line of a track. A schema for each layer gives its fields' types.
struct KMLWriter: ExportWriter {
    let output: ExportOutput

    static func mapping(for kind: Layer.Kind) -> ExportLayer.FormatMapping {
        let labels: [FieldRole: String] = kind == .track ? [:] : [.name: "name", .description: "description"]
        return .init(roleElements: labels.merging([.time: "time"]) { $1 }, hasHeight: kind != .shapes)
    }

    func write(_ layers: [ExportLayer]) throws {
        output.add(
            """
            <?xml version="1.0" encoding="UTF-8"?>
            <kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"><Document>

            """)
        addData(ReservedField.schema, try ExportLayer.schema(of: layers).json())
        for (number, layer) in layers.enumerated() { try addSchema(of: layer, number: number) }
        for (number, layer) in layers.enumerated() {
            let data = "<ExtendedData><SchemaData schemaUrl=\"#layer\(number)\">"
            if layer.kind == .track {
                try write(track: layer, data: data)
            } else {
                try write(records: layer, data: data)
            }
        }
        output.add("</Document></kml>\n")
    }

    private func addData(_ name: String, _ text: String) {
        output.add("<ExtendedData><Data name=\"\(name)\">")
        output.add(element: "value", text)
        output.add("</Data></ExtendedData>\n")
    }

    private func addSchema(of layer: ExportLayer, number: Int) throws {
        output.add("<Schema id=\"layer\(number)\"")
        output.add(attribute: layer.scan.name)
        output.add(">")
        var fields = layer.fields.filter { Self.isData($0, in: layer) }.map { ($0.key, $0.type) }
        if layer.kind != .shapes {
            let own = layer.kind == .track ? ReservedField.flag : ReservedField.badPosition
            if try layer.scan.hasValues(in: own) { fields.append((own, layer.kind == .track ? .number : .text)) }
        }
        for (name, type) in fields {
            let type = type == .number ? "double" : type == .boolean ? "bool" : "string"
            let element = layer.kind == .track ? "gx:SimpleArrayField" : "SimpleField"
            output.add(element: element, name: name, attributes: " type=\"\(type)\"", "")
        }
        output.add("</Schema>\n")
    }

    /// Whether a field is among a record's data. A place's height is there too, since readers take 0 for none.
    private static func isData(_ field: ExportSchema.Field, in layer: ExportLayer) -> Bool {
        field.element == nil || field.element == ReservedField.heightElement && layer.kind == .places
    }

    /// A field's value among the data: null if it is in an element of its own.
    private static func datum(_ index: Int, of row: LayerScan.Row, in layer: ExportLayer) -> FieldValue {
        let isElsewhere =
            switch layer.fields[index].element {
            case _ where isData(layer.fields[index], in: layer): false
            case "time": row.time != nil
            case ReservedField.heightElement: layer.height(of: row) != nil
            default: true
            }
        return isElsewhere ? .null : row.values[index]
    }

    /// GDAL reads "true" as false.
    private static func text(of value: FieldValue) -> String {
        if case .boolean(let truth) = value { truth ? "1" : "0" } else { value.asText }
    }

    private func write(records layer: ExportLayer, data: String) throws {
        try layer.forEachRow { row in
            output.add("<Placemark>")
            for (element, shown) in [("name", row.name), ("description", row.description)] {
                let own = layer.elements[element].map { row.values[$0] }
                output.add(element: element, own.map { $0 == .null ? nil : Self.text(of: $0) } ?? shown)
            }
            if let time = row.time { output.add("<TimeStamp><when>\(time.iso)</when></TimeStamp>") }
            output.add(data)
            for (index, field) in layer.fields.enumerated() {
                guard case let value = Self.datum(index, of: row, in: layer), value != .null else { continue }
                output.add(element: "SimpleData", name: field.key, Self.text(of: value))
            }
            output.add(element: "SimpleData", name: ReservedField.badPosition, row.badPosition)
            output.add("</SchemaData></ExtendedData>")
            if let point = row.coordinate { add("Point", [.init(coordinate: point, z: layer.height(of: row) ?? .nan)]) }
            if let shape = row.geometry { add(Geometry3D(shape, heights: row.heights)) }
            output.add("</Placemark>\n")
            try output.endRecords()
        }
    }

    private func add(_ shape: Geometry3D) {
        let hasParts = shape.lines.count + shape.polygons.count > 1
        if hasParts { output.add("<MultiGeometry>") }
        for line in shape.lines { add("LineString", line) }
        for rings in shape.polygons {
            output.add("<Polygon>")
            for (index, ring) in rings.enumerated() {
                output.add(index == 0 ? "<outerBoundaryIs>" : "<innerBoundaryIs>")
                add("LinearRing", ring)
                output.add(index == 0 ? "</outerBoundaryIs>" : "</innerBoundaryIs>")
            }
            output.add("</Polygon>")
        }
        if hasParts { output.add("</MultiGeometry>") }
    }

    private func add(_ element: String, _ path: [Geometry3D.Vertex]) {
        let tuples = path.map { Self.tuple($0.coordinate, z: $0.z, separator: ",") }
        output.add("<\(element)><coordinates>\(tuples.joined(separator: " "))</coordinates></\(element)>")
    }

    private static func tuple(_ point: Coordinate, z: Double, separator: String) -> String {
        [point.longitude, point.latitude, z].filter(\.isFinite).map(\.decimal).joined(separator: separator)
    }

    /// A line is a MultiTrack whose pieces are joined.
    private func write(track layer: ExportLayer, data: String) throws {
        var ending = ""
        try layer.forEachPiece { fixes in
            if !fixes[0].continuesLine {
                output.add(ending + "<Placemark>")
                output.add(element: "name", fixes[0].lineName)
                if fixes[0].continuesTrack { addData(ReservedField.segment, "true") }
                output.add("<gx:MultiTrack><gx:interpolate>1</gx:interpolate>\n")
                ending = "</gx:MultiTrack></Placemark>\n"
            }
            output.add("<gx:Track>\n")
            for fix in fixes { output.add("<when>\(fix.time?.iso ?? "")</when>\n") }
            for fix in fixes {
                let tuple = fix.coordinate.map { Self.tuple($0, z: layer.height(of: fix) ?? .nan, separator: " ") }
                output.add("<gx:coord>\(tuple ?? "")</gx:coord>\n")
            }
            output.add(data)
            for (index, field) in layer.fields.enumerated() {
                addArray(field.key, fixes.map { Self.datum(index, of: $0, in: layer) })
            }
            addArray(ReservedField.flag, fixes.map(\.flag))
            output.add("</SchemaData></ExtendedData></gx:Track>\n")
            try output.endRecords(fixes.count)
        }
        output.add(ending)
    }

    private func addArray(_ name: String, _ values: [FieldValue]) {
        guard values.contains(where: { $0 != .null }) else { return }
        output.add("<gx:SimpleArrayData")
        output.add(attribute: name)
        output.add(">")
        for value in values { output.add(element: "gx:value", Self.text(of: value)) }
        output.add("</gx:SimpleArrayData>\n")
    }
}
