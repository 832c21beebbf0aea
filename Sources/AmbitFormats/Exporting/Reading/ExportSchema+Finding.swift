import AmbitStore
import AmbitSupport
import Foundation

extension ExportSchema {
    /// The format and the schema of an export, or nil for any other file.
    static func find(in file: SourceFile) throws -> (format: ExportFormat.Writer, schema: ExportSchema)? {
        let start = try ByteFile(file).bytes(at: 0, count: 1 << 16).drop { $0.isSpace || $0 >= 0x80 }
        let isTable = start.first != UInt8(ascii: "{") && start.first != UInt8(ascii: "<")
        let head = isTable ? start.prefix { $0 != 10 } : start.prefix(1024)
        let marks = (isTable ? [",", ", ", ",\""] : ["\""]).map { $0 + ReservedField.schema }
        guard marks.contains(where: { head.firstRange(of: $0.utf8) != nil }) else { return nil }
        guard !isTable else {
            // The other columns still mean the same if someone has deleted the row that had the schema.
            let json = try ExportedTable(TextStream(file)).schemaText().flatMap { Data(base64Encoded: Data($0)) }
            return (.csv, json.flatMap { decode(Array($0)) } ?? ExportSchema())
        }
        guard start.first == UInt8(ascii: "<") else {
            return try member(of: file).flatMap(decode).map { (.geojson, $0) }
        }
        guard let format = XMLStream.rootName(in: start).flatMap(ExportFormat.Writer.init),
            [.gpx, .kml].contains(format)
        else { return nil }
        return try element(of: file).flatMap(decode).map { (format, $0) }
    }

    private static func decode(_ json: [UInt8]) -> ExportSchema? {
        guard var schema = try? JSONDecoder().decode(ExportSchema.self, from: Data(json)) else { return nil }
        schema.layers = schema.layers.uniqued(by: \.title)
        return schema
    }

    /// Ends the search early. It has no text if the records came first.
    private struct SearchEnded: Error {
        var text: [UInt8]?
    }

    private static func search(_ read: () throws -> Void) throws -> [UInt8]? {
        do { try read() } catch let ended as SearchEnded { return ended.text }
        return nil
    }

    private static func member(of file: SourceFile) throws -> [UInt8]? {
        var json = JSONScanner(try TextStream(file))
        return try search {
            try json.object { json, key in
                if key == "features" { throw SearchEnded() }
                guard key == ReservedField.schema else { return try json.skipValue() }
                var text: [UInt8] = []
                try json.copyValue(into: &text)
                throw SearchEnded(text: text)
            }
        }
    }

    private static func element(of file: SourceFile) throws -> [UInt8]? {
        final class Finder: XMLHandler {
            private var isInSchema = false

            func start(_ name: String, attributes: [(name: String, value: ArraySlice<UInt8>)], line: Int) throws {
                if ["wpt", "rte", "trk", "Placemark"].contains(name) { throw SearchEnded() }
                if attributes.contains(where: { $0.value.elementsEqual(ReservedField.schema.utf8) }) {
                    isInSchema = true
                }
            }

            func end(_ name: String, text: ArraySlice<UInt8>?) throws {
                if isInSchema { throw SearchEnded(text: text.map(Array.init)) }
            }
        }
        return try search { try XMLStream.parse(TextStream(file), into: Finder()) }
    }
}
