import AmbitFormats
import AmbitStore

extension Command {
    static let skipped = Command(
        name: "skipped", summary: "List the fixes and shapes that imports left out, with the reasons",
        operands: "STORE",
        operandCount: 1...1, options: [Option("limit", "NUMBER", help: "The most to list (default: 1000)"), .json],
        examples: ["ambit skipped walks.ambit", "ambit skipped walks.ambit --limit 20 --json"]
    ) { arguments in
        let text = arguments["limit"] ?? "1000"
        guard let limit = Int(text), limit >= 0 else {
            throw AmbitError.wrongCall("--limit is \(text.quoted); expected a whole number, 0 or more.")
        }
        let list = try arguments.existingStore().read {
            try SkippedList(count: $0.skippedCount(), records: $0.skippedRecords(limit: limit))
        }
        if arguments.has("json") { Output.result(json: list) } else { Output.result(list.text) }
        return 0
    }
}

private struct SkippedList: JSONValue {
    let count: Int
    let records: [SkippedRecord]

    var text: String {
        let lines = records.flatMap { ["\($0.source), \($0.place): \($0.reason)", "  " + $0.content] }.map(\.printable)
        let shown = records.count < count ? "; the first \(records.count.grouped) are listed" : ""
        return (lines + ["Imports have skipped \(count.counting("record"))\(shown)."]).joined(separator: "\n")
    }

    func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("count", count)
            json.objects("records", records) { json, record in
                json.member("layer", record.layer)
                json.member("source", record.source)
                json.member("place", record.place)
                json.member("reason", record.reason)
                json.member("content", record.content)
            }
        }
    }
}
