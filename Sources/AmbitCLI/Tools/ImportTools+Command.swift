import AmbitFormats

extension ImportTools {
    /// All that this machine can lend to the readers.
    static var command: ImportTools {
        var tools = ImportTools()
        tools.unpack = { try Archive.unpack($0, $1) }
        tools.projection = { Projection(from: $0)?.toDegrees }
        tools.converter = { format in
            let convert = format.isSpreadsheet ? Gnumeric.installed?.convert : GDAL.installed?.convert
            let advice = format.isSpreadsheet ? Gnumeric.installationAdvice : GDAL.installationAdvice
            return convert.map { .installed($0) } ?? .missing(advice: advice)
        }
        return tools
    }
}
