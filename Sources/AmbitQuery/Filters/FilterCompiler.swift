import AmbitIndex
import Foundation

/// Turns a filter into a condition on one layer's index. A field that the layer lacks is missing in every record.
struct FilterCompiler {
    let schema: any SourceLayer
    let index: LayerIndex
    /// What the comparisons of text ignore.
    var folding: TextFolding = []

    /// Negation is pushed down to the comparisons, which keeps SQL's rule that a missing value passes neither way.
    func condition(for expression: FilterExpression, negated: Bool = false) throws -> Condition {
        switch expression {
        case .not(let part): return try condition(for: part, negated: !negated)
        case .and(let parts):
            return try (negated ? Condition.any : Condition.joining)(
                parts.map { try condition(for: $0, negated: negated) })
        case .or(let parts):
            return try (negated ? Condition.all : Condition.any)(parts.map { try condition(for: $0, negated: negated) })
        case .whereApplicable(let part, let type):
            let applies = part.fieldNames.allSatisfy { schema.field(named: $0)?.type == type }
            return applies ? try condition(for: part, negated: negated) : negated ? .never : .always
        case .property(let test): return try condition(for: test, negated: negated)
        case .isUnplaced: return schema.kind == .places ? .hasPosition(negated) : negated ? .always : .never
        case .untimedOrDuring(let range):
            let key = schema.timeField.key
            let outside = [(-Double.infinity)...range.lowerBound.nextDown, range.upperBound.nextUp...Double.infinity]
            return negated ? .number(key, in: outside) : .any([.isMissing(key), .number(key, in: [range])])
        case .inRegion(let region):
            try region.check()
            return .inRegion(RegionFilter(region, kind: index.setup.kind, negated: negated))
        case .folded(let part, let folding):
            for field in part.fieldNames.compactMap(schema.field(named:)) where field.type != .text {
                throw mismatch(field, "used with CASEI or ACCENTI")
            }
            return try FilterCompiler(schema: schema, index: index, folding: folding).condition(
                for: part, negated: negated)
        case .members(let name, let property, let members, let needsAll):
            // In Swift a nil array has no members, so it passes the negation.
            let takesMissing = negated && property != nil
            guard let field = property.map(schema.field(storing:)) ?? schema.field(named: name) else {
                return takesMissing ? .always : .never
            }
            guard field.type == .text else { throw mismatch(field, "tested for members") }
            let parts = (needsAll ? members.map { [$0] } : [Set(members)]).map {
                Condition.members(field.key, $0, negated: negated)
            }
            return negated
                ? .any(parts + (takesMissing ? [.isMissing(field.key)] : [])) : .all(parts + [.isPresent(field.key)])
        case .isNull(let name):
            guard let field = schema.field(named: name) else { return negated ? .never : .always }
            return negated ? .isPresent(field.key) : .isMissing(field.key)
        case .comparison(let name, let relation, let value):
            try checkMeaning(of: [value], for: name)
            return try schema.field(named: name).map { try compare($0, negated ? relation.negated : relation, value) }
                ?? .never
        case .oneOf(let name, let values):
            try checkMeaning(of: values, for: name)
            return try schema.field(named: name).map { try membership($0, in: values, negated: negated) } ?? .never
        case .like(let name, let text, let ignoresCase):
            guard let field = schema.field(named: name) else { return .never }
            guard field.type == .text else { throw mismatch(field, "matched with LIKE") }
            let pattern = LikePattern(folding.applied(to: text), ignoresCase: ignoresCase)
            return .text(field.key, TextTest { pattern.matches(folding.applied(to: $0)) != negated })
        case .fields(let oneName, let relation, let otherName):
            guard let one = schema.field(named: oneName), let other = schema.field(named: otherName) else {
                return .never
            }
            guard one.type == other.type else {
                throw mismatch(one, "compared with \(other.name.quoted), which holds \(other.type.noun)")
            }
            let relation = negated ? relation.negated : relation
            return .fields(
                one.key, other.key, less: relation.contains(.less), equal: relation.contains(.equal),
                greater: relation.contains(.greater))
        }
    }

