import Foundation

// The filters that keep private zones out of an export.
extension Filter {
    /// Holds for the records that touch none of the regions, those without a position included.
    package static func outside(_ regions: [Region]) -> Filter {
        Filter(.or([.isUnplaced, .and(regions.map { .not(.inRegion($0)) })]))
    }

    /// Fails the records with one of these times, but only in the layers that have a numeric field called `marker`.
    package static func excluding(_ times: [Date], inLayersWith marker: String) -> Filter {
        // A test that nothing passes, which is there to name the field.
        let never = FilterExpression.and([.isNull(field: marker), .not(.isNull(field: marker))])
        let other = FilterExpression.whereApplicable(.not(.oneOf(field: "time", times.map(FieldValue.time))), .time)
        return Filter(.whereApplicable(.or([never, other]), .number))
    }
}
