#if canImport(SwiftUI)
    import AmbitExplorer
    import AmbitMap
    import SwiftUI

    /// The list of an ``ExplorerView``: its search, counts, filters and chart, and then the records in view, page by page.
    public struct ExplorerList: View {
        @State private var search = ""

        /// Creates the list.
        public init() {}

        /// The list.
        public var body: some View {
            WithExplorer { model in
                List {
                    TextField("Search", text: $search).autocorrectionDisabled().onSubmit {
                        model.send(.searchSubmitted)
                    }
                    if let results = model.screen?.results {
                        ForEach(results) { row in RowButton(row: row) { model.send(.recordVisited(id: row.id)) } }
                        if results.isEmpty { Text("Nothing matches.").foregroundStyle(Color.secondary) }
                    } else {
                        ExplorerFilters(model: model)
                        ForEach(model.content?.rows ?? []) { row in
                            RowButton(row: row) { model.send(.recordSelected(id: row.id)) }
                                .onAppear { model.rowAppeared(row) }
                        }
                        if let text = model.emptyListText { Text(text).foregroundStyle(Color.secondary) }
                    }
                }
                .listStyle(.plain)
                .onChange(of: search) { _, text in model.searchFieldChanged(to: text) }
                .onChange(of: model.searchResetCount) { _, _ in search = "" }
            }
        }
    }

    struct RowButton: View {
        let row: ListRow
        /// Text to show at the trailing edge, in place of the row's value.
        var note: String?
        let action: () -> Void

        var body: some View {
            Button {
                action()
            } label: {
                HStack {
                    Circle().fill(Color.category(row.colour)).frame(width: 10, height: 10)
                    VStack(alignment: .leading) {
                        Text(row.title.text)
                        if !row.subtitle.isEmpty {
                            Text(row.subtitle.map(\.text).joined(separator: " · ")).font(.caption)
                                .foregroundStyle(Color.secondary)
                        }
                    }
                    Spacer()
                    Text(note ?? row.value?.text ?? "").foregroundStyle(Color.secondary)
                }
                .contentShape(Rectangle())
            }
            .buttonStyle(.plain)
        }
    }

    /// The rows above the explorer's records: its counts, the measure's chart, and a menu of what to show.
    struct ExplorerFilters: View {
        @Bindable var model: ExplorerModel
        /// The slider's own value while it is dragged, since the explorer's comes a moment later.
        @State private var dragged = 0.0

        var body: some View {
            if let screen = model.screen {
                HStack {
                    Text(screen.panel.countsText)
                    Spacer()
                    Menu("Filter") { choices(of: screen) }.fixedSize()
                }
                ForEach(screen.panel.filters, id: \.self) { filter in
                    Button(filter.title, systemImage: "xmark.circle.fill") { model.send(filter.removal) }
                }
                if let chart = screen.panel.chart, let range = model.measureRange {
                    VStack(alignment: .leading) {
                        HistogramChart(
                            bars: chart.bars.compactMap { ChartBar(low: $0.low, high: $0.high, count: $0.count) },
                            label: model.measureLabel
                        )
                        .frame(height: 70)
                        Slider(value: $dragged, in: range).accessibilityLabel(model.measureText)
                        Text(model.measureText).font(.caption).foregroundStyle(Color.secondary)
                    }
                    .onChange(of: dragged) { _, least in model.sliderMoved(to: least) }
                    .onChange(of: model.sliderResetValue, initial: true) { _, value in if let value { dragged = value }
                    }
                    .onAppear { dragged = screen.state.filters.low ?? range.lowerBound }
                }
                ForEach(screen.panel.charts, id: \.field.name) { ExplorerChart(model: model, chart: $0) }
                if let credits = screen.map?.credits, !credits.isEmpty {
                    Text(credits.joined(separator: " · ")).font(.caption).foregroundStyle(Color.secondary)
                }
            }
        }

        @ViewBuilder private func choices(of screen: ExplorerScreen) -> some View {
            if screen.panel.layers.count > 1 {
                Picker("Layer", selection: $model.primaryLayer) {
                    ForEach(screen.panel.layers, id: \.name) { Text($0.name).tag($0.name) }
                }
                .pickerStyle(.menu)
            }
            Picker("Sort By", selection: $model.sort) {
                Text(screen.list.plainOrder).tag(String?.none)
                ForEach(screen.list.sorts, id: \.name) { Text($0.label).tag(String?.some($0.name)) }
            }
            .pickerStyle(.menu)
            if screen.state.sort != nil { Button("Reverse Order") { model.send(.sortReversed) } }
            ForEach(screen.panel.categories, id: \.value) { choice in
                Button(choice.title, systemImage: choice.symbol) { model.send(.categoryToggled(value: choice.value)) }
            }
            Menu("Add Chart") {
                ForEach(model.chartableFields, id: \.name) { field in
                    Button(field.label) { model.send(.chartAdded(field: field.name)) }
                }
            }
            if let styles = model.content?.sheet.styles {
                Picker("Colour By", selection: $model.colourField) {
                    Text("Automatic").tag(String?.none)
                    ForEach(styles.fields, id: \.name) { Text($0.label).tag(String?.some($0.name)) }
                }
                .pickerStyle(.menu)
            }
            if let views = model.content?.sheet.views, !views.isEmpty {
                Menu("Saved Views") {
                    ForEach(views, id: \.name) { view in Button(view.name) { model.send(.viewOpened(name: view.name)) }
                    }
                }
            }
            if screen.panel.hasFilters { Button("Clear Filters") { model.send(.filtersCleared) } }
            if screen.state.listScope != .view {
                Button("List What Is in View") { model.send(.listScopeChosen(scope: .view)) }
            } else if screen.panel.unplaced > 0 {
                Button("List Records Without a Position") { model.send(.listScopeChosen(scope: .unplaced)) }
            }
        }
    }
#endif
