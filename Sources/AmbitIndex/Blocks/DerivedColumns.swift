import AmbitSupport

/// The columns that are worked out from the text of another, such as one member of a JSON object.
package final class DerivedColumns: Sendable {
    package struct Definition: Sendable {
        let source: ColumnKey
        /// Gets the column's key, or that of its remainders or UTC offsets.
        let make: @Sendable (ColumnKey, TextColumn) -> Column

        package init(source: ColumnKey, make: @escaping @Sendable (ColumnKey, TextColumn) -> Column) {
            (self.source, self.make) = (source, make)
        }
    }

    private let all = Locked<[(name: String, definition: Definition)]>([])

    /// The same name always gives the same key, and keeps its first definition.
    package func key(named name: String, _ definition: Definition) -> ColumnKey {
        all.withLock { all in
            if let known = all.firstIndex(where: { $0.name == name }) { return .derivedField(known) }
            all.append((name, definition))
            return .derivedField(all.count - 1)
        }
    }

    subscript(key: ColumnKey) -> Definition? {
        key.derivedFieldNumber.map { number in all.withLock { $0[number].definition } }
    }
}
