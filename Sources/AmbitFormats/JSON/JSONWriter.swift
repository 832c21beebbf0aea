import AmbitStore
import Foundation

/// Writes compact JSON straight into bytes, for frames and exports.
///
/// It is hand-written because it is about 19 times as fast as `JSONEncoder`: 2.1 ms against 39 ms for the 20,000
/// coordinates of a frame, on Linux with `-O`. Small `Codable` values, such as saved options, use `JSONEncoder`.
package struct JSONWriter {
    package private(set) var bytes: [UInt8] = []
    private var needsComma = false

    package init() {}

    package mutating func object(_ members: (inout JSONWriter) throws -> Void) rethrows { try nest("{", "}", members) }

    package mutating func array(_ elements: (inout JSONWriter) throws -> Void) rethrows { try nest("[", "]", elements) }

    package mutating func array<Element>(
        _ elements: some Sequence<Element>, _ write: (inout JSONWriter, Element) -> Void
    ) {
        array { for element in elements { write(&$0, element) } }
    }

    /// Writes a member's name. Its value must follow.
    package mutating func key(_ name: String) {
        value(name)
        bytes.append(UInt8(ascii: ":"))
        needsComma = false
    }

    /// Writes a member whose value is an array of objects.
    package mutating func objects<Element>(
        _ name: String, _ elements: [Element], _ members: (inout JSONWriter, Element) -> Void
    ) {
        key(name)
        array(elements) { json, element in json.object { members(&$0, element) } }
    }

    package mutating func member(_ name: String, _ value: (some JSONValue)?) {
        key(name)
        if let value { value.write(to: &self) } else { literal("null") }
    }

    /// Writes numbers as base64 of their bytes, which are little-endian on every supported platform.
    package mutating func member(_ name: String, base64 numbers: [some BitwiseCopyable]) {
        key(name)
        startValue()
        let encoded = numbers.withUnsafeBytes { Data($0) }.base64EncodedData()
        bytes.reserveCapacity(bytes.count + encoded.count + 65_536)
        bytes.append(34)
        encoded.withUnsafeBytes { bytes.append(contentsOf: $0.assumingMemoryBound(to: UInt8.self)) }
        bytes.append(34)
    }

    /// Writes text that is JSON already.
    package mutating func literal(_ json: String) {
        startValue()
        bytes += json.utf8
    }

    package mutating func value(_ text: String) {
        startValue()
        bytes.append(34)
        defer { bytes.append(34) }
        var text = text
        let isPlain = text.withUTF8 { utf8 in
            guard !utf8.contains(where: { $0 < 32 || $0 == 34 || $0 == 92 || $0 == 127 }) else { return false }
            bytes.append(contentsOf: utf8)
            return true
        }
        guard !isPlain else { return }
        for byte in text.utf8 {
            if byte == 34 || byte == 92 {
                bytes += [92, byte]
            } else if byte < 32 || byte == 127 {
                bytes += "\\u00\(byte < 16 ? "0" : "")\(String(byte, radix: 16))".utf8
            } else {
                bytes.append(byte)
            }
        }
    }

    package mutating func value(_ number: Double) {
        withUnsafeTemporaryAllocation(of: UInt8.self, capacity: ShortDecimal.longest) { text in
            guard let end = ShortDecimal.write(number, into: text, at: 0) else {
                return literal(number.isFinite ? number.asText : "null")
            }
            startValue()
            bytes.append(contentsOf: UnsafeBufferPointer(rebasing: text[..<end]))
        }
    }

    /// A frame has 20,000 of these, so each is appended in one piece.
    package mutating func value(_ coordinate: Coordinate) {
        withUnsafeTemporaryAllocation(of: UInt8.self, capacity: 2 * ShortDecimal.longest + 4) { text in
            guard let middle = ShortDecimal.write(coordinate.longitude, into: text, at: 2),
                let end = ShortDecimal.write(coordinate.latitude, into: text, at: middle + 1)
            else { return [coordinate.longitude, coordinate.latitude].write(to: &self) }
            (text[0], text[1]) = (UInt8(ascii: ","), UInt8(ascii: "["))
            (text[middle], text[end]) = (UInt8(ascii: ","), UInt8(ascii: "]"))
            bytes.append(contentsOf: UnsafeBufferPointer(rebasing: text[(needsComma ? 0 : 1)...end]))
            needsComma = true
        }
    }

    private mutating func startValue() {
        if needsComma { bytes.append(UInt8(ascii: ",")) }
        needsComma = true
    }

    private mutating func nest(
        _ opening: Unicode.Scalar, _ closing: Unicode.Scalar, _ body: (inout JSONWriter) throws -> Void
    ) rethrows {
        startValue()
        bytes.append(UInt8(ascii: opening))
        needsComma = false
        try body(&self)
        bytes.append(UInt8(ascii: closing))
        needsComma = true
    }
}

