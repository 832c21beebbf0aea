import AmbitIndex

extension Plan.SelectedLayer {
    /// The greatest magnitude of a field's numbers in the whole layer, or nil unless it has some and all are whole.
    package func greatestWholeNumber(of field: String) throws -> Double? {
        guard let summary = try schema.field(named: field).map({ try index.summary(of: $0.key) }), summary.isWhole,
            summary.numbers.count > 0
        else { return nil }
        return max(-summary.numbers.minimum, summary.numbers.maximum)
    }
}
