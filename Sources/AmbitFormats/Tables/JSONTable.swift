import AmbitStore
import AmbitSupport

/// A table as plain JSON objects: in an array, in an array under some key, or one after another.
struct JSONTable {
    /// The members that lead to the array, if any do.
    let path: [String]
    let isOneObject: Bool
    let header: [String]
    let positions: PositionColumns?

    init(path: [String], isOneObject: Bool = false, sample: [JSONNode], options: ImportOptions) {
        let rows = sample.map { Self.cells(of: $0) }
        let header = rows.joined().map(\.name).uniqued()
        let texts = rows.map { row in
            header.map { name in Array((row.first { $0.name == name }?.value.text ?? "").utf8)[...] }
        }
        (self.path, self.isOneObject, self.header) = (path, isOneObject, header)
        positions = PositionColumns(among: header, sample: texts, options: options)
    }

    func read(into sink: RecordSink) throws {
        var json = JSONScanner(try sink.text())
        var table = try TableRows(header: header, positions: positions, sink: sink)
        func readRow(_ json: inout JSONScanner, _ row: inout SourceRecord) throws {
            guard try json.nextKind() == .object else { throw try json.unexpected("an object") }
            for (name, value) in Self.cells(of: try JSONNode(from: &json)) {
                if value.isArrayOrObject { sink.context.jsonFields.insert(name) }
                try row.add(name, value, in: sink.names)
            }
            try table.emit(&row)
        }
        func read(_ json: inout JSONScanner, under path: ArraySlice<String>) throws {
            if let key = path.first {
                try json.object { json, found in
                    if found == key { try read(&json, under: path.dropFirst()) } else { try json.skipValue() }
                }
            } else if try json.nextKind() != .object {
                try json.items("item", readRow)
            } else {
                var row = SourceRecord(line: json.line)
                try readRow(&json, &row)
            }
        }
        while try json.hasAnotherDocument() { try read(&json, under: path[...]) }
    }

    private static func cells(of object: JSONNode) -> [(name: String, value: JSONNode)] {
        object.leaves.map { ($0.path.joined(separator: "_"), $0.value) }
    }
}
