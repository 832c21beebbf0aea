import Foundation

/// One JSON value as the text that a field holds. It is only cut into its parts, and a part is decoded when it is
/// wanted.
///
/// `JSONDecoder` would decode all of each row's text, and could not give a number's own digits.
package struct JSONText {
    package let bytes: ArraySlice<UInt8>

    package init(_ bytes: ArraySlice<UInt8>) {
        let start = bytes.firstIndex { $0 > 32 } ?? bytes.endIndex
        self.bytes = bytes[start..<max(start, (bytes.lastIndex { $0 > 32 } ?? -1) + 1)]
    }

    package init(_ text: String) { self.init(Array(text.utf8)[...]) }

    package var text: String { String(decoding: bytes, as: UTF8.self) }

    /// Nil unless it is a string.
    package var string: String? {
        guard bytes.count >= 2, bytes.first == UInt8(ascii: "\""), bytes.last == bytes.first else { return nil }
        guard bytes.contains(UInt8(ascii: "\\")) else {
            return String(decoding: bytes.dropFirst().dropLast(), as: UTF8.self)
        }
        return try? JSONDecoder().decode(String.self, from: Data(bytes))
    }

    /// Nil unless it is an array. A text such as "[untitled]" is not one.
    package var members: [JSONText]? {
        parts(between: "[", "]").flatMap { $0.allSatisfy(\.isValue) ? $0 : nil }
    }

    /// Nil unless it is an object.
    package var entries: [(key: String, value: JSONText)]? {
        guard let parts = parts(between: "{", "}"), parts.count % 2 == 0 else { return nil }
        let entries = stride(from: 1, to: parts.count, by: 2).compactMap { value in
            parts[value - 1].string.map { ($0, parts[value]) }
        }
        return entries.count == parts.count / 2 ? entries : nil
    }

    /// The strings among an array's or an object's values, at any depth up to 32. Nil if it is neither.
    var innerStrings: [String]? {
        func values(of json: JSONText) -> [JSONText]? { json.members ?? json.entries?.map(\.value) }
        guard var level = values(of: self) else { return nil }
        var strings: [String] = []
        for _ in 0..<32 where !level.isEmpty {
            strings += level.compactMap(\.string)
            level = level.flatMap { values(of: $0) ?? [] }
        }
        return strings
    }

    /// A spelling that is equal for equal values: a string's composed text after one quote, a number's shortest digits,
    /// or else the JSON itself.
    package var canonical: String {
        if let string { return "\"" + string.composed }
        let text = text
        guard Int64(text) == nil, let number = Double(text) else { return text }
        return Int64(exactly: number).map { String($0) } ?? number.description
    }

    private var isValue: Bool {
        guard let first = bytes.first else { return false }
        return "\"[{".utf8.contains(first) || Double(text)?.isFinite == true
            || ["true", "false", "null"].contains(text)
    }

    /// What lies between the brackets, cut at each comma and colon outside strings and inner brackets.
    private func parts(between opening: Unicode.Scalar, _ closing: Unicode.Scalar) -> [JSONText]? {
        guard bytes.first == UInt8(ascii: opening), bytes.last == UInt8(ascii: closing) else { return nil }
        let inner = bytes.dropFirst().dropLast()
        var (parts, start, depth, isInString, isEscaped) = ([JSONText](), inner.startIndex, 0, false, false)
        for (index, byte) in zip(inner.indices, inner) {
            if isInString {
                isInString = isEscaped || byte != UInt8(ascii: "\"")
                isEscaped = !isEscaped && byte == UInt8(ascii: "\\")
                continue
            }
            switch Unicode.Scalar(byte) {
            case "\"": isInString = true
            case "[", "{": depth += 1
            case "]", "}": depth -= 1
            case "," where depth == 0, ":" where depth == 0 && opening == "{":
                parts.append(JSONText(inner[start..<index]))
                start = index + 1
            default: break
            }
            guard depth >= 0 else { return nil }
        }
        guard depth == 0, !isInString else { return nil }
        let last = JSONText(inner[start...])
        return parts.isEmpty && last.bytes.isEmpty ? [] : parts + [last]
    }
}
