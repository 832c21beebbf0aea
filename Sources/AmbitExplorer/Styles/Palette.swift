import AmbitStore
import Foundation

/// How one layer's records get their colours. It goes by the whole layer, so a pan or a filter never changes one.
struct Classification: Sendable {
    enum Rule: Sendable {
        case single(colour: Int)
        /// The values that have a colour, commonest first.
        case values([(value: FieldValue, colour: Int)])
        /// The ascending values at which one class ends and the next starts.
        case breaks([Double])
    }

    let field: Layer.Field?
    let rule: Rule

    /// The colour of each class. Records in none have `Colour.other`.
    var colours: [Int] {
        switch rule {
        case .single(let colour): [colour]
        case .values(let values): values.map(\.colour)
        case .breaks(let breaks):
            (0...breaks.count).map { Colour.onRamp(at: Double($0) / Double(max(1, breaks.count))) }
        }
    }

    /// The filter of each class. There are none for a single colour.
    var filters: [Filter<Record>] {
        guard let field else { return [] }
        return switch rule {
        case .single: []
        case .values(let values): values.map { .facet(field, in: [$0.value]) }
        case .breaks(let breaks): zip([nil] + breaks, breaks + [nil]).map { .facet(field, from: $0, below: $1) }
        }
    }

    func colour(of value: FieldValue?) -> Int {
        switch rule {
        case .single(let colour): colour
        case .values(let values): values.first { $0.value == value }?.colour ?? Colour.other
        case .breaks(let breaks):
            (value?.double ?? value?.date?.timeIntervalSince1970).map { number in
                Colour.onRamp(at: Double(breaks.count { $0 <= number }) / Double(breaks.count))
            } ?? Colour.other
        }
    }
}

/// The classification of each visible layer.
struct Palette: Sendable {
    private let layers: [Int: Classification]

    init(of resolved: ResolvedState) throws {
        layers = try Dictionary(
            uniqueKeysWithValues: resolved.visibleLayers.map { ($0.number, try resolved.classification(of: $0)) })
    }

    subscript(layer: Int?) -> Classification {
        layer.flatMap { layers[$0] } ?? Classification(field: nil, rule: .single(colour: Colour.plain))
    }

    func colour(of record: Record) -> Int {
        let classes = self[record.id.layer]
        return classes.colour(of: classes.field.map(record.value(of:)))
    }
}

extension ResolvedState {
    func classification(of layer: Layer) throws -> Classification {
        let (style, isPins) = (style(of: layer), layer.name == pinLayer?.name)
        let usual = isPins ? Colour.pin : layer.kind == .shapes ? Colour.shape : Colour.plain
        let single = Classification(field: nil, rule: .single(colour: style.colour ?? usual))
        // Two layers in their categories' colours could not be told apart, so only the active one has them unasked.
        let isByCategory = style.colour == nil && !isPins && layer.name == state.activeLayerName && !showsDays
        guard let field = layer.field(style.colourBy) ?? (isByCategory ? layer.field(playing: .category) : nil) else {
            return single
        }
        if field.hasBins, style.colourBy != nil {
            let breaks = try breaks(of: field, in: layer)
            return breaks.isEmpty ? single : Classification(field: field, rule: .breaks(breaks))
        }
        let all = try values(of: field, in: layer).map(\.value).filter { !$0.asText.isEmpty }
        let chosen = style.valueColours.filter { colour, text in
            (0..<Colour.categoryCount).contains(colour) && all.contains { $0.asText == text }
        }
        var free = (0..<Colour.categoryCount).filter { chosen[$0] == nil }[...]
        let coloured = all.compactMap { value in
            (chosen.first { $1 == value.asText }?.key ?? free.popFirst()).map { (value, $0) }
        }
        return coloured.isEmpty ? single : Classification(field: field, rule: .values(coloured))
    }

    /// A field's values at these shares of the whole layer. There are none if it has no values.
    func quantiles(_ shares: [Double], of field: Layer.Field, in layer: Layer) throws -> [Double] {
        try cache.value(for: ["quantiles", layer.name, field.name] + shares.map(\.asText), in: snapshot) {
            var query = Query(layers: [layer.name])
            (query.measure, query.quantiles) = (FieldName(field.name), shares)
            let found = try Plan(in: snapshot).measure(query)?.get().summary.quantiles
            return shares.compactMap { found?[$0] }
        }
    }

    /// Round values that cut a field into classes of about as many records each, so that a skewed one shows too.
    private func breaks(of field: Layer.Field, in layer: Layer) throws -> [Double] {
        let shares = (0...Colour.categoryCount).map { Double($0) / Double(Colour.categoryCount) }
        let values = try Set(quantiles(shares, of: field, in: layer)).sorted()
        guard values.count > 2 else { return Array(values.dropFirst()) }
        var calendar = Calendar(identifier: .gregorian)
        if field.type == .time { calendar.timeZone = try zone(of: field, in: layer) }
        let rounded = values.indices.dropFirst().dropLast().map { index -> Double in
            let (value, gap) = (
                values[index], min(values[index] - values[index - 1], values[index + 1] - values[index])
            )
            guard field.type == .time else {
                let power = log10(gap).rounded(.down)
                return power < 0
                    ? (value * pow(10, -power)).rounded() / pow(10, -power)
                    : (value / pow(10, power)).rounded() * pow(10, power)
            }
            let unit: Calendar.Component =
                gap > 366 * 86_400 ? .year : gap > 31 * 86_400 ? .month : gap > 86_400 ? .day : .minute
            return calendar.dateInterval(of: unit, for: Date(timeIntervalSince1970: value))?.start.timeIntervalSince1970
                ?? value
        }
        return Set(rounded.filter { $0.isFinite && $0 > values[0] }).sorted()
    }
}
