import AmbitCProj
import AmbitFormats
import AmbitStore

extension ImportTools {
    /// The tools of the `ambit` command: libarchive, PROJ, libexif, and GDAL and Gnumeric if they are installed.
    static var command: ImportTools {
        var tools = ImportTools()
        tools.unpack = { try Archive.unpack($0, $1) }
        tools.photoTags = Exif.tags
        tools.projection = { Projection(from: $0)?.toDegrees }
        tools.converter = { format in
            let convert = format.isSpreadsheet ? Gnumeric.installed?.convert : GDAL.installed?.convert
            let advice = format.isSpreadsheet ? Gnumeric.installationAdvice : GDAL.installationAdvice
            return convert.map { .installed($0) } ?? .missing(advice: advice)
        }
        return tools
    }
}

/// Turns one coordinate system's x and y into WGS 84 degrees, through PROJ. One thread at a time may use it.
final class Projection {
    private let context: OpaquePointer?
    private let operation: OpaquePointer

    /// Nil if PROJ does not know the system.
    init?(from system: String) {
        let context = proj_context_create()
        proj_log_level(context, PJ_LOG_NONE)
        // Fetching a datum's grid would tell a server where the data is.
        proj_context_set_enable_network(context, 0)
        let found = proj_create_crs_to_crs(context, system, "EPSG:4326", nil)
        // Without this, many systems would take and give the northing first.
        let normalized = found.flatMap { proj_normalize_for_visualization(context, $0) }
        proj_destroy(found)
        guard let operation = normalized else {
            proj_context_destroy(context)
            return nil
        }
        (self.context, self.operation) = (context, operation)
    }

    deinit {
        proj_destroy(operation)
        proj_context_destroy(context)
    }

    /// A point that has no place on Earth is left as it was written, for the warning about it.
    func toDegrees(_ written: Coordinate) -> Coordinate {
        let result = proj_trans(operation, PJ_FWD, proj_coord(written.longitude, written.latitude, 0, .infinity)).xy
        let isUsable = result.x.isFinite && result.y.isFinite
        return isUsable
            ? Coordinate(latitude: result.y, longitude: result.x)
            : written.wrapped == nil ? written : Coordinate(latitude: .nan, longitude: .nan)
    }
}
