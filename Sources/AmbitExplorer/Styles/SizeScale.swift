import AmbitStore

/// Sizes a layer's dots by a number, so that their areas follow it.
struct SizeScale {
    /// Sizes are steps from 1 to this. A dot that is not sized by a number has 0.
    static let largest = 16

    let field: Layer.Field
    /// A few outliers would leave every other dot tiny, so the greatest values share the largest size.
    let range: ClosedRange<Double>

    init?(of layer: Layer, in resolved: ResolvedState) throws {
        guard let field = layer.field(resolved.style(of: layer).sizeBy),
            case let ends = try resolved.quantiles([0, 0.999], of: field, in: layer), ends.count == 2, ends[0] < ends[1]
        else { return nil }
        (self.field, range) = (field, ends[0]...ends[1])
    }

    func size(of value: FieldValue?) -> Int {
        let share = ((value?.double ?? -.infinity) - range.lowerBound) / (range.upperBound - range.lowerBound)
        return 1 + (share > 0 ? Int((min(1, share).squareRoot() * Double(Self.largest - 1)).rounded()) : 0)
    }
}
