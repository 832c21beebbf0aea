import AmbitCSQLite
import Foundation

struct Failure: Error {
    let message: String
}

/// A plain SQLite connection, as a witness that knows nothing of Ambit.
final class Database {
    private var handle: OpaquePointer?

    init(_ url: URL) throws {
        guard sqlite3_open(url.path, &handle) == SQLITE_OK else { throw Failure(message: "Cannot open \(url.path).") }
        sqlite3_busy_timeout(handle, 60_000)
    }

    deinit { sqlite3_close(handle) }

    @discardableResult
    func rows(_ sql: String) throws -> [[String]] {
        var (statement, rows): (OpaquePointer?, [[String]]) = (nil, [])
        let code = sqlite3_prepare_v2(handle, sql, -1, &statement, nil)
        while code == SQLITE_OK, sqlite3_step(statement) == SQLITE_ROW {
            rows.append(
                (0..<sqlite3_column_count(statement)).map {
                    sqlite3_column_text(statement, $0).map(String.init(cString:)) ?? ""
                })
        }
        guard code == SQLITE_OK, sqlite3_finalize(statement) == SQLITE_OK else {
            throw Failure(message: String(cString: sqlite3_errmsg(handle)))
        }
        return rows
    }

    func number(_ sql: String) throws -> Double { try rows(sql).first.flatMap { Double($0[0]) } ?? .nan }
}
