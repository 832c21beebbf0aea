/// The names of an app's migrations in order, and how they compare with those that `ambit_migrations` says have run.
struct MigrationList: Sendable {
    private let names: [String]
    private let allowsUnknown: Bool

    init(_ names: [String], allowsUnknown: Bool) throws {
        (self.names, self.allowsUnknown) = (names, allowsUnknown)
        var seen = Set<String>()
        if let repeated = names.first(where: { !seen.insert($0).inserted }) {
            throw AmbitError(
                .invalidRequest, about: repeated,
                "Two migrations are named \(repeated.quoted); expected each name once.")
        }
    }

    /// How many have run. It throws if the store has had others, or had these in another order.
    @discardableResult
    func appliedCount(_ connection: Connection) throws -> Int {
        let read = { try connection.texts("SELECT name FROM ambit_migrations ORDER BY id") }
        // A store that has lost the table must still open without migrations, or it could not be repaired.
        let applied = try names.isEmpty ? (try? read()) ?? [] : read()
        if !allowsUnknown, let unknown = applied.first(where: { !names.contains($0) }) {
            throw AmbitError(
                .newerFormat, about: unknown,
                "\(connection.path) has had the migration \(unknown.quoted), which this version of the app does not "
                    + "list. Update the app to use it.")
        }
        let known = applied.filter(names.contains)
        if let (expected, found) = zip(names, known).first(where: { $0 != $1 }) {
            throw AmbitError(
                .invalidRequest, about: expected,
                "The migration \(expected.quoted) is listed before \(found.quoted), which has run without it; expected "
                    + "new migrations at the end of the list.")
        }
        return known.count
    }

    func markApplied(_ name: String, _ connection: Connection) throws {
        try connection.run("INSERT INTO ambit_migrations VALUES (NULL, ?, unixepoch())", .text(name))
    }
}
