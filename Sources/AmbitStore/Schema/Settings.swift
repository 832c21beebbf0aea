import Foundation

// The table `ambit_settings`.
extension Connection {
    private static let erasureCountSetting = "erasures"

    /// How many erasures the store has had. Other processes watch it to learn of a new one.
    func erasureCount() throws -> Int64 {
        try integer("SELECT value FROM ambit_settings WHERE name = ?", .text(Self.erasureCountSetting)) ?? 0
    }

    func countErasure() throws { try saveSettings([Self.erasureCountSetting: String(erasureCount() &+ 1)]) }

    func settings() throws -> [String: String] {
        let pairs = try all("SELECT name, value FROM ambit_settings") { ($0.text(0) ?? "", $0.text(1) ?? "") }
        return Dictionary(pairs) { first, _ in first }
    }

    func saveSettings(_ changes: [String: String?]) throws {
        for (name, value) in changes {
            try run("DELETE FROM ambit_settings WHERE name = ?", .text(name))
            if let value { try run("INSERT INTO ambit_settings VALUES (?, ?)", .text(name), .text(value)) }
        }
    }
}

/// Something that is saved among the settings for one layer, and goes when the layer is dropped.
package enum LayerSetting {
    case style
    case domain(field: String)

    package func key(inLayer number: Int) -> String {
        switch self {
        case .style: "layer \(number) style"
        case .domain(let field): "layer \(number) domain of \(field)"
        }
    }
}

/// One of the values that a source allows in a field, as in an ArcGIS domain.
package struct CodedValue: Hashable, Sendable, Codable {
    package let code: String
    /// What the field holds in its place.
    package let label: String

    package init(code: String, label: String) { (self.code, self.label) = (code, label) }
}
