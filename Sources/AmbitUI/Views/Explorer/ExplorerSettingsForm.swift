#if canImport(SwiftUI)
    import AmbitExplorer
    import AmbitMap
    import SwiftUI

    /// The settings of an ``ExplorerView``: where it starts, its units, its sources and where pictures may come from.
    public struct ExplorerSettingsForm: View {
        /// Creates the form.
        public init() {}

        /// The form.
        public var body: some View { WithExplorer { form($0) } }

        private func form(_ model: ExplorerModel) -> some View {
            Form {
                if let notice = model.banner {
                    if notice.isProblem { ErrorLabel(text: notice.text) } else { Text(notice.text) }
                }
                if let screen = model.screen {
                    Section { start(model, areas: screen.panel.areas) }
                    Picker("Distances", selection: Bindable(model).units) {
                        Text("As in This Region").tag(ExplorerSettings.Units?.none)
                        Text("Metric").tag(ExplorerSettings.Units?.some(.metric))
                        Text("Imperial").tag(ExplorerSettings.Units?.some(.imperial))
                    }
                    ForEach(model.content?.sheet.sources ?? [], id: \.self) { source($0, in: model) }
                    ForEach(screen.settings.pictureHosts, id: \.self) { host in
                        Button("Stop Loading Pictures from \(host)") {
                            model.send(.pictureHostToggled(host: host, isAllowed: false))
                        }
                    }
                }
            }
            .formStyle(.grouped)
        }

        @ViewBuilder private func start(_ model: ExplorerModel, areas: [PanelContent.Choice]) -> some View {
            Picker("Start At", selection: Bindable(model).start) {
                Text("The Last View").tag(ExplorerSettings.Start.lastView)
                if !areas.isEmpty || model.start != .lastView {
                    Text("The Last Area").tag(ExplorerSettings.Start.lastArea)
                    Text("A Fixed Area").tag(ExplorerSettings.Start.fixedArea)
                }
            }
            if model.start == .fixedArea {
                Picker("Area", selection: Bindable(model).fixedArea) {
                    if model.fixedArea == nil { Text("None").tag(String?.none) }
                    ForEach(areas, id: \.value) { Text($0.value).tag(String?.some($0.value)) }
                }
            }
        }

        private func source(_ source: SheetContent.Source, in model: ExplorerModel) -> some View {
            Section(source.layer) {
                Text(source.name)
                LabeledContent("Imported", value: ShownValue.time(seconds: source.importedAt, isBareDay: false).text)
                if source.canBeRefreshed {
                    Button(model.isRefreshing ? "Refreshing…" : "Refresh") {
                        Task { await model.refresh(layer: source.layer) }
                    }
                    .disabled(model.isRefreshing)
                }
            }
        }
    }
#endif
