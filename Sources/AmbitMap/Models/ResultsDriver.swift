import AmbitQuery

/// Does for ``LiveResults`` outside SwiftUI what a view's redraws do inside it.
@MainActor
final class ResultsDriver<Row: Sendable> {
    let results = LiveResults<Row>(taps: TapRecognizer())
    var query: Query<Row> { didSet { update() } }
    var isPaused = false { didSet { update() } }
    /// Called after the results or the inputs have changed.
    var didChange: @MainActor () -> Void = {}
    private let source: any LayerSource

    init(_ query: Query<Row>, in source: any LayerSource) {
        (self.query, self.source) = (query, source)
        results.willChange = { [weak self] in Task { self?.update() } }
        update()
    }

    private func update() {
        results.update(query, in: source, isInBackground: isPaused)
        didChange()
    }
}
