#if canImport(SwiftUI)
    import Ambit
    import AmbitMap
    import SwiftUI

    /// A sheet that edits a copy of a value, with Cancel, Save and Delete.
    ///
    /// Saving writes only what was changed. If it fails, the sheet stays open with what was typed, and says why.
    public struct EditSheet<Row: Codable & Identifiable & Sendable, Fields: View>: View where Row.ID: Codable {
        @Environment(StoreContainer.self) private var container: StoreContainer?
        @Environment(\.dismiss) private var dismiss
        @State private var session: EditSession<Row>
        private let fields: (Binding<Row>) -> Fields

        /// Creates a sheet for a value that is in the store. By default its layer is named after its type.
        public init(editing row: Row, in layer: String? = nil, @ViewBuilder fields: @escaping (Binding<Row>) -> Fields)
        {
            _session = State(initialValue: EditSession(row, in: layer, isNew: false))
            self.fields = fields
        }

        /// Creates a sheet for a new value, which only Save adds. By default its layer is named after its type.
        public init(adding row: Row, in layer: String? = nil, @ViewBuilder fields: @escaping (Binding<Row>) -> Fields) {
            _session = State(initialValue: EditSession(row, in: layer, isNew: true))
            self.fields = fields
        }

        /// The form.
        public var body: some View {
            FormSheet(
                title: session.isNew ? "Add" : "Edit", problem: session.error?.description, isSaving: session.isSaving,
                cancel: { dismiss() }, save: { Task { if await session.save(to: container) { dismiss() } } },
                content: {
                    Section { fields($session.draft.value) }
                    if !session.isNew {
                        Button("Delete", role: .destructive) {
                            Task { if await session.delete(from: container) { dismiss() } }
                        }
                    }
                })
        }
    }

    /// A form with Cancel and Save buttons. If the last save failed, it says why at the top.
    struct FormSheet<Content: View>: View {
        let title: String
        let problem: String?
        let isSaving: Bool
        let cancel: () -> Void
        let save: () -> Void
        @ViewBuilder let content: Content

        var body: some View {
            NavigationStack {
                Form {
                    if let problem { Section { ErrorLabel(text: problem) } }
                    content
                }
                .formStyle(.grouped)
                .navigationTitle(title)
                .toolbar {
                    ToolbarItem(placement: .cancellationAction) { Button("Cancel") { cancel() } }
                    ToolbarItem(placement: .confirmationAction) { Button("Save") { save() }.disabled(isSaving) }
                }
            }
            .frame(idealWidth: 420, idealHeight: 420)
        }
    }
#endif
