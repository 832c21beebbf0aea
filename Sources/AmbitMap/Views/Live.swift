#if canImport(SwiftUI)
    import AmbitQuery
    import Combine
    import SwiftUI

    /// Follows a query in a `View` or in custom `MapContent`. It asks the environment's store, or a source that you name.
    ///
    /// For a query that depends on a view's inputs, make the wrapper in the view's initialiser. The subscription lasts as
    /// long as the view does, and an equal query costs nothing. It pauses while the app is in the background.
    @MainActor @propertyWrapper
    public struct Live<Row: Sendable>: DynamicProperty {
        @Environment(SourceState.self) private var environmentSource: SourceState?
        @Environment(\.scenePhase) private var scenePhase
        @StateObject private var holder = Holder()
        private let query: Query<Row>
        private let source: (any LayerSource)?

        /// Creates a wrapper that follows `query` in the store that `storeContainer(_:)` gives the view.
        public init(_ query: Query<Row>) { (self.query, source) = (query, nil) }

        /// Creates a wrapper that follows `query` in `source`, such as an `ArraySource`.
        ///
        /// Keep the source in a model or in `@State`. Passing another one starts the query again.
        public init(_ query: Query<Row>, in source: any LayerSource) { (self.query, self.source) = (query, source) }

        /// The frame, the loading flag and the error.
        public var wrappedValue: LiveResults<Row> { holder.results }

        /// SwiftUI calls this before each redraw.
        public nonisolated func update() {
            // SwiftUI sometimes renders on a thread of its own. The inputs are then left to a redraw on the main thread,
            // since by the time that they got there, newer ones might have been taken.
            if Thread.isMainThread {
                MainActor.assumeIsolated { takeInputs() }
            } else {
                Task { @MainActor in holder.results.willChange() }
            }
        }

        private func takeInputs() {
            let isInBackground = scenePhase == .background
            if let source {
                holder.results.update(query, in: source, isInBackground: isInBackground)
            } else {
                holder.results.update(query, in: environmentSource, isInBackground: isInBackground)
            }
        }

        /// Redraws the view through Combine, as `@FetchRequest` does. That is known to work in `MapContent`, while
        /// Observation is not known to.
        @MainActor
        private final class Holder: ObservableObject {
            let results = LiveResults<Row>(taps: TapRecognizer())
            // Without a published property, older systems would make a new publisher at each use.
            @Published private var redraws = 0

            init() { results.willChange = { [weak self] in self?.redraws &+= 1 } }
        }
    }
#endif
