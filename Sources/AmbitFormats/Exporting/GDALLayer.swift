import AmbitStore
import Foundation

/// One layer of an export in files from which GDAL can write any of its formats.
///
/// The records are in GeoJSON. A virtual layer (VRT) in front of it gives the fields their names and types, which GDAL
/// would otherwise guess.
package struct GDALLayer {
    /// The virtual layer's file.
    package let url: URL
    package let name: String
    package private(set) var count = 0
    /// How many more records were left out, since they touch a private zone.
    package let privateCount: Int
    /// As ogr2ogr's `-nlt` takes it.
    package private(set) var geometryType = "POINT"
    /// Names for a table's own two columns that no field has.
    package let (idColumn, geometryColumn): (String, String)

    private var columns: [Column]
    /// The positions, among the scan's fields, of those that are written.
    private let kept: [Int]

    private struct Column {
        let name: String
        let type: FieldType
        var isWhole = true
        /// Whether another program has written a value that is not of the field's type.
        var isMixed = false

        mutating func note(_ value: FieldValue) {
            switch (type, value) {
            case (_, .null), (.text, _), (.number, .integer), (.boolean, .boolean): break
            case (.number, .number): isWhole = false
            case (.time, .text(let text)): isMixed = isMixed || Timestamp(iso: text) == nil
            default: isMixed = true
            }
        }

        var attributes: String {
            switch isMixed ? .text : type {
            case .text: #"type="String""#
            case .number: isWhole ? #"type="Integer64""# : #"type="Real""#
            case .boolean: #"type="Integer" subtype="Boolean""#
            case .time: #"type="DateTime""#
            }
        }
    }

    /// Writes the layer into an empty folder. A track becomes its fixes, each with the number of its line.
    init(_ scan: LayerScan, keeping fields: FieldChoice, in folder: URL, isCancelled: @escaping () -> Bool) throws {
        var taken = Set<String>()
        func distinct(_ name: String) -> String {
            (1...).lazy.map { $0 == 1 ? name : "\(name)_\($0)" }.first { taken.insert($0.lowercased()).inserted }
                ?? name
        }
        func output(_ name: String) throws -> ExportOutput {
            let file = try OutputFile(creating: folder.appending(path: name))
            return ExportOutput { bytes in
                if isCancelled() { throw CancellationError() }
                try file.write(bytes)
            }
        }
        (url, name, privateCount) = (folder.appending(path: "layer.vrt"), scan.name, scan.privateCount)
        let own: [(String, FieldType)] = scan.kind == .track ? [("line", .number), (ReservedField.flag, .number)] : []
        let chosen = scan.fields.map(\.name).filter { fields.keeps($0, of: scan.name) }
        let names = Set(chosen + chosen.map(StoredValue.exactColumn))
        kept = scan.fields.indices.filter { names.contains(scan.fields[$0].name) }
        columns = (kept.map { (scan.fields[$0].name.printable, scan.fields[$0].type) } + own).map {
            Column(name: distinct($0), type: $1)
        }
        (idColumn, geometryColumn) = (distinct("fid"), distinct("geom"))
        try writeRecords(of: scan, to: output("records.geojson"))
        try describe(to: output("layer.vrt"))
    }

    private mutating func writeRecords(of scan: LayerScan, to output: ExportOutput) throws {
        var (line, hasLines, hasPolygons, hasHeights) = (Int64(0), false, false, false)
        output.add(#"{"type":"FeatureCollection","name":"records","features":["#)
        try scan.forEachRow { row in
            if !row.continuesLine { line += 1 }
            let values = kept.map { row.values[$0] } + (scan.kind == .track ? [.integer(line), row.flag] : [])
            for (index, value) in values.enumerated() { columns[index].note(value) }
            hasLines = hasLines || row.geometry?.lines.isEmpty == false
            hasPolygons = hasPolygons || row.geometry?.polygons.isEmpty == false
            hasHeights = hasHeights || row.heights != nil
            var json = JSONWriter()
            json.object { json in
                json.member("type", "Feature")
                if let shape = row.geometry {
                    json.member("geometry", shape.standardJSON(heights: row.heights))
                } else {
                    json.member("geometry", point: row.coordinate)
                }
                json.key("properties")
                json.object { for (index, value) in values.enumerated() { $0.member("f\(index)", value) } }
            }
            output.add(count == 0 ? "\n" : ",\n")
            output.add(json.bytes)
            count += 1
            try output.endRecords()
        }
        output.add("]}")
        try output.flush()
        guard scan.kind == .shapes else { return }
        let type = hasLines == hasPolygons ? "GEOMETRY" : hasLines ? "MULTILINESTRING" : "MULTIPOLYGON"
        geometryType = type + (hasHeights ? "Z" : "")
    }

    private func describe(to output: ExportOutput) throws {
        output.add("<OGRVRTDataSource><OGRVRTLayer")
        output.add(attribute: name)
        output.add(#"><SrcDataSource relativeToVRT="1">records.geojson</SrcDataSource><SrcLayer>records</SrcLayer>"#)
        // With no records, GDAL finds no fields to take these from.
        for (index, column) in columns.enumerated() where count > 0 {
            output.add("<Field")
            output.add(attribute: column.name)
            output.add(#" src="f\#(index)" \#(column.attributes)/>"#)
        }
        output.add("</OGRVRTLayer></OGRVRTDataSource>")
        try output.flush()
    }
}

extension Store {
    /// Writes each layer that a query selects into a folder of the workspace, from one committed state.
    package func layersForGDAL(
        _ query: Query<some Any>, keeping fields: FieldChoice, includingPrivateZones: Bool, in workspace: Workspace,
        isCancelled: @escaping () -> Bool
    )
        throws
        -> [GDALLayer]
    {
        try scanning(query, includingPrivateZones: includingPrivateZones) { scans in
            try fields.check(among: scans.map { ($0.name, $0.fields.map(\.name)) })
            return try scans.map {
                try GDALLayer($0, keeping: fields, in: workspace.newFolder(), isCancelled: isCancelled)
            }
        }
    }
}

extension JSONWriter {
    /// Writes a GeoJSON `Point`, or null.
    package mutating func member(_ name: String, point: Coordinate?) {
        key(name)
        guard let point else { return literal("null") }
        object { json in
            json.member("type", "Point")
            json.member("coordinates", point)
        }
    }
}
