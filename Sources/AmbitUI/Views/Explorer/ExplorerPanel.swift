#if canImport(SwiftUI)
    import AmbitExplorer
    import SwiftUI

    /// The standard explorer's controls, above its list or the selected record.
    struct ExplorerPanel: View {
        let model: ExplorerModel
        @State private var showsSettings = false

        var body: some View {
            VStack(spacing: 0) {
                controls.padding(10)
                Divider()
                // The list stays under the details, so that it keeps its scroll position.
                ExplorerList().overlay {
                    if model.screen?.details != nil { RecordDetail().background(.regularMaterial) }
                }
            }
            .background(.regularMaterial)
            .sheet(isPresented: $showsSettings) {
                NavigationStack {
                    ExplorerSettingsForm().navigationTitle("Settings").toolbar {
                        ToolbarItem(placement: .confirmationAction) { Button("Done") { showsSettings = false } }
                    }
                }
                .frame(idealWidth: 420, idealHeight: 480)
                .environment(model)
            }
        }

        private var controls: some View {
            HStack(spacing: 20) {
                if model.screen?.details != nil {
                    Button("Back", systemImage: "chevron.backward") { model.send(.recordSelected(id: nil)) }
                        .labelStyle(.iconOnly)
                } else {
                    ExplorerAreaMenu()
                }
                Spacer()
                Group {
                    if model.showsMap { Button("Show All", systemImage: "globe") { model.send(.showAllPressed) } }
                    Button("Add", systemImage: "plus") { model.send(.addPressed) }
                    Button("Settings", systemImage: "gearshape") { showsSettings = true }
                }
                .labelStyle(.iconOnly)
            }
        }
    }

    /// The menu of areas of an ``ExplorerView``. Choosing one shows only its places, and moves the map to them.
    ///
    /// It is empty unless a field has the role `area`.
    public struct ExplorerAreaMenu: View {
        /// Creates the menu.
        public init() {}

        /// The menu.
        public var body: some View {
            WithExplorer { model in
                if let panel = model.screen?.panel, !panel.areas.isEmpty {
                    Picker(panel.areaLabel ?? "Area", selection: Bindable(model).area) {
                        Text("All Areas").tag(String?.none)
                        ForEach(panel.areas, id: \.value) {
                            Text("\($0.value) (\($0.count))").tag(String?.some($0.value))
                        }
                    }
                    .pickerStyle(.menu)
                }
            }
        }
    }
#endif
