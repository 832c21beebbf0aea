/// A developer's own type that a store can hold.
///
/// Its layer is named after the type, unless a call names another. A store also takes any other type that is `Codable`,
/// `Identifiable` and `Sendable`. But naming this protocol in a type's declaration keeps the type off the main actor
/// where that is the default isolation, as it is in a new Xcode project. A store needs that, since it reads and writes
/// on threads of its own.
public protocol Storable: Codable, Identifiable, Sendable {
    /// The type's position, time and renamed properties. By default Ambit works the first two out.
    static var recordLayout: RecordLayout<Self> { get }
}

extension Storable {
    /// A layout that states nothing.
    public static var recordLayout: RecordLayout<Self> { RecordLayout() }

    fileprivate static var statedLayout: StatedLayout { recordLayout.stated }
}

/// A type that says what its properties are in records that lack them, such as those saved before they existed.
///
/// Swift does not let a decoder see a property's declared default. Without this protocol, a record that lacks a
/// property which is not optional cannot be read. The types of nested values can conform too.
public protocol DefaultsProviding: Codable, Sendable {
    /// A value whose properties fill in for the ones that a record lacks. Its id and its position never do.
    static var defaults: Self { get }
}

/// Says which properties of a type are its position or shape and its time, and what renamed ones used to be called.
///
/// ```swift
/// static let recordLayout = RecordLayout<Flight>(position: \.departure, renamed: ["fare": \.price])
/// ```
public struct RecordLayout<Row: Codable>: Sendable {
    fileprivate var stated = StatedLayout()

    /// Creates a layout. What it leaves out is worked out from the type.
    ///
    /// - Parameters:
    ///   - position: A ``Coordinate``, or a value that has a latitude and a longitude. It may be optional or nested.
    ///   - time: The `Date` that a query's `from` and `to` test.
    ///   - renamed: The property that each earlier name now stands for.
    public init(
        position: PartialKeyPath<Row>? = nil, time: PartialKeyPath<Row>? = nil,
        renamed: [String: PartialKeyPath<Row>] = [:]
    ) {
        stated.positionOwner = position.map { CodingPaths.path(of: $0) }
        stated.time = time.map { CodingPaths.path(of: $0) }
        stated.newNames = renamed.mapValues { CodingPaths.path(of: $0) }
    }

    /// Creates the layout of a type whose position is two numbers.
    ///
    /// - Parameters:
    ///   - latitude: The degrees north of the equator.
    ///   - longitude: The degrees east of Greenwich.
    ///   - time: The `Date` that a query's `from` and `to` test.
    ///   - renamed: The property that each earlier name now stands for.
    public init(
        latitude: PartialKeyPath<Row>, longitude: PartialKeyPath<Row>, time: PartialKeyPath<Row>? = nil,
        renamed: [String: PartialKeyPath<Row>] = [:]
    ) {
        self.init(time: time, renamed: renamed)
        stated.position = PositionPath(
            latitude: CodingPaths.path(of: latitude), longitude: CodingPaths.path(of: longitude))
    }

    /// Creates the layout of a type that is drawn as a line or a polygon.
    ///
    /// - Parameters:
    ///   - shape: One of the type's own properties, which is a ``Geometry``.
    ///   - time: The `Date` that a query's `from` and `to` test.
    ///   - renamed: The property that each earlier name now stands for.
    public init(
        shape: PartialKeyPath<Row>, time: PartialKeyPath<Row>? = nil, renamed: [String: PartialKeyPath<Row>] = [:]
    ) {
        self.init(time: time, renamed: renamed)
        stated.shape = CodingPaths.path(of: shape)
    }
}

/// A ``RecordLayout`` with coding keys in place of key paths. The keys of a nested property are joined by dots.
package struct StatedLayout: Sendable {
    package var position: PositionPath?
    /// The property that has the latitude and the longitude in it.
    package var positionOwner: String?
    package var shape: String?
    package var time: String?
    /// By the earlier name.
    package var newNames: [String: String] = [:]

    package func earlierNames(of name: String) -> [String] { newNames.filter { $1 == name }.keys.sorted() }
}

extension StatedLayout {
    package init(of type: Any.Type) { self = (type as? any Storable.Type)?.statedLayout ?? StatedLayout() }
}

extension PositionPath {
    /// The path under the names that a type has now.
    package func renamed(by layout: StatedLayout) -> PositionPath {
        func renamed(_ path: String) -> String {
            let first = path.prefix { $0 != "." }
            return layout.newNames[String(first)].map { $0 + path.dropFirst(first.count) } ?? path
        }
        return PositionPath(latitude: renamed(latitude), longitude: renamed(longitude))
    }
}
