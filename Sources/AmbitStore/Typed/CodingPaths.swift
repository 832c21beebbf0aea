import Foundation

/// Finds the coding keys of key paths, and remembers them, since a view may build its query at every redraw.
final class CodingPaths: @unchecked Sendable {  // `lock` guards `keys`.
    private static let shared = CodingPaths()

    private let lock = NSLock()
    private var keys: [AnyKeyPath: String?] = [:]

    /// The coding key of a stored property of the type itself, or nil for any other key path.
    static func key<Row: Codable>(of property: PartialKeyPath<Row>) -> String? {
        if let known = shared.lock.withLock({ shared.keys[property] }) { return known }
        let key = findKey(of: property)
        shared.lock.withLock { shared.keys[property] = .some(key) }
        return key
    }

    /// The coding key or, for a nested property, the names along the key path, joined by dots.
    static func path<Row: Codable>(of property: PartialKeyPath<Row>) -> String {
        key(of: property) ?? names(in: property)
    }

    private static func names<Row>(in property: PartialKeyPath<Row>) -> String {
        String(describing: property).dropFirst("\\\(Row.self).".count).filter { $0 != "?" && $0 != "!" }
    }

    /// Finds the key by experiment, so that `CodingKeys` are respected: it is the one whose change changes the property.
    private static func findKey<Row: Codable>(of property: PartialKeyPath<Row>) -> String? {
        func stored(_ row: Row) -> StoredValue? {
            (row[keyPath: property] as? any Encodable).flatMap { try? StoredValue(encoding: $0) }
        }
        // A computed id is stored too, since it is how a record is found.
        if names(in: property) == "id" { return "id" }
        let source = PlaceholderValue.Source()
        let placeholder = try? Row(from: PropertyDecoder(source: source))
        if let plain = placeholder.flatMap(stored) {
            let causes = Set(source.names).compactMap { name -> (key: String, isSame: Bool)? in
                guard let varied = try? Row(from: PropertyDecoder(source: PlaceholderValue.Source { $0 == name })),
                    let value = stored(varied), value != plain
                else { return nil }
                let encoded = Property.all(of: varied)?.first { $0.name == name }
                return (name, encoded.flatMap { try? StoredValue(encoding: $0.value) } == value)
            }
            // A property that a custom encoder converts is stored, but its column cannot be compared in its place.
            if causes.count == 1 {
                return causes[0].isSame ? causes[0].key : nil
            }
        }
        // A type that checks its values may not be made up. Its property's own name is then the best evidence.
        let name = names(in: property)
        let isStored =
            MemoryLayout<Row>.offset(of: property) != nil && name.allSatisfy { $0.isLetter || $0.isNumber || $0 == "_" }
        return isStored && (placeholder == nil || source.names.contains(name)) ? name : nil
    }
}
