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
        /// Gives the results the view's inputs.
        private let apply: @MainActor (LiveResults<Row>, _ environment: SourceState?, _ isInBackground: Bool) -> Void

        /// Creates a wrapper that follows `query` in the store that `storeContainer(_:)` gives the view.
        public init(_ query: Query<Row>) { apply = { $0.update(query, in: $1, isInBackground: $2) } }

        /// Creates a wrapper that follows `query` in `source`, such as an `ArraySource`.
        ///
        /// Keep the source in a model or in `@State`. Passing another one starts the query again.
        public init(_ query: Query<Row>, in source: any LayerSource) {
            apply = { $0.update(query, in: source, isInBackground: $2) }
        }

        /// Creates a wrapper that follows a query of an array, whose index it keeps for as long as the view lasts.
        ///
        /// - Parameters:
        ///   - values: The values. When the view is given others, those that differ are indexed again, off the main thread.
        ///   - position: Where a value is, if anywhere. Only the view's first closure is used, as for `name`.
        ///   - name: What its marker is called, and what a search looks in.
        ///   - filter: The condition that values must meet.
        ///   - refine: Returns the query with whatever else it needs, such as an order, charts or a search.
        public init(
            _ values: [Row], position: @escaping @Sendable (Row) -> Coordinate? = { _ in nil },
            name: @escaping @Sendable (Row) -> String? = { _ in nil }, where filter: Filter<Row>? = nil,
            refine: (Query<Row>) -> Query<Row> = { $0 }
        ) where Row: Identifiable {
            let query = refine(ArraySource.query(viewport: nil, where: filter))
            apply = { results, _, isInBackground in
                results.update(query, over: values, isInBackground: isInBackground) {
                    ArraySource(values, position: position, name: name)
                }
            }
        }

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

        private func takeInputs() { apply(holder.results, environmentSource, scenePhase == .background) }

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
