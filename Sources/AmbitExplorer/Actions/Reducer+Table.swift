import AmbitStore
import AmbitSupport
import Foundation

extension Reducer {
    /// Ticks travel with every action. A filter chooses any number of records.
    private static let mostTicks = 5000

    mutating func toggleTicks(of ids: [RecordID]) throws {
        guard let layer = try resolve(\.activeLayer), ids.allSatisfy({ $0.layer == layer.number }) else {
            throw AmbitError(
                .invalidRequest, "Only records of the active layer can be selected together. Choose their layer first.")
        }
        let given = Set(ids)
        let ticked =
            given.isSubset(of: state.ticked)
            ? state.ticked.filter { !given.contains($0) } : (state.ticked + ids).uniqued()
        guard ticked.count <= Self.mostTicks else {
            throw AmbitError(
                .invalidRequest,
                "At most \(Self.mostTicks.grouped) records can be selected one by one. Use a filter for more.")
        }
        state.ticked = ticked
    }

    /// Does nothing while another cell is open, so that what has been typed there is not lost.
    mutating func startEditing(cell field: String, of id: RecordID) throws {
        guard state.cellForm == nil, var form = try resolve({ try $0.form(of: id) }) else { return }
        form.entries.removeAll { $0.field != field }
        guard !form.entries.isEmpty else {
            throw AmbitError(
                .invalidRequest, "\(field.quoted) cannot be edited here. To move a record, open it and press Edit.")
        }
        state.cellForm = form
    }

    mutating func saveCell(_ text: String?) {
        guard let form = state.cellForm.take(), let text, let field = form.entries.first?.field else { return }
        state.cellForm = save(form, taking: [field: text])
    }

    mutating func addField(named typed: String, type: FieldType) {
        do {
            guard let layer = try resolve(\.activeLayer) else { return }
            let name = typed.trimmingCharacters(in: .whitespacesAndNewlines)
            guard !name.isEmpty, name.count <= 100, name.printable == name, !name.lowercased().hasPrefix("ambit_")
            else {
                throw AmbitError(
                    .invalidRequest, "A field needs a name of 1 to 100 characters, which does not start with ambit_.")
            }
            guard !layer.fields.contains(where: { $0.name.isSameName(as: name) || $0.label.isSameName(as: name) })
            else {
                throw AmbitError(.invalidRequest, "\(layer.name.quoted) already has a field \(name.quoted).")
            }
            try store.editNow { try $0.addField(name, type: type, to: layer.name) }
            (state.fieldForm, notice) = (nil, .init("Added the field \(name.quoted)."))
        } catch {
            state.fieldForm = FieldForm(problem: AmbitError(error).description)
        }
    }

    mutating func startBulkEdit() throws {
        var asked = state
        asked.showsTable = true
        state.bulkEdit = try store.resolve(asked, cache: cache) { resolved in
            let ids = try resolved.snapshot.labels(of: resolved.state.ticked).map(\.id)
            let count = ids.isEmpty ? try resolved.plan.rowCount(resolved.listQuery()).get() : ids.count
            guard let layer = resolved.activeLayer, resolved.state.showsTable, count > 0 else {
                throw AmbitError(.invalidRequest, "There are no records to change.")
            }
            guard count <= PendingBulkEdit.mostRecords else {
                throw AmbitError(
                    .invalidRequest,
                    "That is \(count.grouped) records; the most for one step is \(PendingBulkEdit.mostRecords.grouped). Narrow the filters."
                )
            }
            var form = try RecordForm(for: nil, in: layer, of: resolved)
            form.entries.removeAll { $0.isPosition || layer.keyFields.contains($0.field) }
            return PendingBulkEdit(count: count, ids: ids, link: resolved.state.exactLink, form: form)
        }
    }
}
