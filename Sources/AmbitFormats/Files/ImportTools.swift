import AmbitStore
import Foundation

/// Import features that need libarchive, PROJ or an external program. The `ambit` command supplies them, and an app has
/// none.
package struct ImportTools: Sendable {
    /// Receives an archive entry's path, and a function that reads its bytes a chunk at a time. The function is nil for
    /// a link or a device.
    package typealias EntryHandler = (_ path: String, _ read: (() throws -> [UInt8])?) throws -> Void

    /// One layer or sheet of a file that a converter has turned into GeoJSON or CSV.
    package struct ConvertedLayer {
        let name: String
        let url: URL
        /// The field that holds its primary key.
        let keyField: String?

        package init(name: String, url: URL, keyField: String? = nil) {
            (self.name, self.url, self.keyField) = (name, url, keyField)
        }
    }

    package enum ConvertibleFormat: String, Sendable {
        case shapefile = "Shapefile"
        case geoPackage = "GeoPackage"
        case xlsx = "XLSX"
        case xls = "XLS"
        case ods = "ODS"

        package var isSpreadsheet: Bool { self != .shapefile && self != .geoPackage }
    }

    package struct Conversion {
        package let file: URL
        package let format: ConvertibleFormat
        /// An empty folder for the results.
        package let folder: URL
        /// Whether coordinates should be put into WGS 84, if the file says what they are in.
        package let reprojects: Bool
        package let isCancelled: () -> Bool
    }

    package enum Converter {
        case installed((Conversion) throws -> [ConvertedLayer])
        /// The program is not installed. `advice` says how to get it.
        case missing(advice: String)
    }

    /// The path that `unpack` gives for a file that is one compressed stream, as with bzip2. No real path has a NUL.
    package static let wholeStream = "\0"

    /// Goes through an archive's entries.
    package var unpack: (@Sendable (URL, EntryHandler) throws -> Void)?
    /// Returns the transform from a named coordinate system to WGS 84, or nil if the system is unknown. The transform
    /// takes x as the longitude and y as the latitude.
    package var projection: (@Sendable (String) -> ((Coordinate) -> Coordinate)?)?
    /// Returns the converter for a format.
    package var converter: @Sendable (ConvertibleFormat) -> Converter = { format in
        .missing(advice: "the ambit command reads it, with \(format.isSpreadsheet ? "Gnumeric" : "GDAL's ogr2ogr")")
    }

    /// Reads a photo's Exif tags, if it has any.
    package var photoTags: (@Sendable ([UInt8]) -> PhotoTags?)?

    package init() {}
}

/// Where and when a photo was taken.
package struct PhotoTags: Sendable {
    package let coordinate: Coordinate?
    /// In ISO 8601, with an offset only if the camera wrote one.
    package let time: String?

    package init(coordinate: Coordinate?, time: String?) { (self.coordinate, self.time) = (coordinate, time) }
}

/// A tool's error. The message is worded to follow the name of the file.
package struct ToolFailure: Error {
    let message: String

    package init(_ message: String) { self.message = message }
}
