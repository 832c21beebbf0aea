/// A named change to an app's records that runs once, for what a changed type cannot express.
///
/// List them in ``Store/Options/migrations``. Once an app has shipped with one, never rename, reorder or remove it.
///
/// ```swift
/// Migration("Miles to metres") { migrator in
///     try migrator.convertField("distance", in: "Walk", to: .number) { .number(($0.double ?? 0) * 1609.344) }
/// }
/// ```
public struct Migration: Hashable, Sendable {
    /// The name by which a store knows that it has run.
    public let name: String
    let body: @Sendable (Migrator) throws -> Void

    /// Creates a migration.
    ///
    /// - Parameters:
    ///   - name: A name that no other migration in the list has.
    ///   - body: Makes the changes, in one transaction. It should spell out the names of layers and fields, and use
    ///     none of the app's types, which will change again.
    public init(_ name: String, _ body: @escaping @Sendable (Migrator) throws -> Void) {
        (self.name, self.body) = (name, body)
    }

    /// Migrations are the same if their names are.
    public static func == (one: Migration, other: Migration) -> Bool { one.name == other.name }

    /// Hashes the name.
    public func hash(into hasher: inout Hasher) { hasher.combine(name) }
}
