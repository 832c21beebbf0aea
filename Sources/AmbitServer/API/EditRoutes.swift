import AmbitFormats
import AmbitStore

extension Route {
    /// The routes that write. Each request is one transaction. A recorder's fixes are no step to undo.
    static func edits(to store: Store) -> [Route] {
        @Sendable func perform(_ operation: EditRequest.Operation, _ request: Request, id: String? = nil) throws
            -> Response
        {
            let edit = try request.body.isEmpty ? EditRequest() : request.decoded(EditRequest.self)
            return Response(
                status: operation == .add ? 201 : 200,
                json: try store.editNow(undoable: operation != .append) {
                    try edit.perform(operation, id: id, with: $0)
                })
        }
        @Sendable func reverse(_ direction: UndoHistory.Direction) throws -> Response {
            let wasDone = try store.reverseNow(direction)
            return Response { json in
                json.member("done", wasDone)
                json.member("can_undo", store.canUndo)
                json.member("can_redo", store.canRedo)
            }
        }
        return [
            Route("POST", "/api/records") { request, _ in try perform(.add, request) },
            Route("PATCH", "/api/records/{id}") { try perform(.update, $0, id: $1) },
            Route("DELETE", "/api/records/{id}") { try perform(.delete, $0, id: $1) },
            Route("POST", "/api/records/{id}/restore") { try perform(.restore, $0, id: $1) },
            Route("POST", "/api/fixes") { request, _ in try perform(.append, request) },
            Route("POST", "/api/fields") { request, _ in try perform(.addField, request) },
            Route("POST", "/api/edits") { request, _ in
                let edits = try request.decoded([EditRequest].self)
                let outcomes = try store.editNow { editor in
                    var outcomes: [EditRequest.Outcome] = []
                    for edit in edits {
                        do {
                            outcomes.append(try edit.perform(edit.namedOperation(), id: nil, with: editor))
                        } catch let error as AmbitError {
                            throw AmbitError(error.kind, about: error.subject, "Edit \(outcomes.count + 1): \(error)")
                        }
                    }
                    return outcomes
                }
                return Response(json: outcomes)
            },
            Route("POST", "/api/undo") { _, _ in try reverse(.undo) },
            Route("POST", "/api/redo") { _, _ in try reverse(.redo) },
        ]
    }
}
