import AmbitFormats
import AmbitServer
import AmbitStore
import AmbitSupport

extension ImportReport {
    var json: JSONObject {
        let files: [JSONObject] = skippedFiles.map { ["name": $0.name, "reason": $0.reason, "broken": $0.isBroken] }
        return [
            "places": places, "unplaced": unplaced, "fixes": fixes, "shapes": shapes, "updated": updated,
            "unchanged": unchanged, "skipped": skipped, "removed": removed, "kept": kept, "revision": revision,
            "layers": parts.map(\.json), "skipped_files": files, "warnings": warnings,
        ]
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
    fileprivate var json: JSONObject {
        let choices: [JSONObject] = choices.map {
            ["subject": $0.subject.rawValue, "columns": $0.columns, "candidates": $0.candidates]
        }
        return [
            "name": layer, "kind": kind.rawValue, "source": source, "format": format, "records": records,
            "position": positionFields, "time": timeField, "key": keyFields, "choices": choices,
        ]
    }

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
