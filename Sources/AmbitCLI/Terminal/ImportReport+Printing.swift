import AmbitFormats
import AmbitStore
import AmbitSupport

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
            json.member("removed", removed)
            json.member("kept", kept)
            json.member("revision", revision)
            json.objects("layers", parts) { json, part in
                json.member("name", part.layer)
                json.member("kind", part.kind.rawValue)
                json.member("source", part.source)
                json.member("format", part.format)
                json.member("records", part.records)
                json.member("position", part.positionFields)
                json.member("time", part.timeField)
                json.member("key", part.keyFields)
                json.objects("choices", part.choices) { json, choice in
                    json.member("subject", choice.subject.rawValue)
                    json.member("columns", choice.columns)
                    json.member("candidates", choice.candidates)
                }
            }
            json.objects("skipped_files", skippedFiles) { json, file in
                json.member("name", file.name)
                json.member("reason", file.reason)
                json.member("broken", file.isBroken)
            }
            json.member("warnings", warnings)
        }
    }

    /// What goes to standard error.
    var remarks: [String] {
        // Every broken file is named, however many there are.
        let shown = max(20, skippedFiles.count(where: \.isBroken))
        let more = skippedFiles.count - shown
        return skippedFiles.prefix(shown).map { "skipped \($0.name): \($0.reason)" }
            + (more > 0 ? ["skipped \(more.counting("more file")); --json lists them all"] : [])
            + warnings.map { "warning: \($0)" }
    }

    var text: String {
        let lines = parts.map(\.layer).uniqued().flatMap { layer in
            let own = parts.filter { $0.layer == layer }
            guard own.count > 5 else { return own.map(\.line) }
            let formats = Set(own.map(\.format)).sorted().joined(separator: ", ")
            return [
                "\(own.count.counting("file")) (\(formats)): \(own.reduce(0) { $0 + $1.records }.counting("record")) \(own[0].destination)"
            ]
        }
        let wayBack = revision.map {
            ["What it removed or overwrote is kept as revision \($0), which ambit restore brings back."]
        }
        return (lines + [summary] + (wayBack ?? [])).joined(separator: "\n")
    }
}

extension ImportReport.Part {
    fileprivate var destination: String {
        "as \(kind == .track ? "a track" : isTable ? "a table" : kind.rawValue) in layer \(layer.quoted)"
    }

    fileprivate var line: String {
        let found = [("position", positionFields), ("time", [timeField].compactMap { $0 })]
        let choices =
            ((self.choices.isEmpty ? found : self.choices.map { ($0.subject.rawValue, $0.columns) }) + [
                ("key", keyFields)
            ])
            .filter { !$0.1.isEmpty }.map { "\($0): \($1.joined(separator: ", ").printable)" }
        return "\(source): \(records.counting("\(format) record")) \(destination)"
            + (choices.isEmpty ? "" : " (\(choices.joined(separator: "; ")))")
    }
}
