import Ambit
import AmbitExplorer
import AmbitMap
import Foundation

// What the explorer's controls read and write.
extension ExplorerModel {
    var area: String? {
        get { screen?.state.filters.area }
        set { send(.areaChosen(name: newValue)) }
    }

    var primaryLayer: String {
        get { screen?.state.activeLayerName ?? "" }
        set { send(.layerChosen(name: newValue)) }
    }

    var sort: String? {
        get { screen?.state.sort }
        set { send(.sortChosen(field: newValue)) }
    }

    var start: ExplorerSettings.Start {
        get { screen?.settings.start ?? .lastView }
        set { send(.startChosen(start: newValue, area: nil)) }
    }

    /// Nil if the area no longer exists, since a picker's selection must be one of its choices.
    var fixedArea: String? {
        get { screen?.panel.areas.first { $0.value == screen?.settings.fixedArea }?.value }
        set { send(.startChosen(start: .fixedArea, area: newValue)) }
    }

    var units: ExplorerSettings.Units? {
        get { screen?.settings.units }
        set { send(.unitsChosen(units: newValue)) }
    }

    /// A sheet that was swiped away must read as closed at once, or SwiftUI brings it back.
    var isEditing: Bool {
        get { screen?.state.form != nil && !isClosingForm }
        set { if !newValue { closeForm() } }
    }

    /// True before the first screen too, because that screen is made for the map's size.
    var showsMap: Bool { screen.map { $0.map != nil } ?? true }

    /// A marker besides the frame's: the pin of the open form, or the selected place if it is inside a cluster.
    var standaloneMarker: (title: String, coordinate: Coordinate)? {
        if let pin = screen?.state.form?.pin { return (screen?.details?.row?.title.text ?? "New Pin", pin) }
        guard let row = screen?.details?.row, let place = row.coordinate, !items.contains(where: \.isSelected)
        else { return nil }
        return (row.title.text, place)
    }

    /// What to say over the map: a failure comes before anything else.
    var banner: Notice? {
        error.map { Notice(text: $0.description, isProblem: true) } ?? notice
            ?? (screen?.state.isAddingPin == true ? Notice(text: "Tap the map to drop a pin.") : nil)
    }

    /// Says why the list is empty, if it is.
    var emptyListText: String? {
        guard let screen, content?.rows.isEmpty == true else { return nil }
        return screen.panel.layers.isEmpty
            ? "This store has no records yet."
            : screen.panel.hasFilters ? "Nothing here passes the filters." : "Nothing is in view."
    }

    /// The range of the slider that sets the measure's minimum.
    var measureRange: ClosedRange<Double>? {
        guard let bars = screen?.panel.chart?.bars, let low = bars.first?.low, let high = bars.last?.high else {
            return nil
        }
        return ChartBar(low: low, high: high, count: 0).map { _ in low...high }
    }

    var measureLabel: String { screen?.panel.measures.first { $0.name == screen?.state.measure }?.label ?? "" }

    /// As in "Height from 10, average 17.2".
    var measureText: String {
        func formatted(_ prefix: String, _ value: Double?) -> String {
            value.map { prefix + $0.formatted(.number.precision(.significantDigits(1...4))) } ?? ""
        }
        return measureLabel + formatted(" from ", screen?.state.filters.low)
            + formatted(", average ", screen?.panel.chart?.mean)
    }

    /// The value to put the slider back to when no minimum is set. Nil while one is, so that a drag is not disturbed.
    var sliderResetValue: Double? { screen?.state.filters.low == nil ? measureRange?.lowerBound : nil }

    func sliderMoved(to least: Double) {
        guard let screen, let step = screen.panel.chart?.step, let range = measureRange else { return }
        let low = least > range.lowerBound ? (least / step).rounded() / (1 / step) : nil
        guard isBusy || low != screen.state.filters.low else { return }
        enqueue(.rangeChanged(low: low, high: screen.state.filters.high))
    }

    func searchFieldChanged(to text: String) {
        // The field also changes when the explorer has cleared it.
        if isBusy || text != screen?.state.search { enqueue(.searchTyped(text: text)) }
    }

    /// The field that the active layer is coloured by, or nil for its category.
    var colourField: String? {
        get { content?.sheet.styles?.style.colourBy }
        set { send(.styleChanged(part: .colourBy, value: newValue)) }
    }

    /// The fields that have no chart yet.
    var chartableFields: [PanelContent.Field] {
        screen.map { screen in screen.list.sorts.filter { !screen.state.charts.contains($0.name) } } ?? []
    }

    /// Chooses a run of a chart's bins. One that reaches an end sets no limit there.
    func brush(_ chart: FieldChart, from first: Int, through last: Int) {
        guard let edges = chart.histogram?.edges, (0...max(0, last)).contains(first), last < edges.count - 1 else {
            return
        }
        send(
            .chartBrushed(
                field: chart.field.name, low: first > 0 ? edges[first] : nil,
                below: last < edges.count - 2 ? edges[last + 1] : nil))
    }

    private nonisolated static let colours = Colour.all(isDark: false)

    /// A numbered colour's channels, from 0 to 1.
    nonisolated static func colour(numbered number: Int?) -> (red: Double, green: Double, blue: Double)? {
        guard let number, colours.indices.contains(number), case let colour = colours[number] else { return nil }
        return (Double(colour.red) / 255, Double(colour.green) / 255, Double(colour.blue) / 255)
    }

    func save(_ entries: [RecordForm.Entry]) {
        send(.savePressed(values: Dictionary(entries.map { ($0.field, $0.text) }) { first, _ in first }))
    }

    func tapped(_ marker: PlaceMarker) {
        taps.markerWasPressed(isLongPress: false)
        send(marker.recordID.map { .placePressed(id: $0) } ?? .clusterPressed(id: marker.id, at: marker.coordinate))
    }

    func longPressed(_ marker: PlaceMarker) {
        taps.markerWasPressed()
        if let id = marker.recordID { send(.editPressed(id: id)) }
    }
}

extension ListRow: Identifiable {}

/// How the map and the panel share the window: the panel is beside the map in a wide window, and under it in a tall one.
struct PanelLayout: Hashable {
    let width: Double
    let height: Double
    /// What the panel takes from the map's trailing edge.
    let trailing: Double
    /// What it takes from the map's bottom.
    let bottom: Double

    init(width: Double, height: Double, showsMap: Bool) {
        // The keyboard can leave an upright phone wider than it is tall.
        let isWide = width > height && width >= 500
        self.width = showsMap && isWide ? min(380, width * 0.45) : width
        self.height = showsMap && !isWide ? height * 0.45 : height
        (trailing, bottom) = isWide ? (self.width, 0) : (0, self.height)
    }
}
