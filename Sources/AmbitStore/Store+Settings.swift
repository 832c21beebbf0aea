import Foundation

extension StoreSnapshot {
    /// What an app has noted in the store, by name.
    package func settings() throws -> [String: String] { try connection.settings() }
}

extension Store {
    /// Sets some settings and leaves the others. Nil takes one away. Unless it `waits`, a busy store throws at once.
    package func saveSettings(_ changes: [String: String?], waits: Bool = true) throws {
        try writer.write(since: waits ? Date() : .distantPast) { try $0.saveSettings(changes) }
    }
}

extension Connection {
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
