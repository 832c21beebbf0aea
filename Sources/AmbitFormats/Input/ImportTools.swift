import AmbitStore
import Foundation

/// What a program lends to the readers, because it is not on every platform. The library alone has none of it.
package struct ImportTools: Sendable {
    /// Takes an entry's path, and what reads its bytes a chunk at a time. That is nil for a link or a device.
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
        /// Why there is none, and how to get one.
        case missing(advice: String)
    }

    /// Goes through an archive's entries.
    package var unpack: (@Sendable (URL, EntryHandler) throws -> Void)?
    /// Finds what turns a system's x and y, given as longitude and latitude, into WGS 84. Nil if it is unknown.
    package var projection: (@Sendable (String) -> ((Coordinate) -> Coordinate)?)?
    /// Finds what converts a format.
    package var converter: @Sendable (ConvertibleFormat) -> Converter = { format in
        .missing(advice: "the ambit command reads it, with \(format.isSpreadsheet ? "Gnumeric" : "GDAL's ogr2ogr")")
    }

    package init() {}
}

/// Why a tool could not do its job, worded to follow the name of what it was given.
package struct ToolFailure: Error {
    let message: String

    package init(_ message: String) { self.message = message }
}
