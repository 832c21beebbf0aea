import AmbitSupport
import Foundation

/// A server for which an import was given a token or a password.
package struct TokenHost: Sendable {
    /// Its scheme, host and port.
    package let name: String
    /// Sixteen bits that tell the same token again from another, and are too few to give it away.
    private let checksum: Int64?

    /// Leave out a password, since people choose those that even a few bits help to guess.
    package init(_ name: String, token: String?) {
        (self.name, checksum) = (name, token.map { Self.checksum(of: $0, for: name) })
    }

    fileprivate init(_ row: Statement) { (name, checksum) = (row.text(0) ?? "", row.isNull(1) ? nil : row.integer(1)) }

    package static func name(of address: URLComponents) -> String {
        "\(address.scheme ?? "")://\(address.host ?? "")\(address.port.map { ":\($0)" } ?? "")".lowercased()
    }

    /// Whether this is the token that it was last given.
    package func knows(_ token: String) -> Bool { checksum == Self.checksum(of: token, for: name) }

    private static func checksum(of token: String, for name: String) -> Int64 {
        Int64(StableHash("\(token) \(name)").value >> 48)
    }

    func save(_ connection: Connection) throws {
        try connection.run(
            "REPLACE INTO ambit_token_hosts VALUES (?, ?)", .text(name), checksum.map(FieldValue.integer) ?? .null)
    }
}

extension StoreSnapshot {
    package func tokenHosts() throws -> [TokenHost] {
        try connection.all("SELECT host, checksum FROM ambit_token_hosts", read: TokenHost.init)
    }
}
