import AmbitStore
import Foundation

/// A JSON object, written as a dictionary literal. Unlike a synthesized `Encodable`, it encodes nil as null.
///
/// Small replies are `Encodable`. `JSONWriter` is for the long ones, which are frames, records and timelines.
package struct JSONObject: Encodable, ExpressibleByDictionaryLiteral {
    var members: [(name: String, value: any Encodable)]

    package init(dictionaryLiteral members: (String, any Encodable)...) { self.members = members }

    package func encode(to encoder: any Encoder) throws {
        var container = encoder.container(keyedBy: JSONKey.self)
        for (name, value) in members { try container.encode(value, forKey: JSONKey(stringValue: name)) }
    }

    /// Compact JSON, with its keys in alphabetical order.
    package var bytes: [UInt8] {
        // Encoding can fail only on a number that is not finite, and the encoder spells those out.
        Array((try? JSONEncoder.replies(formatting: .sortedKeys).encode(self)) ?? Data())
    }
}

/// The name of any member of a JSON object.
struct JSONKey: CodingKey {
    let stringValue: String
    var intValue: Int? { nil }

    init(stringValue: String) { self.stringValue = stringValue }

    init?(intValue: Int) { nil }
}

extension JSONEncoder {
    /// The encoder of the server's replies and the command's output. Times are in ISO 8601.
    static func replies(formatting: OutputFormatting = []) -> JSONEncoder {
        let encoder = JSONEncoder()
        encoder.outputFormatting = formatting.union(.withoutEscapingSlashes)
        encoder.dateEncodingStrategy = .custom { date, encoder in try Timestamp(date).iso.encode(to: encoder) }
        // A sum can overflow.
        encoder.nonConformingFloatEncodingStrategy = .convertToString(
            positiveInfinity: "Infinity", negativeInfinity: "-Infinity", nan: "NaN")
        return encoder
    }
}
