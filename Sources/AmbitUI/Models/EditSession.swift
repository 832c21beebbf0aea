import Ambit
import AmbitMap
import Observation

/// The state of an edit sheet: its draft, whether that is being saved, and why the last save failed.
@MainActor @Observable
final class EditSession<Row: Codable & Identifiable & Sendable> where Row.ID: Codable {
    var draft: Draft<Row>
    private(set) var isSaving = false
    private(set) var error: AmbitError?

    let isNew: Bool
    private let layer: String?

    init(_ row: Row, in layer: String?, isNew: Bool) { (draft, self.layer, self.isNew) = (Draft(row), layer, isNew) }

    /// Returns whether the sheet may close. If not, it keeps what was typed.
    func save(to container: StoreContainer?) async -> Bool {
        await write(to: container) { [draft, layer, isNew] editor in
            if isNew { try editor.save(draft.value, in: layer) } else { try editor.save(draft, in: layer) }
        }
    }

    func delete(from container: StoreContainer?) async -> Bool {
        await write(to: container) { [draft, layer] in try $0.delete(draft.original, in: layer) }
    }

    private func write(to container: StoreContainer?, _ body: @escaping @Sendable (Editor) throws -> Void) async -> Bool
    {
        guard !isSaving else { return false }
        isSaving = true
        defer { isSaving = false }
        do {
            guard let container else { throw AmbitError.noSource }
            try await container.openStore().edit(body)
            error = nil
        } catch {
            self.error = AmbitError(error)
        }
        return error == nil
    }
}
