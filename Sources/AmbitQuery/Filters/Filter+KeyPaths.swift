import AmbitIndex

// Filters that the compiler checks, as in `\.price >= 20 && \.kind == .tree`.

extension Filter {
    /// Holds where both filters do.
    public static func && (one: Filter, other: Filter) -> Filter { Filter(.and([one.expression, other.expression])) }

    /// Holds where either filter does.
    public static func || (one: Filter, other: Filter) -> Filter { Filter(.or([one.expression, other.expression])) }

    /// Holds where the filter is false.
    public static prefix func ! (filter: Filter) -> Filter { Filter(.not(filter.expression)) }
}

extension Filter {
    /// Holds where a property is one of `values`.
    public init<Value: Equatable>(_ property: KeyPath<Row, Value>, in values: some Sequence<Value>) {
        self.init(.property(PropertyTest(StoredProperty(property), .equal, values)))
    }

    /// Holds where a number, or a date in seconds since 1970, is in `range`, as from a chart's brush. An end may be
    /// infinite.
    public init(_ property: KeyPath<Row, some Any>, within range: Range<Double>) {
        let ends: [(Relation, Double)] = [([.greater, .equal], range.lowerBound), (.less, range.upperBound)]
        self.init(allOf: ends.map { $1.isFinite ? Filter(property, $0, $1) : nil })
    }

    /// Holds where an array or a set has every one of `members`.
    public init<Members: Sequence>(
        _ property: KeyPath<Row, Members>, containsAllOf members: some Sequence<Members.Element>
    ) {
        self.init(StoredProperty(property), members, needsAll: true)
    }

    /// Holds where an optional array or set has every one of `members`.
    public init<Members: Sequence>(
        _ property: KeyPath<Row, Members?>, containsAllOf members: some Sequence<Members.Element>
    ) {
        self.init(StoredProperty(property), members, needsAll: true)
    }

    /// Holds where an array or a set has at least one of `members`.
    public init<Members: Sequence>(
        _ property: KeyPath<Row, Members>, containsAnyOf members: some Sequence<Members.Element>
    ) {
        self.init(StoredProperty(property), members, needsAll: false)
    }

    /// Holds where an optional array or set has at least one of `members`.
    public init<Members: Sequence>(
        _ property: KeyPath<Row, Members?>, containsAnyOf members: some Sequence<Members.Element>
    ) {
        self.init(StoredProperty(property), members, needsAll: false)
    }

    /// The members are sorted, so that equal sets make equal queries. One that cannot be encoded is in no array.
    private init(_ property: StoredProperty, _ members: some Sequence, needsAll: Bool) {
        let spelt = members.map { StoredValue.json(ofMember: $0)?.canonical ?? "" }.sorted()
        self.init(.members(field: property.name, property: property, spelt, needsAll: needsAll))
    }

    fileprivate init(_ property: KeyPath<Row, some Any>, _ relation: Relation, _ value: some Any) {
        self.init(.property(PropertyTest(StoredProperty(property), relation, [value])))
    }
}

/// Holds where a property equals `value`, which may be nil.
public func == <Row, Value: Equatable>(property: KeyPath<Row, Value>, value: Value) -> Filter<Row> {
    Filter(property, .equal, value)
}

/// Holds where a property differs from `value`, which may be nil.
public func != <Row, Value: Equatable>(property: KeyPath<Row, Value>, value: Value) -> Filter<Row> {
    !Filter(property, .equal, value)
}

/// Holds where a property is less than `value`.
public func < <Row, Value: Comparable>(property: KeyPath<Row, Value>, value: Value) -> Filter<Row> {
    Filter(property, .less, value)
}

/// Holds where an optional property has a value that is less than `value`.
public func < <Row, Value: Comparable>(property: KeyPath<Row, Value?>, value: Value) -> Filter<Row> {
    Filter(property, .less, value)
}

/// Holds where a property is at most `value`.
public func <= <Row, Value: Comparable>(property: KeyPath<Row, Value>, value: Value) -> Filter<Row> {
    Filter(property, [.less, .equal], value)
}

/// Holds where an optional property has a value that is at most `value`.
public func <= <Row, Value: Comparable>(property: KeyPath<Row, Value?>, value: Value) -> Filter<Row> {
    Filter(property, [.less, .equal], value)
}

/// Holds where a property is greater than `value`.
public func > <Row, Value: Comparable>(property: KeyPath<Row, Value>, value: Value) -> Filter<Row> {
    Filter(property, .greater, value)
}

/// Holds where an optional property has a value that is greater than `value`.
public func > <Row, Value: Comparable>(property: KeyPath<Row, Value?>, value: Value) -> Filter<Row> {
    Filter(property, .greater, value)
}

/// Holds where a property is at least `value`.
public func >= <Row, Value: Comparable>(property: KeyPath<Row, Value>, value: Value) -> Filter<Row> {
    Filter(property, [.greater, .equal], value)
}

/// Holds where an optional property has a value that is at least `value`.
public func >= <Row, Value: Comparable>(property: KeyPath<Row, Value?>, value: Value) -> Filter<Row> {
    Filter(property, [.greater, .equal], value)
}
