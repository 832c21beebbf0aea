import AmbitSupport
import Foundation

/// An MBTiles file of raster tiles, which is only read. Any thread may use it.
package final class MBTiles: Sendable {
    /// Who made it, without the markup that the file may have.
    package let credit: String?
    package let zooms: ClosedRange<Int>
    private let connection: Locked<Connection>

    /// Throws unless the file has tiles, and they are pictures.
    package init(at path: String) throws {
        func refusal(_ reason: String) -> AmbitError {
            AmbitError(.invalidRequest, about: path, "The base map \(path.printable) \(reason)")
        }
        let url = URL(filePath: path).absoluteURL.resolvingSymlinksInPath()
        guard (try? url.resourceValues(forKeys: [.isRegularFileKey]))?.isRegularFile == true else {
            throw refusal("is not a file.")
        }
        // A reader of a WAL would leave side files beside it.
        let connection = try Connection(
            path: url.path, immutable: !FileState(of: url.path).hasSideChanges, readOnly: true)
        let ends = ["min", "max"].map { "(SELECT \($0)(zoom_level) FROM tiles)" }.joined(separator: ", ")
        let found: (low: Int64, high: Int64, sample: [UInt8])?
        do {
            try connection.execute("PRAGMA trusted_schema = OFF")
            let sql = "SELECT \(ends), tile_data, tile_column, tile_row FROM tiles LIMIT 1"
            found = try connection.statement(sql).first([]) {
                ($0.integer(0), $0.integer(1), $0.withBytes(2) { Array($0) })
            }
        } catch {
            throw refusal("is not an MBTiles file; expected SQLite with a table of tiles.")
        }
        guard let found, 0 <= found.low, found.low <= found.high, found.high <= 30 else {
            throw refusal("has no tiles, or has some outside the zooms 0...30.")
        }
        guard Self.mediaType(of: found.sample) != nil else {
            throw refusal("has vector tiles, or others that are no pictures; expected PNG, JPEG, WebP or AVIF.")
        }
        let markup = try? connection.texts("SELECT value FROM metadata WHERE name = 'attribution'").first
        credit = markup.map(Self.plainText).flatMap { $0.isEmpty ? nil : $0 }
        zooms = Int(found.low)...Int(found.high)
        self.connection = Locked(connection)
    }

    /// A tile by its usual name, in which `y` counts from the north. Nil if the file has no such picture.
    package func tile(z: Int, x: Int, y: Int) throws -> (type: String, bytes: [UInt8])? {
        guard zooms.contains(z), (0..<1 << z).contains(y) else { return nil }
        let sql = "SELECT tile_data FROM tiles WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?"
        let bytes = try connection.withLock(unless: Cancellation.current) { connection in
            try connection.statement(sql).first([z, x, 1 << z - 1 - y].map { FieldValue($0) }) {
                $0.withBytes(0) { Array($0) }
            }
        }
        return bytes.flatMap { bytes in Self.mediaType(of: bytes).map { ($0, bytes) } }
    }

    /// The bytes decide, since a file may mix formats, and what it says of them goes into a header.
    private static func mediaType(of bytes: [UInt8]) -> String? {
        let marks = [("png", 1, Array("PNG".utf8)), ("jpeg", 0, [0xFF, 0xD8])]
        let more = [("webp", 8, Array("WEBP".utf8)), ("avif", 4, Array("ftypavi".utf8))]
        return (marks + more).first { bytes.dropFirst($0.1).starts(with: $0.2) }.map { "image/" + $0.0 }
    }

    private static func plainText(_ markup: String) -> String {
        let entities = [("&copy;", "©"), ("&#169;", "©"), ("&nbsp;", " "), ("&quot;", "\""), ("&amp;", "&")]
        let text = String(markup.prefix(2000)).replacing(/<[^>]*>/, with: "")
        return entities.reduce(text) { $0.replacing($1.0, with: $1.1) }.printable.trimmingCharacters(in: .whitespaces)
    }
}
