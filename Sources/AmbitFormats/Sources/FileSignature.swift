/// A binary file format, recognised by its magic bytes.
enum FileSignature {
    case gzip, zip, database, fit
    /// An archive that only libarchive reads.
    case otherArchive
    case convertible(ImportTools.ConvertibleFormat)
    case noSpatialData(String)

    private static let marks: [(bytes: [UInt8], offset: Int, signature: FileSignature)] = [
        ([0x1F, 0x8B], 0, .gzip), (Array("ustar".utf8), 257, .otherArchive), (Array("1AY&SY".utf8), 4, .otherArchive),
        ([0xFD, 0x37, 0x7A, 0x58, 0x5A], 0, .otherArchive), ([0x37, 0x7A, 0xBC, 0xAF], 0, .otherArchive),
        ([0x28, 0xB5, 0x2F, 0xFD], 0, .otherArchive), ([0, 0, 0x27, 0x0A, 0, 0], 0, .convertible(.shapefile)),
        ([0xFF, 0xD8, 0xFF], 0, .noSpatialData("a picture")),
        ([0x89, 0x50, 0x4E, 0x47], 0, .noSpatialData("a picture")),
        (Array("GIF89a".utf8), 0, .noSpatialData("a picture")), (Array("WEBPVP8".utf8), 8, .noSpatialData("a picture")),
        (Array("%PDF-".utf8), 0, .noSpatialData("a PDF document")),
    ]

    init?(of head: [UInt8]) {
        func mentions(_ text: String) -> Bool { head.firstRange(of: text.utf8) != nil }
        if head.has("PK\u{3}\u{4}") || head.has("PK\u{5}\u{6}") {
            // Office documents are zip archives too, and their first entry gives them away.
            let starts = ["[Content_Types].xml", "_rels/", "docProps/", "xl/", "mimetype"]
            self =
                !starts.contains { head.has($0, at: 30) }
                ? .zip
                : mentions("opendocument.spreadsheet")
                    ? .convertible(.ods)
                    : mentions("xl/work") ? .convertible(.xlsx) : .noSpatialData("an office document")
        } else if head.has("SQLite format 3\0") {
            self = head.has("GP", at: 68) ? .convertible(.geoPackage) : .database
        } else if head.starts(with: [0xD0, 0xCF, 0x11, 0xE0]) {
            self = .convertible(.xls)
        } else if head.has(".FIT", at: 8), head[0] >= 12 {
            self = .fit
        } else if head.has("ftyp", at: 4), head[0] == 0 {
            self = .noSpatialData("a picture or a video")
        } else if let mark = Self.marks.first(where: { head.dropFirst($0.offset).starts(with: $0.bytes) }),
            mark.offset != 257 || head.prefix(257).contains(0)
        {
            self = mark.signature
        } else {
            return nil
        }
    }
}
