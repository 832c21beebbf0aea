import AmbitFormats
import AmbitStore
import Foundation

extension Route {
    /// The routes that write. Each request is one transaction. Appending fixes adds no undo step.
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
            return Response(object: ["done": wasDone, "can_undo": store.canUndo, "can_redo": store.canRedo])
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
        ] + corrections(to: store)
    }
}

/// One edit as JSON. A member that is left out changes nothing, and null clears its value.
struct EditRequest {
    enum Operation: String, CaseIterable {
        case add, update, delete, restore, append
        case addField = "add_field"

        fileprivate var members: [String] {
            let content = ["lon", "lat", "geometry", "name", "description", "time", "fields"]
            return switch self {
            case .add: ["layer"] + content
            case .update: ["id"] + content
            case .delete, .restore: ["id"]
            case .append: ["layer", "fixes"]
            case .addField: ["layer", "name", "type"]
            }
        }
    }

    enum Outcome: JSONValue {
        /// The record as it now is, or as it was before it was deleted.
        case record(Record?)
        case appended(Int)
        case addedField

        func write(to json: inout JSONWriter) {
            json.object { json in
                switch self {
                case .record(let record): if let record { json.members(of: record) }
                case .appended(let count): json.member("fixes", count)
                case .addedField: break
                }
            }
        }
    }

    private var names: [String] = []
    private var values: [String: FieldValue] = [:]
    private var fields: [String: FieldValue] = [:]
    private var fixes: [EditRequest] = []
    private var geometry: Geometry?

    func namedOperation() throws -> Operation {
        let name = try text("op")
        guard let operation = Operation(rawValue: name) else {
            throw AmbitError(
                .invalidRequest, about: "op",
                "\"op\" cannot be \(name.quoted). \(suggestion(for: name, among: Operation.allCases.map(\.rawValue)))")
        }
        return operation
    }

    /// `id` is the record that the route names, if it names one.
    func perform(_ operation: Operation, id: String?, with editor: Editor) throws -> Outcome {
        try allow(["op"] + operation.members)
        if operation == .addField {
            guard let type = try FieldType(rawValue: text("type")) else {
                throw AmbitError(.invalidRequest, about: "type", "\"type\" must be number, text, boolean or time.")
            }
            try editor.addField(text("name"), type: type, to: text("layer"))
            return .addedField
        }
        let allFields = fields.merging(values.filter { ["name", "description", "time"].contains($0.key) }) { $1 }
        if operation == .append { return .appended(try editor.append(fixes.map { try $0.fix() }, to: text("layer"))) }
        let hasPosition = values["lon"] != nil || values["lat"] != nil
        guard geometry == nil || !hasPosition else {
            throw AmbitError(
                .invalidRequest, about: "geometry", "The edit has a geometry and a position; expected one.")
        }
        if operation == .add, let geometry {
            return .record(try editor.record(editor.addShape(geometry, fields: allFields, to: text("layer"))))
        }
        if operation == .add {
            return .record(try editor.record(editor.addPlace(at: position(), fields: allFields, to: text("layer"))))
        }

        let id = try RecordID(named: id ?? text("id"))
        if operation == .delete {
            let record = try editor.record(id)
            try editor.delete(id)
            return .record(record)
        }
        if operation == .restore { try editor.restore(id) } else { try editor.update(id, fields: allFields) }
        if hasPosition { try editor.move(id, to: position()) }
        if let geometry { try editor.setGeometry(of: id, to: geometry) }
        return .record(try editor.record(id))
    }

    private func fix() throws -> Fix {
        try allow(["lon", "lat", "time", "accuracy", "altitude", "speed", "device"])
        let time = try value("time", expecting: "an ISO 8601 time") { $0.string.flatMap { Timestamp(iso: $0)?.date } }
        return try Fix(
            position() ?? Coordinate(latitude: .nan, longitude: .nan), time: time, accuracy: number("accuracy"),
            altitude: number("altitude"),
            speed: number("speed"), device: value("device", expecting: "text", read: \.string))
    }

    /// A missing latitude or longitude becomes NaN, so that the store refuses it with its usual message.
    private func position() throws -> Coordinate? {
        let (latitude, longitude) = try (number("lat"), number("lon"))
        guard latitude != nil || longitude != nil || values["lat"] != values["lon"] else { return nil }
        let given = Coordinate(latitude: latitude ?? .nan, longitude: longitude ?? .nan)
        return given.wrapped ?? given
    }

    private func allow(_ allowed: [String]) throws {
        guard let unknown = names.first(where: { !allowed.contains($0) }) else { return }
        throw AmbitError(
            .invalidRequest, about: unknown,
            "The edit has no use for \(unknown.quoted). \(suggestion(for: unknown, among: allowed))")
    }

    private func number(_ name: String) throws -> Double? { try value(name, expecting: "a number", read: \.double) }

    private func text(_ name: String) throws -> String {
        guard let text = try value(name, expecting: "text", read: \.string) else {
            throw AmbitError(.invalidRequest, about: name, "The edit lacks \(name.quoted).")
        }
        return text
    }

    private func value<Value>(_ name: String, expecting expectation: String, read: (FieldValue) -> Value?) throws
        -> Value?
    {
        guard let given = values[name], given != .null else { return nil }
        guard let value = read(given) else {
            throw AmbitError(
                .wrongType, about: name, "\(name.quoted) is \(given.asText.quoted); expected \(expectation).")
        }
        return value
    }
}

extension EditRequest: Decodable {

    init(from decoder: any Decoder) throws {
        let members = try decoder.container(keyedBy: JSONKey.self)
        names = members.allKeys.map(\.stringValue).sorted()
        for name in members.allKeys {
            switch name.stringValue {
            case "fields": fields = try members.decode([String: PlainValue].self, forKey: name).mapValues(\.value)
            case "geometry": geometry = try members.decode(ShapeJSON.self, forKey: name).geometry
            case "fixes" where decoder.codingPath.count < 2:
                fixes = try members.decode([EditRequest].self, forKey: name)
            default: values[name.stringValue] = try members.decode(PlainValue.self, forKey: name).value
            }
        }
    }
}