/// Something that has one form in JSON.
package protocol JSONValue {
    func write(to json: inout JSONWriter)
}

extension JSONValue {
    package var json: [UInt8] {
        var writer = JSONWriter()
        write(to: &writer)
        return writer.bytes
    }
}

extension String: JSONValue {
    package func write(to json: inout JSONWriter) { json.value(self) }
}

extension Int: JSONValue {
    package func write(to json: inout JSONWriter) { json.literal(String(self)) }
}

extension Bool: JSONValue {
    package func write(to json: inout JSONWriter) { json.literal(String(self)) }
}

extension Double: JSONValue {
    package func write(to json: inout JSONWriter) { json.value(self) }
}

extension Date: JSONValue {
    package func write(to json: inout JSONWriter) { json.value(Timestamp(self).iso) }
}

extension Array: JSONValue where Element: JSONValue {
    package func write(to json: inout JSONWriter) { json.array(self) { $1.write(to: &$0) } }
}

extension FieldValue: JSONValue {
    package func write(to json: inout JSONWriter) {
        switch self {
        case .null: json.literal("null")
        case .boolean, .integer: json.literal(asText)
        case .number(let number): number.write(to: &json)
        case .text, .time, .data: json.value(asText)
        }
    }
}

extension Coordinate: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.value(self)
    }
}

extension Bounds: JSONValue {
    package func write(to json: inout JSONWriter) { [west, south, east, north].write(to: &json) }
}

extension Geometry: JSONValue {
    package func write(to json: inout JSONWriter) { json.geometry(lines: lines, polygons: polygons) }
}

extension JSONWriter {
    /// Writes a GeoJSON geometry of the simplest type that holds the parts.
    mutating func geometry<Position: JSONValue>(lines: [[Position]], polygons: [[[Position]]]) {
        object { json in
            func typed<Part: JSONValue>(_ type: String, _ parts: [Part]) {
                json.member("type", parts.count == 1 ? type : "Multi" + type)
                if parts.count == 1 { json.member("coordinates", parts[0]) } else { json.member("coordinates", parts) }
            }
            if polygons.isEmpty { return typed("LineString", lines) }
            if lines.isEmpty { return typed("Polygon", polygons) }
            json.member("type", "GeometryCollection")
            json.key("geometries")
            json.array { json in
                json.geometry(lines: [], polygons: polygons)
                json.geometry(lines: lines, polygons: [])
            }
        }
    }
}

extension Encodable {
    /// The JSON of a small `Codable` value. Its keys are sorted, so that equal values give equal text.
    func encodedJSON(_ formatting: JSONEncoder.OutputFormatting = []) throws -> String {
        let encoder = JSONEncoder()
        encoder.outputFormatting = formatting.union(.sortedKeys)
        return String(decoding: try encoder.encode(self), as: UTF8.self)
    }
}

/// Spells a number of up to seven decimals, as every coordinate is, several times quicker than `description` does.
enum ShortDecimal {
    /// Fifteen digits, a point and a sign.
    static let longest = 17

    /// Gives where the text ends, or nil for any other number. Unsafe for speed: `text` has room for the ``longest``.
    @inline(__always)
    static func write(_ number: Double, into text: UnsafeMutableBufferPointer<UInt8>, at start: Int) -> Int? {
        guard abs(number) >= 0.001, abs(number) < 99_999_999 else { return nil }
        let scaled = UInt(abs(number) * 1e7 + 0.5)
        guard Double(scaled) / 1e7 == abs(number) else { return nil }
        var (whole, fraction, end) = (scaled / 10_000_000, scaled % 10_000_000, start)
        if number < 0 { (text[end], end) = (UInt8(ascii: "-"), end + 1) }
        let first = end
        repeat { (text[end], end, whole) = (UInt8(48 + whole % 10), end + 1, whole / 10) } while whole > 0
        text[first..<end].reverse()
        guard fraction > 0 else { return end }
        text[end] = UInt8(ascii: ".")
        for place in (1...7).reversed() { (text[end + place], fraction) = (UInt8(48 + fraction % 10), fraction / 10) }
        end += 8
        while text[end - 1] == 48 { end -= 1 }
        return end
    }
}
