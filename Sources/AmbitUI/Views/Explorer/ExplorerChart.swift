#if canImport(SwiftUI)
    import AmbitExplorer
    import AmbitMap
    import SwiftUI

    /// A chart that the user has added. Its menus choose a range of bins, and its values are ticked.
    struct ExplorerChart: View {
        let model: ExplorerModel
        let chart: FieldChart
        @State private var search = ""

        var body: some View {
            let field = chart.field.name
            HStack {
                Text(chart.field.label).font(.headline)
                Spacer()
                Button("Remove Chart", systemImage: "xmark") { model.send(.chartRemoved(field: field)) }.labelStyle(
                    .iconOnly)
            }
            if let histogram = chart.histogram {
                plot(histogram)
            } else if chart.moreValues > 0 || !search.isEmpty {
                TextField("Find a Value", text: $search).autocorrectionDisabled()
                    .onChange(of: search) { _, text in model.send(.valueSearchTyped(field: field, text: text)) }
            }
            ForEach(chart.values, id: \.value) { choice in
                Button(choice.title, systemImage: choice.symbol) {
                    model.send(.valueToggled(field: field, value: choice.value))
                }
            }
        }

        private func plot(_ histogram: FieldChart.Histogram) -> some View {
            let (bins, names) = (histogram.counts.indices, histogram.edgeNames)
            let (first, last) = (histogram.chosen.first ?? 0, histogram.chosen.last ?? bins.count - 1)
            // The bars go by their numbers, since an axis of seconds would tell nothing.
            let edges = histogram.offsets == nil ? histogram.edges : histogram.edges.indices.map(Double.init)
            return VStack {
                HistogramChart(
                    bars: bins.compactMap {
                        ChartBar(low: edges[$0], high: edges[$0 + 1], count: histogram.counts[$0])
                    },
                    label: chart.field.label
                )
                .frame(height: 70)
                HStack {
                    Menu("From \(names[first])") {
                        ForEach(Array(0...last), id: \.self) { bin in
                            Button(names[bin]) { model.brush(chart, from: bin, through: last) }
                        }
                    }
                    Spacer()
                    Menu("To \(names[last + 1])") {
                        ForEach(Array(bins.dropFirst(first)), id: \.self) { bin in
                            Button(names[bin + 1]) { model.brush(chart, from: first, through: bin) }
                        }
                    }
                }
            }
        }
    }

    extension PanelContent.Choice {
        var title: String { "\(value.isEmpty ? "None" : value) (\(count))" }
        var symbol: String { isChosen ? "checkmark.circle.fill" : "circle" }
    }
#endif
