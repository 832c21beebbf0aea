import AmbitIndex
import Foundation

/// Finds the coding keys of key paths.
enum CodingPaths {
    /// The coding key or, for a nested property, the names along the key path, joined by dots.
    static func path<Row: Codable>(of property: PartialKeyPath<Row>) -> String {
        key(of: property) ?? names(in: property)
    }

    static func names<Row>(in property: PartialKeyPath<Row>) -> String {
        String(describing: property).dropFirst("\\\(Row.self).".count).filter { $0 != "?" && $0 != "!" }
    }

    /// The coding key of a stored property of the type itself, or nil for any other key path.
    ///
    /// It is found by experiment, so that custom `CodingKeys` are respected: it decodes placeholder values with one
    /// key varied at a time, and sees which key changes the property.
    static func key<Row: Codable>(of property: PartialKeyPath<Row>) -> String? {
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
        // A type that validates its values may refuse a placeholder. Its property's own name is then the best evidence.
        let name = names(in: property)
        let isStored =
            MemoryLayout<Row>.offset(of: property) != nil && name.allSatisfy { $0.isLetter || $0.isNumber || $0 == "_" }
        return isStored && (placeholder == nil || source.names.contains(name)) ? name : nil
    }
}

extension CodingPaths {
    /// Where a property lies inside another.
    struct Nesting {
        /// The coding keys that lead to it, from that of the type's own property on.
        let path: [String]
        /// The type of that property of its own, if it is known.
        let outerType: (any Codable.Type)?
    }

    /// Nil unless the key path leads to a stored property of a nested value.
    ///
    /// Finds the keys by experiment too. It changes one member at a time in the JSON of a placeholder value, and sees
    /// which one the property follows.
    static func nesting<Row: Codable>(of property: PartialKeyPath<Row>) -> Nesting? {
        func json(_ value: Any?) -> JSONText? { (value as? any Encodable).flatMap(JSONText.init(encoding:)) }
        let names = names(in: property).split(separator: ".").map(String.init)
        let isStored = names.count > 1 && MemoryLayout<Row>.offset(of: property) != nil
        let filled = (try? Row(from: PropertyDecoder(source: PlaceholderValue.Source { _ in true })))
        guard let example = filled ?? (Row.self as? any DefaultsProviding.Type)?.defaults as? Row,
            let whole = json(example),
            let wanted = json(example[keyPath: property])?.canonical
        else { return isStored ? Nesting(path: names, outerType: nil) : nil }
        let empty = json(try? Row(from: PropertyDecoder(source: PlaceholderValue.Source())))

        var (candidates, pending) = ([(path: [String], value: JSONText)](), [([String](), whole)])
        while let (path, value) = pending.popLast() {
            if path.count > 1, value.canonical == wanted { candidates.append((path, value)) }
            pending += (value.entries ?? []).map { (path + [$0.key], $0.value) }
        }
        let followed = candidates.filter { path, old in
            let others = ["1", "2", "\"x\"", "true", "false", "[]", "null"].map { JSONText($0) }
            return ([empty?.member(at: path[...])].compactMap { $0 } + others).contains { new in
                let changed = whole.bytes[..<old.bytes.startIndex] + new.bytes + whole.bytes[old.bytes.endIndex...]
                return new.canonical != wanted
                    && json(try? JSONDecoder().decode(Row.self, from: Data(changed))[keyPath: property])?.canonical
                        == new.canonical
            }
        }
        // Some values, such as an enum's, cannot be varied. The properties' own names are then the best evidence.
        guard let path = followed.count == 1 ? followed[0].path : candidates.first(where: { $0.path == names })?.path
        else {
            return nil
        }
        return Nesting(
            path: path, outerType: Property.all(of: example)?.first { $0.name == path[0] }?.type as? any Codable.Type)
    }
}

extension JSONText {
    /// Nil if the value cannot be encoded.
    init?(encoding value: any Encodable) {
        let encoder = JSONEncoder()
        encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
        guard let data = try? encoder.encode(value) else { return nil }
        self.init(Array(data)[...])
    }
}
