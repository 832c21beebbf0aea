import Foundation

extension FieldName where Row: Codable {
    /// Names the field that stores a property. A query refuses a computed property, since no field stores one.
    public init(_ property: KeyPath<Row, some Codable>) {
        self.init(name: KeyPathNames.shared.name(of: property) { Self.codingKey(of: property) })
    }

    /// Finds the key by experiment, so that `CodingKeys` are respected: it is the one whose change changes the property.
    private static func codingKey(of property: KeyPath<Row, some Codable>) -> String {
        let source = Specimen.Source()
        let specimen = try? Row(from: PropertyDecoder(source: source))
        if let specimen, let plain = try? FieldValue(encoding: specimen[keyPath: property]) {
            let keys = Set(source.names).compactMap { name -> String? in
                guard let varied = try? Row(from: PropertyDecoder(source: Specimen.Source(varying: name))),
                    let value = try? FieldValue(encoding: varied[keyPath: property]), value != plain
                else { return nil }
                return (try? Properties(of: varied))?[name] == value ? name : KeyPathNames.unstoredMark
            }
            if keys.count == 1, keys[0] != KeyPathNames.unstoredMark { return keys[0] }
        }
        // A type that checks its values may not be made up. Its property's own name is then the best evidence.
        let path = String(describing: property)
        let name = path.dropFirst("\\\(Row.self).".count)
        let isStored =
            MemoryLayout<Row>.offset(of: property) != nil && name.allSatisfy { $0.isLetter || $0.isNumber || $0 == "_" }
        return isStored && (specimen == nil || source.names.contains(String(name)))
            ? String(name) : KeyPathNames.unstoredMark + path
    }
}

/// Remembers each key path's field, since a view may build its query at every redraw.
final class KeyPathNames: @unchecked Sendable {  // `lock` guards `names`.
    static let shared = KeyPathNames()
    /// Starts the name of a property that no field stores.
    static let unstoredMark = "\u{0}"

    private let lock = NSLock()
    private var names: [AnyKeyPath: String] = [:]

    func name(of property: AnyKeyPath, orElse find: () -> String) -> String {
        if let known = lock.withLock({ names[property] }) { return known }
        let name = find()
        lock.withLock { names[property] = name }
        return name
    }
}
