import Ambit
import AmbitExplorer
import Foundation

// What the explorer's controls read and write.
extension ExplorerModel {
    var area: String? {
        get { screen?.state.filters.area }
        set { send(.areaChosen(name: newValue)) }
    }

    var leadLayer: String {
        get { screen?.state.lead ?? "" }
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

    /// Nil if the area has gone, since a picker cannot show a choice that it lacks.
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

    /// The map stands from the start, since its size opens the window.
    var showsMap: Bool { screen.map { $0.map != nil } ?? true }

    /// The pin of the open form, or the selected place if no marker of its own shows it.
    var hiddenSelection: (title: String, coordinate: Coordinate)? {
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

    /// What the slider of the least value can move over.
    var measureRange: ClosedRange<Double>? {
        guard let bars = screen?.panel.chart?.bars, let low = bars.first?.low, let high = bars.last?.high else {
            return nil
        }
        return ChartBar(low: low, high: high, count: 0).map { _ in low...high }
    }

    var measureLabel: String { screen?.panel.measures.first { $0.name == screen?.state.measure }?.label ?? "" }

    /// As in "Height from 10, average 17.2".
    var measureText: String {
        func spelled(_ prefix: String, _ value: Double?) -> String {
            value.map { prefix + $0.formatted(.number.precision(.significantDigits(1...4))) } ?? ""
        }
        return measureLabel + spelled(" from ", screen?.state.filters.low)
            + spelled(", average ", screen?.panel.chart?.mean)
    }

    /// Where the slider belongs while it filters nothing. Otherwise it stays where the finger left it.
    var sliderRest: Double? { screen?.state.filters.low == nil ? measureRange?.lowerBound : nil }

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

    func save(_ entries: [RecordForm.Entry]) {
        send(.savePressed(values: Dictionary(entries.map { ($0.field, $0.text) }) { first, _ in first }))
    }

    func tapped(_ marker: PlaceMarker) {
        taps.markerWasPressed(isHeld: false)
        send(marker.recordID.map { .placePressed(id: $0) } ?? .clusterPressed(id: marker.id, at: marker.coordinate))
    }

    func longPressed(_ marker: PlaceMarker) {
        taps.markerWasPressed()
        if let id = marker.recordID { send(.editPressed(id: id)) }
    }
}

extension ListRow: Identifiable {}
