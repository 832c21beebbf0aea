import AmbitStore
import AmbitSupport

extension Store {
    /// Makes a field that some odd values turned to text a field of numbers. Later imports of its sources keep it so.
    ///
    /// Values that are no numbers stay as they are written, and count as no value.
    ///
    /// - Returns: How many such values there are.
    /// - Throws: ``AmbitError`` for an unknown layer or field, or a field that cannot hold numbers.
    @discardableResult
    public func convertToNumbers(field: String, in layer: String) async throws -> Int {
        try await cancellably(as: "Ambit.retype") { _ in try self.convertToNumbersNow(field: field, in: layer) }
    }

    package func convertToNumbersNow(field: String, in layer: String) throws -> Int {
        try retypeAsNumbers(field: field, in: layer) { texts in
            var (survey, record) = (FieldSurvey(name: "", hint: .init()), SourceRecord())
            for text in texts {
                record.bytes = Array(text.utf8)
                survey.add(.init(field: 0, kind: .untyped, range: record.bytes.indices), of: record)
            }
            let reading = survey.numberReading(spelling: .decimalPoint)
            return { reading.value(Array($0.utf8)[...]) }
        } options: { json, names in
            SavedOptions(json: json).adding(numberFields: names).json
        }
    }
}
