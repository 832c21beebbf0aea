import AmbitIndex
import Foundation

/// A comparison of a key path's property with values, which gives the same result as it would in Swift.
struct PropertyTest: Hashable, Sendable {
    let property: StoredProperty
    /// Either equality with any of the operands, or an order with the only one.
    let relation: Relation
    private(set) var operands: [StoredValue] = []
    /// Whether the stored values ("cells") compare as the Swift values do. If not, they are decoded, and the type's own
    /// operators decide.
    private(set) var comparesCells: Bool
    /// Why an operand cannot be used. Operators cannot throw, so the query does.
    private(set) var encodingError: AmbitError?

    init(_ property: StoredProperty, _ relation: Relation, _ values: some Sequence) {
        (self.property, self.relation) = (property, relation)
        comparesCells = StoredProperty.isPlain(property.type) || relation == .equal && property.type == UUID.self
        do { operands = try values.map { try StoredValue(describing: $0) } } catch {
            encodingError = property.refusal("cannot be compared with a value that cannot be stored: \(error)")
        }
    }

    /// Whether a value passes, by its type's own `==` and `<`.
    fileprivate func swiftTest() throws -> (StoredValue) -> Bool {
        let values = try operands.filter { $0 != .null }.map { operand in
            guard let value = property.value(of: operand) as? any Equatable else {
                throw property.refusal("cannot be compared with \(operand.cell.asText.quoted), which does not decode")
            }
            return value
        }
        if relation == .equal, let members = values as? [any Hashable] {
            let set = Set(members.map { AnyHashable($0) })
            return { (property.value(of: $0) as? any Hashable).map { set.contains(AnyHashable($0)) } ?? false }
        }
        return { stored in
            guard let value = property.value(of: stored) else { return false }
            guard relation != .equal else { return values.contains { $0.isEqual(toAny: value) } }
            guard let value = value as? any Comparable, let bound = values.first as? any Comparable else {
                return false
            }
            // The standard library defines all four operators by `<` alone.
            let order: Relation =
                value.isLess(thanAny: bound) ? .less : bound.isLess(thanAny: value) ? .greater : .equal
            return relation.contains(order)
        }
    }
}

extension FilterCompiler {
    /// Nil equals nil and fails any other test, so it passes that test's negation.
    func condition(for test: PropertyTest, negated: Bool) throws -> Condition {
        if let encodingError = test.encodingError { throw encodingError }
        let (property, takesNil) = (test.property, test.operands.contains(.null))
        let field = schema.field(storing: property)
        let isPosition = property.type == Coordinate.self && holdsPosition(property, hasColumn: field != nil)
        let isNil = isPosition ? .hasPosition(false) : field.map { Condition.isMissing($0.key) } ?? .always
        let hasValue = isPosition ? .hasPosition(true) : field.map { Condition.isPresent($0.key) } ?? .never
        let values = test.operands.filter { $0 != .null }
        guard !values.isEmpty else { return takesNil ? negated ? hasValue : isNil : negated ? .always : .never }
        let passes =
            try isPosition
            ? condition(at: values.compactMap { property.value(of: $0) as? Coordinate }, negated: negated)
            : condition(for: test, among: values, negated: negated)
        return property.isOptional && takesNil != negated ? .any([passes, isNil]) : passes
    }

    /// Whether a `Coordinate` property is the layer's position. If the layer does not record which property that is, it
    /// is the one without a column of its own.
    private func holdsPosition(_ property: StoredProperty, hasColumn: Bool) -> Bool {
        guard let recorded = schema.positionPath else { return !hasColumn }
        return property.position(heldAs: recorded) == PositionPath(coordinate: property.name)
            || !hasColumn && recorded.isConventional && PositionPath(coordinate: property.name).isConventional
    }

    private func condition(at places: [Coordinate], negated: Bool) throws -> Condition {
        let options = places.map { place in
            FilterExpression.and(
                [("latitude", place.latitude), ("longitude", place.longitude)].map {
                    .comparison(field: $0, .equal, .number($1))
                })
        }
        return try condition(for: .or(options), negated: negated)
    }

