import AmbitStore

/// The value that ``JSONScanner`` has read for a small part of a file, such as one feature. Members keep their order,
/// which becomes that of the fields. A missing member is null.
enum JSONNode: Sendable {
    case null
    case boolean(Bool)
    case integer(Int64)
    case number(Double)
    case string(String)
    case array([JSONNode])
    case object([(key: String, value: JSONNode)])

    init(from json: inout JSONScanner) throws {
        switch try json.nextKind() {
        case .object:
            var members: [(key: String, value: JSONNode)] = []
            try json.object { members.append(($1, try JSONNode(from: &$0))) }
            self = .object(members)
        case .array:
            var elements: [JSONNode] = []
            try json.array { elements.append(try JSONNode(from: &$0)) }
            self = .array(elements)
        case .string: self = .string(try json.string())
        case let kind:
            var bytes: [UInt8] = []
            try json.copyValue(into: &bytes)
            if kind == .number {
                let word = String(decoding: bytes, as: UTF8.self)
                self = Int64(word).map(JSONNode.integer) ?? .number(Double(word) ?? .nan)
            } else {
                self = kind == .null ? .null : .boolean(bytes.first == UInt8(ascii: "t"))
            }
        }
    }

    /// Gives nil unless the bytes are exactly one JSON value. The scanner's error is dropped, since it would quote them.
    init?(parsing bytes: some Sequence<UInt8>) {
        var json = JSONScanner(bytes)
        guard let value = try? JSONNode(from: &json), (try? json.hasAnotherDocument()) == false else { return nil }
        self = value
    }

    /// Reads a value of any size, but keeps only enough to detect its format and its columns.
    ///
    /// Long texts lose their middle, and long arrays and objects their end. The bytes that are kept are taken from
    /// `budget`. Once that is spent, arrays keep only a few elements.
    init(sampling json: inout JSONScanner, budget: inout Int) throws {
        budget -= 64
        switch try json.nextKind() {
        case .object:
            var members: [(key: String, value: JSONNode)] = []
            try json.object { json, key in
                guard members.count < 2000 else { return try json.skipValue() }
                members.append((key, try JSONNode(sampling: &json, budget: &budget)))
            }
            self = .object(members)
        case .array:
            var elements: [JSONNode] = []
            try json.array { json in
                guard elements.count < (budget > 0 ? 200 : 4) else { return try json.skipValue() }
                elements.append(try JSONNode(sampling: &json, budget: &budget))
            }
            self = .array(elements)
        case .string:
            let text = try json.string()
            budget -= min(text.utf8.count, 1000)
            self = .string(
                text.utf8.count <= 1000
                    ? text : String(decoding: Array(text.utf8.prefix(900)) + text.utf8.suffix(100), as: UTF8.self))
        default: try self.init(from: &json)
        }
    }

    subscript(key: String) -> JSONNode { members.first { $0.key == key }?.value ?? .null }

    var members: [(key: String, value: JSONNode)] { if case .object(let members) = self { members } else { [] } }
    var elements: [JSONNode] { if case .array(let elements) = self { elements } else { [] } }
    var isEmptyArray: Bool { if case .array(let elements) = self { elements.isEmpty } else { false } }
    var exists: Bool { if case .null = self { false } else { true } }
    var isArrayOrObject: Bool {
        switch self {
        case .array, .object: true
        default: false
        }
    }
    var isTrue: Bool { if case .boolean(let truth) = self { truth } else { false } }

    func has(_ key: String) -> Bool { members.contains { $0.key == key } }

    /// This value, or the other if it is null.
    func or(_ other: @autoclosure () -> JSONNode) -> JSONNode { exists ? self : other() }

    /// A finite number, or text that spells one.
    var double: Double? {
        switch self {
        case .integer(let number): Double(number)
        case .number(let number): number.isFinite ? number : nil
        case .string(let text): Double(text).flatMap { $0.isFinite ? $0 : nil }
        default: nil
        }
    }

    var integer: Int64? { if case .integer(let number) = self { number } else { double.flatMap(Int64.init(exactly:)) } }

    /// Text that is not empty, or the spelling of any other value but null.
    var text: String? {
        switch self {
        case .null: nil
        case .string(let text): text.isEmpty ? nil : text
        case .number(let number): number.isFinite ? number.asText : nil
        default: String(decoding: json, as: UTF8.self)
        }
    }

    /// The members, with those of objects within it in their objects' place. Each has the keys that lead to it.
    /// A GeoJSON geometry stays whole.
    var leaves: [(path: [String], value: JSONNode)] {
        members.flatMap { key, value in
            value.members.isEmpty || value.has("type") && value.has("coordinates")
                ? [([key], value)] : value.leaves.map { ([key] + $0.path, $0.value) }
        }
    }
}

extension JSONNode: JSONValue {
    func write(to json: inout JSONWriter) {
        switch self {
        case .null: json.literal("null")
        case .boolean(let truth): truth.write(to: &json)
        case .integer(let number): json.literal(String(number))
        case .number(let number): number.write(to: &json)
        case .string(let text): json.value(text)
        case .array(let elements): elements.write(to: &json)
        case .object(let members): json.object { json in for (key, value) in members { json.member(key, value) } }
        }
    }
}
