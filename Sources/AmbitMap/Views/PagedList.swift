#if canImport(SwiftUI)
    import AmbitQuery
    import SwiftUI

    /// A list of a query's rows, which loads more as it is scrolled. It also shows the query's error, or that it is empty.
    public struct PagedList<Row: Identifiable & Sendable, RowContent: View>: View {
        private let results: LiveResults<Row>
        private let content: (Row) -> RowContent

        /// Creates a list that shows each row with `content`.
        public init(_ results: LiveResults<Row>, @ViewBuilder content: @escaping (Row) -> RowContent) {
            (self.results, self.content) = (results, content)
        }

        /// The list.
        public var body: some View {
            List {
                if let error = results.error { ErrorLabel(text: error.description) }
                if let unreadable = results.unreadableText { ErrorLabel(text: unreadable) }
                ForEach(results.rows) { row in
                    content(row).onAppear { results.rowAppeared(row) }
                }
                if results.nextPage != nil {
                    // Scrolling loads nothing if the last row appeared during a load, or no row of a page was readable.
                    Button("Show More") { results.loadMore() }
                } else if results.isEmpty {
                    Text("Nothing to show.").foregroundStyle(Color.secondary)
                }
            }
            .overlay { if results.frame == nil, results.isLoading { ProgressView() } }
        }
    }
#endif
