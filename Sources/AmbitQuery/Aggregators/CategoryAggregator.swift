import AmbitIndex
import AmbitSupport

/// Counts the selected records for each value of a field or, with `byMembers`, for each member of its arrays.
struct CategoryAggregator: Aggregator {
    private var texts = TextCounts()
    private var members = TextCounts()
    private var others: [IndexValue: Int] = [:]
    private var missing = 0
    /// Room for one block's count of each code.
    private var codeCounts: [Int] = []
    private let field: FieldReader
    private let byMembers: Bool

    init(of field: FieldReader, byMembers: Bool = false) { (self.field, self.byMembers) = (field, byMembers) }

    mutating func add(_ block: SelectedBlock) throws {
        guard case let total = try block.count(), total > 0 else { return }
        let (rows, distinct) = (try block.rows(), Int(field.summaries[block.node].mostDistinctTexts))
        guard field.summaries[block.node].numbers.count > 0 else {
            missing += total
            return
        }
        guard distinct > 0 else { return try add(numbersIn: rows, total: total, of: block) }
        guard !byMembers || !field.summaries[block.node].hasArrays else { return try add(membersIn: rows, of: block) }
        codeCounts.removeAll(keepingCapacity: true)
        let strings: StringBuffer
        if distinct <= CategoryPlanes.limit {
            let planes = try block.index.categoryPlanes(field.key, of: block.index.blocks[block.position])
            strings = planes.strings
            codeCounts += repeatElement(0, count: strings.count + 1)
            try planes.codes.count(rows, total: total, into: &codeCounts)
        } else {
            try block.index.setup.cancellation?.check()
            let text = try block.column(field.key).text
            strings = text.strings
            codeCounts += repeatElement(0, count: strings.count + 1)
            rows.forEachRow { codeCounts[Int(text.codes[$0])] += 1 }
        }
        missing += codeCounts[0]
        for string in strings.indices where codeCounts[string + 1] > 0 {
            strings.withBytes(of: string) { texts.add(codeCounts[string + 1], for: $0) }
        }
    }

    mutating func merge(_ other: CategoryAggregator) {
        texts.merge(other.texts)
        members.merge(other.members)
        others.merge(other.others, uniquingKeysWith: +)
        missing += other.missing
    }

    /// Adds its counts to `counts`, with the records that have no value under null.
    func add(to counts: inout [FieldValue: Int], as type: FieldType) {
        for (text, count) in texts.all { counts[FieldValue(.text(text), as: type), default: 0] += count }
        for (member, count) in members.all { counts[FieldValue(canonicalJSON: member), default: 0] += count }
        for (value, count) in others { counts[FieldValue(value, as: type), default: 0] += count }
        if missing > 0 { counts[.null, default: 0] += missing }
    }

    private mutating func add(numbersIn rows: RowMask, total: Int, of block: SelectedBlock) throws {
        let numbers = field.summaries[block.node].numbers
        if field.summaries[block.node].isWhole, numbers.maximum - numbers.minimum < 64, !field.hasRemainders,
            let counts = try block.index.numberPlanes(field.key, of: block.index.blocks[block.position]).counts(
                of: rows)
        {
            for (value, count) in counts { others[.number(value), default: 0] += count }
            missing += counts.reduce(total) { $0 - $1.count }
            return
        }
        try block.index.setup.cancellation?.check()
        let values = try field.values(ofBlock: block.position)
        // Within the block, rows are grouped by a number's bits, so only one `IndexValue` per group is hashed.
        var (groups, groupIndices) = ([(row: Int, count: Int)](), IntegerTable())
        let (column, isPlain) = (values.column.numbers, values.remainders.isEmpty)
        rows.forEachRow { row in
            let group = isPlain ? groupIndices.insert(groups.count, for: (column[row] + 0).bitPattern) : nil
            if let group { groups[group].count += 1 } else { groups.append((row, 1)) }
        }
        for (row, count) in groups { others[values[row], default: 0] += count }
    }

    private mutating func add(membersIn rows: RowMask, of block: SelectedBlock) throws {
        var withAny = RowMask(none: rows.rowCount)
        try block.index.members(field.key, of: block.index.blocks[block.position]).forEach(rowCount: rows.rowCount) {
            member, _, found in
            var having = RowMask(none: rows.rowCount)
            try found.insert(into: &having)
            having.formIntersection(rows)
            withAny.formUnion(having)
            if case let count = having.count, count > 0 { members.add(count, for: member) }
        }
        missing += rows.count - withAny.count
    }
}

/// Counts by text, without making a `String` for each block that has the text. It borrows the bytes only to copy them.
private struct TextCounts {
    private var strings = StringBuffer()
    private var known = IntegerTable()
    private var counts: [Int] = []

    mutating func add(_ count: Int, for text: UnsafeRawBufferPointer) {
        let index = strings.index(adding: text, known: &known)
        if index == counts.count { counts.append(count) } else { counts[index] += count }
    }

    mutating func merge(_ other: TextCounts) {
        for index in other.counts.indices { other.strings.withBytes(of: index) { add(other.counts[index], for: $0) } }
    }

    var all: some Sequence<(String, Int)> { zip(strings, counts) }
}

extension Plan {
    /// The counts of the query's category.
    package func categories(_ query: Query<some Any>, in selected: [SelectedLayer]? = nil) throws -> Planned<
        [CategoryCount]
    > {
        let counts = try counts(of: query.category, in: selected ?? select(query), byMembers: false)
        return answer { try counts.get().commonest(CategoryCount.limit) }
    }

    /// How many selected records have each value of a field, in the layers that have it.
    package func counts(of name: FieldName<some Any>?, in layers: [SelectedLayer], byMembers: Bool) throws -> Planned<
        [FieldValue: Int]
    > {
        let parts = try layers.compactMap { layer in
            try layer.schema.field(name).map { field in
                let aggregator = try CategoryAggregator(
                    of: FieldReader(field.key, of: layer.index), byMembers: byMembers)
                return (type: field.type, counted: add(aggregator, over: layer.selection))
            }
        }
        return answer { parts.reduce(into: [:]) { $1.counted.result.add(to: &$0, as: $1.type) } }
    }
}

extension [FieldValue: Int] {
    /// The commonest values first, with ties in sorted order.
    package func commonest(_ limit: Int) -> [CategoryCount] {
        least(limit) { $0.value != $1.value ? $0.value > $1.value : $0.key.isListed(before: $1.key) }
            .map { CategoryCount(value: $0.key, count: $0.value) }
    }
}

extension FieldValue {
    package func isListed(before other: FieldValue) -> Bool {
        if let one = string, let other = other.string { return TextOrder.precedes(one, other) }
        if let one = exactNumber, let other = other.exactNumber { return one < other }
        if let one = date, let other = other.date { return one < other }
        // Layers may give one field different types.
        return (type?.rawValue ?? "", asText) < (other.type?.rawValue ?? "", other.asText)
    }
}
