import AmbitIndex
import Foundation

/// A field of anything but text, in one of a query's layers.
struct NumericField {
    let layer: Plan.SelectedLayer
    let type: FieldType
    let reader: FieldReader

    /// Finds a field in each layer where it holds one of the `types`.
    static func all(_ name: FieldName<some Any>, in layers: [Plan.SelectedLayer], ofTypes types: FieldType...) throws
        -> [NumericField]
    {
        try layers.compactMap { layer in
            guard let field = layer.schema.field(name), types.contains(field.type) else { return nil }
            return try NumericField(layer: layer, type: field.type, reader: FieldReader(field.key, of: layer.index))
        }
    }
}

extension [NumericField] {
    /// Sums up the whole layers, whatever the view and the filter.
    var wholeSummary: FieldSummary {
        reduce(into: FieldSummary()) { $0.add($1.reader.summaries.first ?? FieldSummary()) }
    }

    /// The calendar in which to bin them. Dates without a time of day are stored as midnights of UTC, which a zone to
    /// the west would move to the day before.
    func calendar(of query: Query<some Any>) -> Calendar {
        var calendar = query.calendar ?? .current
        if wholeSummary.isWholeDays { calendar.timeZone = .gmt }
        return calendar
    }

    /// The range of the whole layers' values without their outliers. Nil if they have none.
    func typicalRange() throws -> TypicalRange? {
        try compactMap { try $0.layer.index.typicalRange(of: $0.reader.key) }.reduce(nil) { $0?.union($1) ?? $1 }
    }
}
