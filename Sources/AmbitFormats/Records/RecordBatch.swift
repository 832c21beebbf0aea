import AmbitStore
import AmbitSupport

/// Many records in a few flat arrays, which are cheap to hand to another core or to save.
struct RecordBatch {
    /// The fixed-size part of a record. Its cells, text and geometry are consecutive elements of the other arrays.
    private struct Head: BitwiseCopyable {
        var (latitude, longitude) = (0.0, 0.0)
        var (line, itemNumber) = (0, 0)
        var (byteCount, cellCount): (Int32, Int32) = (0, 0)
        /// Indices into `nouns` and `recordings`, or -1.
        var (noun, recording): (Int32, Int32) = (-1, -1)
        var recordType: UInt8 = 0
        var (hasPosition, isUnreadable, hasGeometry) = (false, false, false)
    }

    private struct Cell: BitwiseCopyable {
        let (start, end): (Int32, Int32)
        let field: Int16
        let kind: Int16
    }

    /// The size in bytes at which a batch is full.
    static let targetSize = 1 << 19

    private var heads: [Head] = []
    private var cells: [Cell] = []
    private var bytes: [UInt8] = []
    /// The text of each position that could not be parsed.
    private var unreadable: [String] = []
    private var nouns: [String] = []
    private var recordings: [Recording] = []
    /// The bytes of text in `unreadable` and `recordings`.
    private var textSize = 0
    /// For each geometry, the length of each of its lists, ahead of those of the lists within it.
    private var lengths: [Int] = []
    private var vertices: [SIMD2<Double>] = []

    var count: Int { heads.count }
    /// About how many bytes it holds.
    var size: Int {
        heads.count * 52 + cells.count * 12 + bytes.count + lengths.count * 8 + vertices.count * 16 + textSize
    }

    init() {}

    /// An empty batch with room for as much as another holds.
    init(sizedLike other: RecordBatch) {
        heads.reserveCapacity(other.heads.count + 64)
        cells.reserveCapacity(other.cells.count + 512)
        bytes.reserveCapacity(other.bytes.count + 4096)
    }

    mutating func append(_ record: SourceRecord) {
        var head = Head()
        (head.recordType, head.line) = (UInt8(record.recordType.rawValue), record.line)
        (head.byteCount, head.cellCount) = (Int32(record.bytes.count), Int32(record.cells.count))
        if let (noun, number) = record.item {
            if nouns.last != noun { nouns.append(noun) }
            (head.noun, head.itemNumber) = (Int32(nouns.count - 1), number)
        }
        if let recording = record.recording {
            if recordings.last?.key != recording.key {
                recordings.append(recording)
                textSize += recording.name?.utf8.count ?? 0
            }
            head.recording = Int32(recordings.count - 1)
        }
        switch record.position {
        case .missing: break
        case .given(let given):
            (head.hasPosition, head.latitude, head.longitude) = (true, given.latitude, given.longitude)
        case .unreadable(let text):
            head.isUnreadable = true
            unreadable.append(text)
            textSize += text.utf8.count
        }
        if let geometry = record.geometry {
            head.hasGeometry = true
            append(geometry)
        }
        heads.append(head)
        bytes += record.bytes
        for cell in record.cells {
            cells.append(
                Cell(
                    start: Int32(cell.range.lowerBound), end: Int32(cell.range.upperBound), field: Int16(cell.field),
                    kind: cell.kind.rawValue))
        }
    }

    private mutating func append(_ geometry: Geometry) {
        lengths.append(geometry.polygons.count)
        for paths in [geometry.lines] + geometry.polygons {
            lengths += [paths.count] + paths.map(\.count)
            vertices += paths.joined().map { SIMD2($0.latitude, $0.longitude) }
        }
    }

    func forEachRecord(_ body: (SourceRecord) throws -> Void) rethrows {
        var record = SourceRecord()
        var (cell, byte) = (0, 0)
        var (unreadable, lengths, vertices) = (unreadable[...], lengths[...], vertices[...])
        func nextPaths() -> [[Coordinate]] {
            (0..<lengths.removeFirst()).map { _ in
                (0..<lengths.removeFirst()).map { _ in
                    let vertex = vertices.removeFirst()
                    return Coordinate(latitude: vertex.x, longitude: vertex.y)
                }
            }
        }
        for head in heads {
            record.reset()
            (record.recordType, record.line) = (
                SourceRecord.RecordType(rawValue: Int(head.recordType)) ?? .row, head.line
            )
            record.item = head.noun < 0 ? nil : (nouns[Int(head.noun)], head.itemNumber)
            if head.recording >= 0 { record.recording = recordings[Int(head.recording)] }
            if head.hasPosition {
                record.position = .given(Coordinate(latitude: head.latitude, longitude: head.longitude))
            }
            if head.isUnreadable { record.position = .unreadable(unreadable.removeFirst()) }
            if head.hasGeometry {
                let polygonCount = lengths.removeFirst()
                record.geometry = Geometry(lines: nextPaths(), polygons: (0..<polygonCount).map { _ in nextPaths() })
            }
            record.bytes += bytes[byte..<byte + Int(head.byteCount)]
            for index in cell..<cell + Int(head.cellCount) {
                let saved = cells[index]
                record.cells.append(
                    .init(
                        field: Int(saved.field), kind: .init(rawValue: saved.kind) ?? .untyped,
                        range: Int(saved.start)..<Int(saved.end)))
            }
            (cell, byte) = (cell + Int(head.cellCount), byte + Int(head.byteCount))
            try body(record)
        }
    }
}

extension RecordBatch {
    func write(to writer: inout ByteWriter) {
        writer.write(array: heads)
        writer.write(array: cells)
        writer.write(array: bytes)
        writer.write(array: lengths)
        writer.write(array: vertices)
        for texts in [unreadable, nouns] {
            writer.write(Int64(texts.count))
            for text in texts { writer.write(text: text) }
        }
        writer.write(array: recordings.map { SIMD2($0.key, $0.track) })
        for text in recordings.flatMap({ [$0.name, $0.sport] }) {
            writer.write(text != nil)
            if let text { writer.write(text: text) }
        }
    }

    /// The bytes are not validated, since this process wrote them to a file that no other can open.
    init(from reader: inout ByteReader) throws {
        (heads, cells, bytes) = try (reader.readArray(), reader.readArray(), reader.readArray())
        (lengths, vertices) = try (reader.readArray(), reader.readArray())
        unreadable = try (0..<reader.readCount()).map { _ in try reader.readText() }
        nouns = try (0..<reader.readCount()).map { _ in try reader.readText() }
        recordings = try reader.readArray(of: SIMD2<UInt64>.self).map { keys in
            let texts = try (0..<2).map { _ in try reader.read(Bool.self) ? reader.readText() : nil }
            return Recording(key: keys.x, name: texts[0], track: keys.y, sport: texts[1])
        }
    }

    /// Reads back a batch that was written to a spool.
    init(at place: Spool.Location, in spool: Spool) throws {
        guard let batch = spool.entry(at: place, RecordBatch.init(from:)) else {
            throw AmbitError(.storage, "A temporary file cannot be read back. Set TMPDIR to another folder.")
        }
        self = batch
    }
}
