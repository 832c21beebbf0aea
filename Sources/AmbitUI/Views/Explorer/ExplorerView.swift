#if canImport(SwiftUI)
    import Ambit
    import AmbitExplorer
    import AmbitMap
    import SwiftUI

    /// A whole app over the environment's store: a map, areas, search, filters, a chart, a list, details, pins and
    /// settings.
    ///
    /// It behaves as the web map does, and keeps its settings in the store.
    public struct ExplorerView: View {
        private let content: AnyView

        /// Creates the standard explorer.
        public init() { self.init { StandardExplorer() } }

        /// Creates an explorer with your own layout of ``ExplorerMap``, ``ExplorerList``, ``RecordDetail``,
        /// ``ExplorerAreaMenu`` and ``ExplorerSettingsForm``. It adds the edit sheet and its messages.
        public init(@ViewBuilder content: () -> some View) { self.content = AnyView(content()) }

        /// The explorer.
        public var body: some View { ExplorerScope(record: nil) { content } }
    }

    private struct StandardExplorer: View {
        var body: some View {
            WithExplorer { model in
                let showsMap = model.showsMap
                GeometryReader { proxy in
                    let layout = PanelLayout(
                        width: Double(proxy.size.width), height: Double(proxy.size.height), showsMap: showsMap)
                    // One stack for both shapes of window, so that turning the phone does not make a new map.
                    ZStack(alignment: .bottomTrailing) {
                        if showsMap {
                            ExplorerMap().padding(
                                EdgeInsets(
                                    top: 0, leading: 0, bottom: CGFloat(layout.bottom),
                                    trailing: CGFloat(layout.trailing)))
                        }
                        ExplorerPanel(model: model).frame(width: CGFloat(layout.width), height: CGFloat(layout.height))
                    }
                }
            }
        }
    }

    /// Puts an `ExplorerModel` into the environment of its content, and adds the edit sheet and the notices.
    struct ExplorerScope<Content: View>: View {
        /// The record to select at first.
        let record: RecordID?
        @ViewBuilder let content: Content
        @Environment(StoreContainer.self) private var container: StoreContainer?

        var body: some View {
            if let store = container?.store {
                ExplorerModelOwner(store: store, record: record, content: content).id(record).id(
                    ObjectIdentifier(store))
            } else {
                FailureView(title: "No Store", error: .noSource) {}
            }
        }
    }

    private struct ExplorerModelOwner<Content: View>: View {
        @Environment(\.scenePhase) private var scenePhase
        @State private var model: ExplorerModel
        private let content: Content

        init(store: Store, record: RecordID?, content: Content) {
            _model = State(initialValue: ExplorerModel(store: store, selecting: record))
            self.content = content
        }

        var body: some View {
            ZStack { content }
                .overlay(alignment: .top) { banner }
                .sheet(isPresented: $model.isEditing) {
                    if let form = model.screen?.state.form { RecordFormSheet(model: model, form: form) }
                }
                .environment(model)
                .onAppear { model.open() }
                .onChange(of: scenePhase) { _, phase in model.sceneChanged(isInBackground: phase == .background) }
        }

        @ViewBuilder private var banner: some View {
            if let notice = model.banner {
                HStack {
                    if notice.isProblem { ErrorLabel(text: notice.text) } else { Text(notice.text) }
                    if notice.offersUndo { Button("Undo") { model.send(.undoPressed) } }
                    if notice == model.notice {
                        Button("Close", systemImage: "xmark") { model.notice = nil }.labelStyle(.iconOnly)
                    }
                }
                .bannerStyle()
            }
        }
    }

    /// Passes the environment's `ExplorerModel` to its content, or shows an error if there is none.
    struct WithExplorer<Content: View>: View {
        @ViewBuilder let content: (ExplorerModel) -> Content
        @Environment(ExplorerModel.self) private var model: ExplorerModel?

        var body: some View {
            if let model { content(model) } else { ErrorLabel(text: "This view belongs inside an ExplorerView.") }
        }
    }
#endif
