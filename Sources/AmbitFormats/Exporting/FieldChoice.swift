import AmbitStore

/// The fields that an export keeps, each written as `FIELD` or `LAYER:FIELD`.
package struct FieldChoice: Sendable {
    /// With none, every field is kept. An empty name chooses no field, so by itself it leaves them all out.
    private let names: [String]

    package init(_ names: [String]) { self.names = names }

    package func keeps(_ field: String, of layer: String) -> Bool {
        names.isEmpty || names.contains { Self.matches($0, field, of: layer) }
    }

    /// Throws for a name that none of the layers has.
    package func check(among layers: [(name: String, fields: [String])]) throws {
        for name in names where !name.isEmpty {
            if layers.contains(where: { layer in layer.fields.contains { Self.matches(name, $0, of: layer.name) } }) {
                continue
            }
            throw AmbitError.unknownField(name, among: layers.flatMap(\.fields))
        }
    }

    private static func matches(_ name: String, _ field: String, of layer: String) -> Bool {
        name.isSameName(as: field) || name.isSameName(as: "\(layer):\(field)")
    }
}
