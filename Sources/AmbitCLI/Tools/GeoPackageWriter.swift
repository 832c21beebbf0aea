import AmbitFormats
import AmbitStore
import Foundation

/// Exports a GeoPackage with GDAL's ogr2ogr, a table to each layer that has records.
struct GeoPackageWriter {
    private static let environment = [
        "PROJ_NETWORK": "OFF", "OGR_GEOJSON_DATE_AS_STRING": "YES", "OGR_GEOJSON_MAX_OBJ_SIZE": "0",
    ]

    private let program: ExternalProgram
    private let fields: FieldChoice
    private let includesPrivateZones: Bool

    init(fields: FieldChoice, includingPrivateZones: Bool) throws {
        guard let program = ExternalProgram(named: "ogr2ogr") else {
            throw AmbitError(.storage, "Writing a GeoPackage \(GDAL.requirement).")
        }
        (self.program, self.fields, includesPrivateZones) = (program, fields, includingPrivateZones)
    }

    /// Hands the file's bytes to `send` a chunk at a time, and returns what it has.
    func write(
        _ query: Query<Record>, of store: Store, isCancelled: @escaping () -> Bool, send: ([UInt8]) throws -> Void
    )
        throws -> [GDALLayer]
    {
        let workspace = Workspace()
        defer { withExtendedLifetime(workspace) {} }
        let layers = try store.layersForGDAL(
            query, keeping: fields, includingPrivateZones: includesPrivateZones, in: workspace, isCancelled: isCancelled
        )
        guard !layers.isEmpty else { throw AmbitError.wrongCall("The store has no layers; a GeoPackage needs one.") }
        let folder = try workspace.newFolder()
        let file = folder.appending(path: "export.gpkg")
        // An empty table would only tell its reader the layer's name, but a GeoPackage needs one table.
        let filled = layers.filter { $0.count > 0 }
        for (number, layer) in (filled.isEmpty ? [layers[0]] : filled).enumerated() {
            let arguments =
                (number == 0 ? [] : ["-update"]) + [
                    "-f", "GPKG", "-a_srs", "EPSG:4326", "-nlt", layer.geometryType, "-lco", "FID=\(layer.idColumn)",
                    "-lco", "GEOMETRY_NAME=\(layer.geometryColumn)", file.path, layer.url.path,
                ]
            let outcome = try program.run(
                arguments, environment: Self.environment, in: folder, isCancelled: isCancelled)
            // It can report a feature that it could not write, and still succeed.
            let complaint = outcome.errors.split(separator: "\n").first { $0.hasPrefix("ERROR") }
            guard outcome.succeeded, complaint == nil else {
                let detail = String((complaint ?? "it gave no reason").prefix(200)).printable
                throw AmbitError(
                    .storage, about: layer.name, "GDAL cannot write the layer \(layer.name.quoted) (\(detail)).")
            }
        }
        let reader = try FileHandle(forReadingFrom: file)
        while let chunk = try reader.read(upToCount: 1 << 20), !chunk.isEmpty { try send(Array(chunk)) }
        return layers
    }
}