    /// Holds from one time until just before another.
    func condition(from: Date?, to: Date?) -> Condition {
        let times = NumberFilter(schema.timeField)
        let ends: [(Relation, Date?)] = [([.greater, .equal], from), (.less, to)]
        return .joining(
            ends.compactMap { relation, date in
                guard let date else { return nil }
                // Times are rounded to the microsecond, except in a layer of a developer's type, which keeps the
                // remainder.
                let remainder = schema.timeField.storesRemainders ? (try? StoredValue(encoding: date))?.remainder : nil
                let seconds = ExactNumber(rounded: Timestamp(date).seconds, remainder: remainder ?? 0)
                return seconds.rounded.isNaN ? .never : times.condition(relation, .number(seconds))
            })
    }

    func compare(_ field: IndexedField, _ relation: Relation, _ value: FieldValue) throws -> Condition {
        if field.type == .text {
            // A number may be tested for equality with text, as in zip = 10001. It may not be ordered against it, since
            // text does not sort as numbers do.
            guard
                value.string != nil || value.type == .time
                    || value.double?.isNaN != true && (relation == .equal || relation == [.less, .greater])
            else {
                throw mismatch(field, value)
            }
            let text = folding.applied(to: value.asText)
            guard folding.isEmpty else {
                return .text(field.key, TextTest { relation.holds(folding.applied(to: $0), text) })
            }
            let test = TextTest {
                relation.holds($0, text)
            } mayPass: {
                relation.holds($0.lowerBound, text) || relation.holds($0.upperBound, text) || $0.contains(text)
            }
            return .text(field.key, test)
        }
        return try NumberFilter(field).condition(relation, operand(value, for: field))
    }

    func membership(_ field: IndexedField, in values: [FieldValue], negated: Bool) throws -> Condition {
        if field.type == .text {
            let strings = Set(values.map { folding.applied(to: $0.asText) })
            return .text(field.key, TextTest { strings.contains(folding.applied(to: $0)) != negated })
        }
        return try NumberFilter(field).condition(
            among: values.map { try operand($0, for: field) }, negated: negated)
    }

    func operand(_ value: FieldValue, for field: IndexedField) throws -> NumberFilter.Operand {
        guard let operand = NumberFilter.Operand(value, as: field.type) else { throw mismatch(field, value) }
        return operand
    }

    /// Refuses comparisons that are valid, but hardly ever what was meant.
    private func checkMeaning(of values: [FieldValue], for name: String) throws {
        guard let field = schema.field(named: name) else { return }
        // As seconds since 1970, a year such as 2023, or a day such as 20230309, is in that year.
        for case .integer(let number) in values where field.type == .time {
            if (1000...2999).contains(number) || (10_000_101...29_991_231).contains(number) {
                throw mismatch(field, .integer(number))
            }
        }
        if field.type == .text, let value = values.first(where: { $0.string?.isJSONContainer != true }),
            try index.summary(of: field.key).hasOnlyArrays
        {
            throw AmbitError(
                .wrongType, about: field.name,
                "The field \(field.name.quoted) of \(schema.name.quoted) holds arrays, so it cannot be compared with \(value.asText.quoted); expected A_OVERLAPS or A_CONTAINS, as in A_OVERLAPS(tags, ('a', 'b'))."
            )
        }
    }

    private func mismatch(_ field: IndexedField, _ value: FieldValue) -> AmbitError {
        let hint = field.type == .time ? "; expected ISO 8601, such as '2024-03-09'" : ""
        return mismatch(field, "compared with \(value.string?.quoted ?? value.asText)\(hint)")
    }

    private func mismatch(_ field: IndexedField, _ use: String) -> AmbitError {
        AmbitError(
            .wrongType, about: field.name,
            "The field \(field.name.quoted) of \(schema.name.quoted) holds \(field.type.noun), so it cannot be \(use).")
    }
}

extension Region {
    /// Throws for a corner, a centre or a radius that is impossible.
    package func check() throws {
        func check(_ position: Coordinate) throws { if position.wrapped == nil { try position.check(in: "a region") } }
        switch shape {
        case .polygons(let polygons): try polygons.joined().joined().forEach(check)
        case .circle(let center, let radius):
            try check(center)
            guard radius >= 0 else {
                throw AmbitError(.invalidRequest, "A circle's radius is \(radius.asText); expected metres, 0 or more.")
            }
        }
    }
}
