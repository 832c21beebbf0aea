import Foundation

extension Store {
    /// Returns every layer with its fields and counts, in the order that the layers were made.
    public func layers() async throws -> [Layer] { try await asyncRead { try $0.layers() } }

    /// A layer's name as the store spells it.
    package func nameOfLayer(_ name: String) throws -> String {
        try read { try $0.catalogue.existingLayer(named: name).name }
    }

    package func readLayers() throws -> [Layer] { try read { try $0.layers() } }
}

extension [Layer] {
    /// The plain minimum and maximum of every layer's positions.
    package var bounds: Bounds? { Bounds(enclosing: compactMap(\.bounds)) }

    /// How many records with a position the layers of one kind hold.
    package func placedCount(of kind: Layer.Kind) -> Int {
        filter { $0.kind == kind }.reduce(0) { $0 + $1.count - $1.unplacedCount }
    }

    /// How many places have no position.
    package var unplacedCount: Int { filter { $0.kind == .places }.reduce(0) { $0 + $1.unplacedCount } }
}
