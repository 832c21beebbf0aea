/// What a property reads as in a record that lacks it.
enum AbsentValue: Equatable {
    /// Such a record cannot be read.
    case refused
    /// Nil, or the type's default.
    case constant(StoredValue)
    /// A custom initialiser decides, perhaps from the record's other values.
    case computed

    /// Finds out by decoding `example` again without that property.
    init<Row: Codable>(of name: String, in type: Row.Type, like example: Properties) {
        let defaults = DecodingContext(defaults: (type as? any DefaultsProviding.Type)?.defaults).property(named: name)
        let source = Source(example: example, absent: name, context: defaults)
        let decoded = try? Properties(of: Row(from: PropertyDecoder(source: source)))
        let value = decoded?[name].flatMap { try? StoredValue(encoding: $0.value) }
        if source.wasAskedForOthers {
            self = .computed
        } else if let value {
            // A set's members come in any order, so its default is told by its source, not by its text.
            self = value == .null || defaults.defaults != nil ? .constant(value) : .computed
        } else {
            self = example[name]?.isOptional == true ? .constant(.null) : .refused
        }
    }

    private final class Source: PropertySource {
        private let example: Properties
        private let absent: String
        private let context: DecodingContext
        /// Whether the type looks for a key that it does not write, such as a property's earlier name.
        private(set) var wasAskedForOthers = false

        init(example: Properties, absent: String, context: DecodingContext) {
            (self.example, self.absent, self.context) = (example, absent, context)
        }

        func hasValue(named name: String) -> Bool { found(name) != nil }

        func value<Value: Decodable>(named name: String, as type: Value.Type) -> Value? {
            found(name).flatMap { $0 as? Value ?? (try? StoredValue(encoding: $0).decoded(as: type)) }
        }

        func requiredValue<Value: Decodable>(named name: String, as type: Value.Type) throws -> Value {
            guard let value = value(named: name, as: type) else { throw PropertyFault.missing(name) }
            return value
        }

        private func found(_ name: String) -> (any Encodable)? {
            if name == absent { return context.defaults.flatMap { Property(name: name, value: $0).wrapped } }
            if example[name] == nil { wasAskedForOthers = true }
            return example[name]?.wrapped
        }
    }
}
