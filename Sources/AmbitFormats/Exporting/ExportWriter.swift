import AmbitStore

/// Writes layers in one format.
protocol ExportWriter {
    init(output: ExportOutput)

    static func mapping(for kind: Layer.Kind) -> ExportLayer.FormatMapping

    func write(_ layers: [ExportLayer]) throws
}

/// Collects an export's bytes, and sends them on in chunks.
final class ExportOutput {
    var report = ExportReport()
    private var bytes: [UInt8] = []
    private let send: ([UInt8]) throws -> Void

    init(send: @escaping ([UInt8]) throws -> Void) { self.send = send }

    func add(_ text: String) { bytes += text.utf8 }

    func add(_ more: [UInt8]) { bytes += more }

    /// Adds text as XML content or an attribute's value. Characters that XML cannot hold at all become U+FFFD.
    func add(escaping text: String) {
        for scalar in text.unicodeScalars {
            switch scalar {
            case "&": add("&amp;")
            case "<": add("&lt;")
            case ">": add("&gt;")
            case "\"": add("&quot;")
            case "\r", "\n", "\t": add("&#\(scalar.value);")
            case "\0"..."\u{1F}", "\u{FFFE}", "\u{FFFF}": add("\u{FFFD}")
            default: UTF8.encode(scalar) { bytes.append($0) }
            }
        }
    }

    /// Adds an XML element, unless it would be empty. `name` is its attribute of that name.
    func add(element: String, name: String? = nil, attributes: String = "", _ text: String?) {
        guard let text else { return }
        add("<\(element)")
        if let name { add(attribute: name) }
        add(attributes + ">")
        add(escaping: text)
        add("</\(element)>")
    }

    func add(attribute name: String) {
        add(" name=\"")
        add(escaping: name)
        add("\"")
    }

    func endRecords(_ count: Int = 1) throws {
        report.records += count
        if bytes.count > 1 << 16 { try flush() }
    }

    func flush() throws {
        try send(bytes)
        bytes.removeAll(keepingCapacity: true)
    }
}

extension Double {
    /// The shortest spelling that reads back exactly and has no exponent, which GPX does not allow.
    var decimal: String {
        let parts = asText.split(separator: "e")
        guard parts.count == 2, let exponent = Int(parts[1]) else { return asText }
        let (sign, digits) = (self < 0 ? "-" : "", parts[0].filter(\.isNumber))
        return exponent < 0
            ? sign + "0." + String(repeating: "0", count: -exponent - 1) + digits
            : sign + digits + String(repeating: "0", count: max(0, exponent + 1 - digits.count))
    }
}
