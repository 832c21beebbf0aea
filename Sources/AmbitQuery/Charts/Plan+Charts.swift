import AmbitIndex
import AmbitSupport

extension Plan {
    package typealias Measure = (summary: Summary, histogram: [HistogramBin])

    /// The summary and the histogram of the query's measure. Nil if it has none.
    package func measure(_ query: Query<some Any>, in selected: [SelectedLayer]? = nil) throws -> Planned<Measure>? {
        guard let name = query.measure else { return nil }
        let fields = try measuredFields(name, in: selected ?? select(query))
        let (parts, whole) = (
            fields.map { add(SummaryAggregator(of: $0.reader), over: $0.layer.selection) }, fields.wholeSummary
        )
        // The bins cover the whole layers, whatever the view and the filter, so that they hold still while those
        // change.
        let inLayerBins = try histogram(of: name.name, fields, binning: query.binning, for: query)
        return answer { [self] in
            let numbers = parts.reduce(into: NumberSummary()) { $0.add($1.result.summary) }
            var (summary, bins) = (Summary(numbers), try inLayerBins.get().bins)
            summary.quantiles = try quantiles(query.quantiles, of: fields, summary: numbers, bins: bins)
            guard query.fitsBinsToView, let type = fields.first?.type else { return (summary, bins) }
            let step = max(0, numbers.count - 1) / TypicalRange.sampleSize + 1
            let samples = fields.map { add(SampleAggregator(of: $0.reader, step: step), over: $0.layer.selection) }
            let sample = try answer { samples.flatMap(\.result.values) }.get()
            let layout = try query.binning.layout(
                of: name.name, type: type, range: TypicalRange(sample: sample, of: numbers, isWhole: whole.isWhole),
                summary: numbers, calendar: fields.calendar(of: query))
            bins = try histogram(fields, in: layout, covering: numbers, reuse: .never).get().bins
            return (summary, bins)
        }
    }

    /// The answers to the query's facets, in order.
    func facets<Row>(_ query: Query<Row>, in selected: [SelectedLayer]) throws -> [Planned<FacetCounts>] {
        try query.facets.map { facet in
            try self.facet(
                facet, of: query, in: selected.map { try select(query, like: $0, withoutTermsOn: facet.field) })
        }
    }

    /// One field's bins or values, over just the records that are selected.
    package func facet<Row>(_ facet: Facet<Row>, of query: Query<Row>, in layers: [SelectedLayer]) throws -> Planned<
        FacetCounts
    > {
        let name = facet.field
        let type = layers.lazy.compactMap { $0.schema.field(name)?.type }.first
        // A listed layer without the field, or with another type of it, has only records that lack a value.
        func lacking(_ hasField: (SelectedLayer) -> Bool) -> Planned<Int> {
            count(in: layers.listed.filter { !hasField($0) })
        }
        guard let type, type.isOrdered else {
            guard type == nil || facet.binning == .automatic else {
                throw AmbitError(
                    .wrongType, about: name.name,
                    "The field \(name.name.quoted) holds \(type?.noun ?? ""), so it has no bins; expected numbers or times."
                )
            }
            let (counted, others) = (
                try counts(of: name, in: layers, byMembers: true), lacking { $0.schema.field(name) != nil }
            )
            return answer {
                var counts = try counted.get()
                let missing = try (counts.removeValue(forKey: .null) ?? 0) + others.get()
                return FacetCounts(
                    field: name.name, type: type, values: counts.commonest(CategoryCount.limit), missing: missing)
            }
        }
        let fields = try NumericField.all(name, in: layers, ofTypes: type)
        let binned = try histogram(
            of: name.name, fields, binning: facet.binning, for: query, isByCalendar: type == .time)
        let others = lacking { $0.schema.field(name)?.type == type }
        return answer {
            let (bins, missing) = try binned.get()
            return FacetCounts(field: name.name, type: type, bins: bins, missing: try missing + others.get())
        }
    }

    /// The counts that the measure's bins would have now. They must cover the selected values.
    func recount(_ bins: [HistogramBin], of query: Query<some Any>) throws -> [Int] {
        guard let name = query.measure, let last = bins.last else { return [] }
        return try histogram(
            measuredFields(name, in: select(query)), in: BinLayout(edges: bins.map(\.low) + [last.high]),
            covering: NumberSummary(), reuse: .never
        ).get().bins.map(\.count)
    }

    /// A histogram whose bins cover the whole layers.
    private func histogram(
        of name: String, _ fields: [NumericField], binning: Binning, for query: Query<some Any>,
        isByCalendar: Bool = false
    ) throws -> Planned<(bins: [HistogramBin], missing: Int)> {
        let (range, whole) = (try fields.typicalRange(), fields.wholeSummary.numbers)
        let layout = try binning.layout(
            of: name, type: fields.first?.type ?? .time, range: range, summary: whole,
            calendar: fields.calendar(of: query),
            isByCalendar: isByCalendar)
        return try histogram(
            fields, in: layout, covering: whole, reuse: binning == .automatic && !isByCalendar ? .always : .often)
    }

    /// A nil layout means that there are no values. An end gets an open bin if `whole` reaches past its edge.
    private func histogram(
        _ fields: [NumericField], in layout: BinLayout?, covering whole: NumberSummary, reuse: HistogramAggregator.Reuse
    ) throws -> Planned<(bins: [HistogramBin], missing: Int)> {
        guard let layout, let first = layout.edges.first, let last = layout.edges.last else {
            let missing = count(in: fields.map(\.layer))
            return answer { ([], try missing.get()) }
        }
        let parts = try fields.map {
            add(
                try HistogramAggregator(of: $0.reader, in: layout, index: $0.layer.index, reuse: reuse),
                over: $0.layer.selection)
        }
        return answer {
            func count(_ code: Int) -> Int { parts.reduce(0) { $0 + $1.result.counts[code] } }
            var bins = layout.edges.indices.dropLast().map {
                HistogramBin(low: layout.edges[$0], high: layout.edges[$0 + 1], count: count($0 + 2))
            }
            // An open bin's outer edge is a round number beyond the last value, since charts cannot take infinity.
            if whole.minimum < first {
                let low = BinLayout(covering: whole.minimum...first, isWhole: false).edges[0]
                bins.insert(HistogramBin(low: low, high: first, count: count(1), openEnd: .low), at: 0)
            }
            if whole.maximum >= last {
                let high = BinLayout(covering: last...whole.maximum, isWhole: false).edges.last ?? last
                bins.append(HistogramBin(low: last, high: high, count: count(layout.codeCount - 1), openEnd: .high))
            }
            return (bins, count(0))
        }
    }

    /// The layers in which a field holds anything but text. It throws if the field is text wherever it is.
    private func measuredFields(_ name: FieldName<some Any>, in layers: [SelectedLayer]) throws -> [NumericField] {
        let fields = try NumericField.all(name, in: layers, ofTypes: .number, .time, .boolean)
        guard fields.isEmpty, layers.contains(where: { $0.schema.field(name) != nil }) else { return fields }
        let others = layers.flatMap { layer in
            layer.schema.fieldNames.filter { layer.schema.field(named: $0)?.type == .number }
        }
        throw AmbitError(
            .wrongType, about: name.name,
            "The field \(name.name.quoted) holds text, so it cannot be measured. Fields with numbers: \(listing(Set(others).sorted()))."
        )
    }
}
