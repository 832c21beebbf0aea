// Filters that the compiler checks, as in `\.price >= 20 && \.kind == .tree`.

extension Filter {
    /// Holds where both filters do.
    public static func && (one: Filter, other: Filter) -> Filter { Filter(.and([one.expression, other.expression])) }

    /// Holds where either filter does.
    public static func || (one: Filter, other: Filter) -> Filter { Filter(.or([one.expression, other.expression])) }

    /// Holds where the filter is false.
    public static prefix func ! (filter: Filter) -> Filter { Filter(.not(filter.expression)) }
}

extension Filter where Row: Codable {
    /// Holds where a property is one of `values`.
    public init<Value: Codable & Equatable>(_ property: KeyPath<Row, Value>, in values: some Sequence<Value>) {
        self.init(.property(PropertyTest(StoredProperty(property), .equal, values)))
    }

    fileprivate init(_ property: KeyPath<Row, some Codable>, _ relation: Relation, _ value: some Encodable) {
        self.init(.property(PropertyTest(StoredProperty(property), relation, [value])))
    }
}

/// Holds where a property equals `value`, which may be nil.
public func == <Row: Codable, Value: Codable & Equatable>(property: KeyPath<Row, Value>, value: Value) -> Filter<Row> {
    Filter(property, .equal, value)
}

/// Holds where a property differs from `value`, which may be nil.
public func != <Row: Codable, Value: Codable & Equatable>(property: KeyPath<Row, Value>, value: Value) -> Filter<Row> {
    !Filter(property, .equal, value)
}

/// Holds where a property is less than `value`.
public func < <Row: Codable, Value: Codable & Comparable>(property: KeyPath<Row, Value>, value: Value) -> Filter<Row> {
    Filter(property, .less, value)
}

/// Holds where an optional property has a value that is less than `value`.
public func < <Row: Codable, Value: Codable & Comparable>(property: KeyPath<Row, Value?>, value: Value) -> Filter<Row> {
    Filter(property, .less, value)
}

/// Holds where a property is at most `value`.
public func <= <Row: Codable, Value: Codable & Comparable>(property: KeyPath<Row, Value>, value: Value) -> Filter<Row> {
    Filter(property, [.less, .equal], value)
}

/// Holds where an optional property has a value that is at most `value`.
public func <= <Row: Codable, Value: Codable & Comparable>(property: KeyPath<Row, Value?>, value: Value) -> Filter<Row>
{
    Filter(property, [.less, .equal], value)
}

/// Holds where a property is greater than `value`.
public func > <Row: Codable, Value: Codable & Comparable>(property: KeyPath<Row, Value>, value: Value) -> Filter<Row> {
    Filter(property, .greater, value)
}

/// Holds where an optional property has a value that is greater than `value`.
public func > <Row: Codable, Value: Codable & Comparable>(property: KeyPath<Row, Value?>, value: Value) -> Filter<Row> {
    Filter(property, .greater, value)
}

/// Holds where a property is at least `value`.
public func >= <Row: Codable, Value: Codable & Comparable>(property: KeyPath<Row, Value>, value: Value) -> Filter<Row> {
    Filter(property, [.greater, .equal], value)
}

/// Holds where an optional property has a value that is at least `value`.
public func >= <Row: Codable, Value: Codable & Comparable>(property: KeyPath<Row, Value?>, value: Value) -> Filter<Row>
{
    Filter(property, [.greater, .equal], value)
}
