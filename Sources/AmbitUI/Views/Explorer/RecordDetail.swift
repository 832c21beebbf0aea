#if canImport(SwiftUI)
    import Ambit
    import AmbitExplorer
    import AmbitMap
    import AmbitSupport
    import Foundation
    import SwiftUI

    /// All that is known of a record, with its neighbours and buttons to edit and delete it. It follows the store.
    public struct RecordDetail: View {
        private let id: RecordID?

        /// Creates the details of the record that is selected in an ``ExplorerView``.
        public init() { id = nil }

        /// Creates the details of a record in the environment's store, such as a marker's `recordID`, with no explorer.
        public init(_ id: RecordID) { self.id = id }

        /// The details.
        public var body: some View {
            if let id {
                ExplorerScope(record: id) { WithExplorer { SelectedRecord(model: $0, hasMap: false) } }
            } else {
                WithExplorer { SelectedRecord(model: $0, hasMap: $0.showsMap) }
            }
        }
    }

    private struct SelectedRecord: View {
        let model: ExplorerModel
        let hasMap: Bool

        var body: some View {
            Form {
                if let screen = model.screen {
                    if let details = screen.details, let row = details.row {
                        Section { heading(details, row: row) }
                        Section { ForEach(Array(details.facts.enumerated()), id: \.offset) { fact($0.element) } }
                        Section { buttons(for: row) }
                        if !details.nearby.isEmpty { Section("Nearby") { nearby(details.nearby, screen.settings) } }
                    } else if let details = screen.details {
                        Text("This record has been deleted.")
                        Button("Restore") { model.send(.restorePressed(id: details.id)) }
                    } else {
                        Text("Nothing is selected.").foregroundStyle(Color.secondary)
                    }
                }
            }
            .formStyle(.grouped)
        }

        @ViewBuilder private func heading(_ details: RecordDetails, row: ListRow) -> some View {
            VStack(alignment: .leading) {
                Text(row.title.text).font(.headline)
                if let subtitle = details.subtitle { Text(subtitle).foregroundStyle(Color.secondary) }
            }
            if let description = details.description {
                Text(description.text)
                links(in: description)
            }
            if let picture = details.picture {
                if let address = picture.url {
                    AsyncImage(url: URL(string: address)) { phase in
                        if let image = phase.image {
                            image.resizable().scaledToFit()
                        } else if phase.error != nil {
                            ErrorLabel(text: "The picture could not be loaded.")
                        } else {
                            ProgressView()
                        }
                    }
                } else {
                    Button("Load Pictures from \(picture.host)") {
                        model.send(.pictureHostToggled(host: picture.host, isAllowed: true))
                    }
                }
            }
        }

        @ViewBuilder private func fact(_ fact: RecordDetails.Fact) -> some View {
            LabeledContent(fact.label, value: fact.value.text)
            links(in: fact.value)
        }

        private func links(in value: ShownValue) -> some View {
            ForEach(value.links, id: \.self) { Link($0.absoluteString, destination: $0) }
        }

        @ViewBuilder private func buttons(for row: ListRow) -> some View {
            if hasMap, row.coordinate != nil { Button("Show on Map") { model.send(.recordVisited(id: row.id)) } }
            if model.screen?.details?.isArea == true, hasMap {
                Button("Filter to This Shape") { model.send(.regionChosen(region: .shape(id: row.id))) }
            }
            Button("Edit") { model.send(.editPressed(id: row.id)) }
            Button("Delete", role: .destructive) { model.send(.deletePressed(id: row.id)) }
        }

        private func nearby(_ rows: [ListRow], _ settings: ExplorerSettings) -> some View {
            ForEach(rows) { row in
                RowButton(row: row, note: row.metres.map { settings.distanceText(metres: $0) }) {
                    model.send(.recordVisited(id: row.id))
                }
            }
        }
    }

    /// The explorer's edit sheet, with a control for each field of a record of any layer.
    struct RecordFormSheet: View {
        let model: ExplorerModel
        let form: RecordForm
        /// What has been typed. The explorer gets it only on Save.
        @State private var entries: [RecordForm.Entry]

        init(model: ExplorerModel, form: RecordForm) {
            (self.model, self.form) = (model, form)
            _entries = State(initialValue: form.entries)
        }

        var body: some View {
            FormSheet(
                title: form.id == nil ? "Add" : "Edit", problem: form.problem ?? model.error?.description,
                isSaving: false, cancel: { model.closeForm() }, save: { model.save(entries) },
                content: {
                    if let id = form.id, model.screen?.details?.row == nil {
                        Button("Restore") { model.send(.restorePressed(id: id)) }
                    }
                    ForEach($entries, id: \.field) { $entry in
                        if entry.type == .boolean {
                            Picker(entry.label, selection: $entry.text) {
                                Text("Unknown").tag("")
                                Text("Yes").tag("true")
                                Text("No").tag("false")
                            }
                        } else {
                            Section(entry.label) {
                                if !entry.allowsOnlyChoices {
                                    TextField(
                                        entry.label, text: $entry.text, axis: entry.isLong ? .vertical : .horizontal)
                                }
                                if let choices = entry.choices {
                                    Picker("Choose", selection: $entry.text) {
                                        ForEach(([entry.text, ""] + choices).uniqued(), id: \.self) { Text($0).tag($0) }
                                    }
                                }
                            }
                        }
                    }
                })
        }
    }
#endif
