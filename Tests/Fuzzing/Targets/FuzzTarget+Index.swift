import Ambit
import AmbitSupport

@testable import AmbitIndex
@testable import AmbitStore
@testable import AmbitTracks

extension FuzzTarget {
    /// The saved index's decoders. They come after the checksum, which no input would get past.
    static let index = FuzzTarget(name: "index") {
        let store = try Store.sample()
        try store.repair()
        return try store.read { snapshot in
            try snapshot.connection.all(
                """
                SELECT header FROM ambit_blocks UNION SELECT data FROM ambit_block_columns
                UNION SELECT header FROM ambit_chapters UNION SELECT data FROM ambit_sheets
                """
            ) { row in row.withBytes(0) { Array($0.dropLast(4)) } }
        }
    } parse: { input in
        func decode(_ body: (inout ByteReader) throws -> Void) throws {
            try input.withUnsafeBytes { bytes in
                var reader = ByteReader(bytes)
                do { try body(&reader) } catch is DamagedIndex {}
            }
        }
        try decode { _ = try Block(id: 1, from: &$0) }
        try decode { _ = try RenderedRange(id: 1, from: &$0) }
        for type: any SavedPart.Type in [
            Column.self, TopRows.self, BlockStripTree.self, RenderedTile.self, [MotionSpan].self,
        ] {
            try decode { _ = try type.init(from: &$0).byteCount }
        }
    }
}
