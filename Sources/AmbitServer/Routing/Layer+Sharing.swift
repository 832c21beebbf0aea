import AmbitExplorer
import AmbitStore
import AmbitSupport
import AmbitTiles

extension Layer {
    /// The fields that other programs are given, each with a name of its own.
    var sharedFields: [Field] { shownFields.uniqued(by: \.name) }
}

extension StoreSnapshot {
    /// The layer that a path names. Unlike a parameter's, its absence means that there is no such resource.
    func layer(inPath name: String) throws -> Layer {
        let all = try layers()
        if let layer = all.first(where: { $0.name.isSameName(as: name) }) { return layer }
        throw AmbitError(.notFound, about: name, AmbitError.unknownLayer(name, among: all.map(\.name)).description)
    }
}

extension Request {
    /// The tile that the path's last three segments name.
    func tile(ending: String) throws -> TileID {
        let numbers = path.dropLast(ending.count).split(separator: "/").suffix(3).compactMap { Int($0) }
        guard path.hasSuffix(ending), numbers.count == 3 else {
            throw AmbitError(.notFound, "There is nothing at \(path.quoted); expected it to end like 3/4/2\(ending).")
        }
        let id = TileID(z: numbers[0], x: numbers[1], y: numbers[2])
        try id.check()
        return id
    }
}
