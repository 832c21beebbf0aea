import AmbitIndex
import AmbitSupport

/// A set of a track's blocks that has been pre-rendered, in each map tile where it has many fixes.
///
/// A frame copies the ``RenderedTile``. Otherwise it would have to visit every repeat of a commute, only to find that
/// the route has been drawn already.
package final class RenderedRange: Sendable {
    /// A block and its two neighbours on the line, on which its drawing depends, by their ids in the file. 0 stands for
    /// no neighbour, and -1 for a block that is not saved.
    struct Member: Equatable, Sendable, BitwiseCopyable {
        let id: Int64
        let before: Int64
        let after: Int64

        init(at position: Int, in index: LayerIndex, _ info: [TrackIndex.BlockInfo]) {
            func id(_ position: Int?) -> Int64 { position.map { index.blocks[$0].savedID ?? -1 } ?? 0 }
            (self.id, before, after) = (id(position), id(info[position].entry?.block), id(info[position].next))
        }
    }

    package let id: Int64
    /// A range of a higher tier is made of several of the tier below.
    let tier: Int
    let members: [Member]
    /// The tiles that are rendered, in order.
    let tiles: [Tile]
    private let slot = CacheSlot()

    package init(id: Int64, from reader: inout ByteReader) throws {
        (self.id, tier, members, tiles) = try (id, reader.read(), reader.readArray(), reader.readArray())
    }

    static func header(tier: Int, members: [Member], tiles: [Tile]) -> [UInt8] {
        ByteWriter.bytes { writer in
            writer.write(tier)
            writer.write(array: members)
            writer.write(array: tiles)
        }
    }

    /// The drawing of a tile, if it has one.
    func rendering(of tile: Tile, in index: LayerIndex) throws -> RenderedTile? {
        let number = tiles.indices.partitionPoint { tiles[$0] >= tile }
        guard number < tiles.count, tiles[number] == tile else { return nil }
        return try index.setup.cache.part(ColumnKey(rawValue: number), in: slot) {
            try index.setup.storage.savedTile(number, ofRange: id)
        }
    }
}

/// A rendered range that no edit has invalidated, with the present positions of its blocks.
struct ValidRange: Sendable {
    let range: RenderedRange
    let blocks: [Int]

    /// The valid ones among all the layer's saved `ranges`, the highest tier first.
    static func all(among ranges: [RenderedRange], in index: LayerIndex) throws -> [ValidRange] {
        guard !ranges.isEmpty else { return [] }
        let info = try index.trackIndex().blockInfo
        return try index.derived {
            let members = index.blocks.indices.map { RenderedRange.Member(at: $0, in: index, info) }
            let positions = Dictionary(zip(members.lazy.map(\.id), members.indices)) { first, _ in first }
            return ranges.sorted { ($1.tier, $0.id) < ($0.tier, $1.id) }.compactMap { range -> ValidRange? in
                let blocks = range.members.compactMap { member in
                    positions[member.id].flatMap { members[$0] == member ? $0 : nil }
                }
                return blocks.count == range.members.count ? ValidRange(range: range, blocks: blocks) : nil
            }
        }
    }
}
