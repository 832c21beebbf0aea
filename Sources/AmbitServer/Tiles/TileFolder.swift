import AmbitFormats
import AmbitStore
import AmbitSupport
import AmbitTiles
import Foundation

/// Writes vector tiles as files, laid out as the server's `/tiles/` is, so that any static host can serve them.
package struct TileFolder {
    /// What was written of one layer.
    package struct Part {
        /// The name of its folder, and of its TileJSON without the ending.
        package let name: String
        package fileprivate(set) var tileCount = 0
        package fileprivate(set) var zoom = 0
        /// Whether its deepest tiles still have clusters.
        package fileprivate(set) var hasClusters = false
    }

    /// Without a zoom of its own, a layer goes down to the first of these at which no place is in a cluster. A step of a tile
    /// is then under a metre.
    private static let usualZooms = 14...18
    /// It stops before a zoom that may have more tiles than this. With a zoom of its own, it refuses ten times as many.
    private static let usualTileLimit = 200_000

    private let zoom: Int?
    private let address: String
    private let fields: FieldChoice

    /// Takes the values of `--zoom`, `--url` and `--field`.
    package init(zoom: String?, address: String?, fields: FieldChoice) throws {
        self.zoom = try zoom.map { text in
            if let zoom = Int(text), (0...TileSet.maximumZoom).contains(zoom) { return zoom }
            throw AmbitError(
                .invalidRequest, about: "zoom",
                "--zoom is \(text.quoted); expected a whole number from 0 to \(TileSet.maximumZoom).")
        }
        if let address, !address.hasPrefix("http://"), !address.hasPrefix("https://") {
            throw AmbitError(
                .invalidRequest, about: "url",
                "--url is \(address.quoted); expected one such as https://example.org/tiles.")
        }
        (self.address, self.fields) = (address.map { $0.hasSuffix("/") ? $0 : $0 + "/" } ?? "", fields)
    }

    /// Writes each of the query's layers that has positions, from one committed state.
    ///
    /// The folder is made to be published, so location history is left out unless the query names its layers.
    package func write(_ query: Query<Record>, of store: Store, includingPrivateZones: Bool, to folder: URL) throws
        -> (parts: [Part], leftOut: [String])
    {
        try store.writeExport(toFolder: folder) { draft in
            try store.read { snapshot in
                let query = try includingPrivateZones ? query : snapshot.leavingOutPrivateZones(query)
                let selected = try Plan(in: snapshot).select(query).map(\.schema.name)
                let all = try snapshot.layers().filter { selected.contains($0.name) && $0.bounds != nil }
                let leftOut = try all.filter { try query.layers == nil && snapshot.isLocationHistory($0) }.map(\.name)
                let layers = all.filter { !leftOut.contains($0.name) }
                try fields.check(among: layers.map { ($0.name, $0.tileFields.map(\.name)) })
                var taken = Set<String>()
                let parts = try layers.map { layer in
                    // A layer's name must not lead out of the folder, or onto another's files.
                    let stem = layer.name.printable.replacing(/^\.|[\/\\:]|\.(?=json$)/.ignoresCase(), with: "_")
                        .prefix(60)
                    let names = (1...).lazy.map { $0 == 1 ? String(stem) : "\(stem)_\($0)" }
                    let name = names.first { taken.insert($0.lowercased()).inserted } ?? ""
                    let kept = layer.tileFields.filter { fields.keeps($0.name, of: layer.name) }
                    return try write(
                        TileSet(of: layer, matching: query, fields: kept, in: snapshot), named: name, in: draft)
                }
                return (parts, leftOut)
            }
        }
    }

    /// Goes down zoom by zoom, into only those tiles that have something in them.
    private func write(_ tiles: TileSet, named name: String, in folder: URL) throws -> Part {
        var (part, pending) = (Part(name: name), [TileID(z: 0, x: 0, y: 0)])
        // The layer's own bounds would tell of the records that are left out.
        var bounds: Bounds?
        while true {
            var filled: [TileID] = []
            part.hasClusters = false
            for id in pending {
                try Cancellation.current?.check()
                let tile = try withAutoreleasePool { try tiles.tile(id) }
                if !tile.isEmpty { filled.append(id) }
                guard !tile.bytes.isEmpty else { continue }
                let column = folder.appending(path: "\(name)/\(id.z)/\(id.x)")
                try FileManager.default.createDirectory(at: column, withIntermediateDirectories: true)
                try OutputFile(creating: column.appending(path: "\(id.y).mvt"), permissions: 0o644).write(tile.bytes)
                part.tileCount += 1
                part.hasClusters = part.hasClusters || tile.hasClusters
            }
            bounds = Bounds(enclosing: filled.map(\.bounds))
            guard try goesDeeper(than: part, with: 4 * filled.count) else { break }
            pending = filled.flatMap { id in
                (0..<4).map { TileID(z: id.z + 1, x: 2 * id.x + $0 / 2, y: 2 * id.y + $0 % 2) }
            }
            part.zoom += 1
        }
        let description = try tiles.description(
            address: "\(address)\(name.percentEncoded())/{z}/{x}/{y}.mvt", bounds: bounds, maximumZoom: part.zoom)
        try OutputFile(creating: folder.appending(path: name + ".json"), permissions: 0o644).write(description)
        return part
    }

    private func goesDeeper(than part: Part, with tileCount: Int) throws -> Bool {
        guard let zoom else {
            let last = part.hasClusters ? Self.usualZooms.upperBound : Self.usualZooms.lowerBound
            return part.zoom < last && tileCount <= Self.usualTileLimit
        }
        guard part.zoom == zoom || tileCount <= 10 * Self.usualTileLimit else {
            throw AmbitError(
                .invalidRequest, about: "zoom",
                "Zoom \(part.zoom + 1) of \(part.name.quoted) may have \(tileCount.counting("tile")); the limit is \((10 * Self.usualTileLimit).grouped). Give a lower --zoom, or a --bbox."
            )
        }
        return part.zoom < zoom
    }
}