    /// Holds only for records that have a value.
    private func condition(for test: PropertyTest, among values: [StoredValue], negated: Bool) throws -> Condition {
        let property = test.property
        guard let field = schema.field(storing: property) else { return .never }
        guard property.type != Data.self else {
            throw property.refusal("holds Data, which can be compared only with nil")
        }
        guard schema.positionPath?.passes(through: property.name) != true || field.type == .number else {
            throw property.refusal("has the position in it, so it can be compared only with nil")
        }
        if property.type == Decimal.self, let exact = field.exactKey {
            let relation = negated ? test.relation.negated : test.relation
            let parts = try values.map { try condition(field, withDigitsIn: exact, relation, $0) }
            return negated ? .all(parts) : .any(parts)
        }
        if property.type == Float.self {
            let relation = negated ? test.relation.negated : test.relation
            let parts = try values.map { try condition(field, relation, float: $0.decoded(as: Float.self)) }
            return negated ? .all(parts) : .any(parts)
        }
        if property.type == UUID.self, test.comparesCells {
            // Other programs write them in lower case.
            let lowered = values.map { StoredValue(cell: .text($0.cell.asText.lowercased())) }
            return try condition(field, .equal, values + lowered, negated: negated)
        }
        if test.comparesCells { return try condition(field, test.relation, values, negated: negated) }
        let passes = try test.swiftTest()
        guard field.type != .text else {
            return .text(field.key, TextTest { passes(StoredValue(cell: .text($0))) != negated })
        }
        let reader = try FieldReader(field.key, of: index)
        var distinct = Set<IndexValue>()
        for position in index.blocks.indices {
            try index.setup.cancellation?.check()
            let values = try reader.values(ofBlock: position)
            for row in 0..<index.blocks[position].count { distinct.insert(values[row]) }
        }
        let passing = try distinct.filter {
            try index.setup.cancellation?.check()
            return $0 != .missing && passes(StoredValue(indexed: $0, as: field.type))
        }
        return NumberFilter(field).condition(
            among: passing.compactMap(\.exactNumber).map { .number($0) }, negated: negated)
    }

    /// Compares as `Float`s. The column holds doubles, of which many round to the same `Float`, so the bounds lie
    /// halfway to its neighbours.
    private func condition(_ field: IndexedField, _ relation: Relation, float: Float) throws -> Condition {
        func bound(_ relation: Relation, toward neighbour: Float) throws -> Condition {
            let middle = neighbour.isFinite ? (Double(float) + Double(neighbour)) / 2 : Double(float)
            return try condition(field, relation, [StoredValue(cell: .number(middle))], negated: false)
        }
        if relation == [.less, .greater] {
            return try .any([bound(.less, toward: float.nextDown), bound(.greater, toward: float.nextUp)])
        }
        guard relation.contains(.equal) else {
            return try bound(relation, toward: relation == .less ? float.nextDown : float.nextUp)
        }
        return try .joining(
            (relation.contains(.less) ? [] : [bound([.greater, .equal], toward: float.nextDown)])
                + (relation.contains(.greater) ? [] : [bound([.less, .equal], toward: float.nextUp)]))
    }

    /// A `Decimal` has more digits than a number and its remainder, so its text decides where those are equal.
    private func condition(
        _ field: IndexedField, withDigitsIn exact: ColumnKey, _ relation: Relation, _ value: StoredValue
    ) throws -> Condition {
        let bound = try value.decoded(as: Decimal.self)
        func passes(_ digits: String?) -> Bool {
            (try? StoredValue(cell: value.cell, exact: digits).decoded(as: Decimal.self)).map {
                relation.holds($0, bound)
            } ?? false
        }
        let byDigits = Condition.any([.text(exact, TextTest(passes)), passes(nil) ? .isMissing(exact) : .never])
        return try .any([
            condition(field, relation.subtracting(.equal), [value], negated: false),
            .all([condition(field, .equal, [value], negated: false), byDigits]),
        ])
    }

    private func condition(_ field: IndexedField, _ relation: Relation, _ values: [StoredValue], negated: Bool)
        throws -> Condition
    {
        if field.type == .text {
            guard values.count == 1 else { return try membership(field, in: values.map(\.cell), negated: negated) }
            return try compare(field, negated ? relation.negated : relation, values[0].cell)
        }
        let operands = try values.map { value -> NumberFilter.Operand in
            let operand = try operand(value.cell, for: field)
            guard case .number(let number) = operand, value.exact != nil else { return operand }
            return .number(ExactNumber(rounded: number.rounded, remainder: value.remainder))
        }
        let filter = NumberFilter(field)
        guard operands.count == 1 else { return filter.condition(among: operands, negated: negated) }
        return filter.condition(negated ? relation.negated : relation, operands[0])
    }
}
