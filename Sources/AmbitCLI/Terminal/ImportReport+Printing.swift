import AmbitFormats
import AmbitStore

extension ImportReport: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("places", places)
            json.member("unplaced", unplaced)
            json.member("fixes", fixes)
            json.member("shapes", shapes)
            json.member("updated", updated)
            json.member("unchanged", unchanged)
            json.member("skipped", skipped)
            json.objects("layers", parts) { json, part in
                json.member("name", part.layer)
                json.member("kind", part.kind.rawValue)
                json.member("source", part.source)
                json.member("format", part.format)
                json.member("records", part.records)
                json.member("position", part.positionFields)
                json.member("time", part.timeField)
                json.member("key", part.keyFields)
            }
            json.member("warnings", warnings)
        }
    }

    var text: String {
        let lines = parts.map { part in
            let choices = [
                ("position", part.positionFields), ("time", [part.timeField].compactMap { $0 }),
                ("key", part.keyFields),
            ]
            .filter { !$0.1.isEmpty }.map { "\($0): \($1.joined(separator: ", ").printable)" }
            let kind = part.kind == .track ? "a track" : part.kind.rawValue
            return
                "\(part.source): \(part.records.counting("\(part.format) record")) as \(kind) in layer \(part.layer.quoted)"
                + (choices.isEmpty ? "" : " (\(choices.joined(separator: "; ")))")
        }
        let added = [(places, "place"), (unplaced, "unplaced record"), (fixes, "fix"), (shapes, "shape")].filter {
            $0.0 > 0
        }.map { $0.counting($1) }
        let others = [(updated, "updated"), (unchanged, "unchanged"), (skipped, "skipped")].filter { $0.0 > 0 }.map {
            "\($0.grouped) \($1)"
        }
        let total = (["Added " + (added.isEmpty ? "nothing" : added.joined(separator: ", "))] + others).joined(
            separator: "; ")
        return (lines + [total + "."]).joined(separator: "\n")
    }
}
