import AmbitFormats
import AmbitStore

extension Command {
    static let restore = Command(
        name: "restore", summary: "Bring back what an import or a refresh removed or overwrote",
        details: """
            It also takes away what that import added to the same layers, and keeps that as a revision in its turn.
            What has been edited in the store stays as it is.
            """,
        operands: "STORE", operandCount: 1...1,
        options: [
            Option(
                "revision", "NUMBER", help: "The revision to restore (default: that of the latest import or refresh)"),
            Option("list", help: "List the revisions, and change nothing"), .json,
        ],
        examples: [
            "ambit restore garden.ambit", "ambit restore garden.ambit --list",
            "ambit restore garden.ambit --revision 3",
        ]
    ) { arguments in
        let number = try arguments["revision"].map { text in
            guard let number = Int(text) else {
                throw AmbitError.wrongCall("--revision is \(text.quoted); expected a number that --list gives.")
            }
            return number
        }
        let store = try arguments.existingStore()
        let revisions =
            try arguments.has("list") ? store.read { try $0.revisions() } : [store.restoreNow(revision: number)]
        if arguments.has("json") {
            Output.result(json: RevisionList(revisions: revisions))
        } else if arguments.has("list") {
            Output.result(RevisionList(revisions: revisions).text)
        } else {
            let (removed, updated) = (revisions[0].removed, revisions[0].updated)
            Output.result(
                "Restored revision \(revisions[0].id): \(removed.counting("removed record")), and the values of \(updated.counting("other"))."
            )
        }
        return 0
    }
}

private struct RevisionList: JSONValue {
    let revisions: [Revision]

    var text: String {
        guard !revisions.isEmpty else { return "There is nothing to restore." }
        let rows: [[String]] = revisions.map {
            [
                String($0.id), Timestamp($0.date).iso, $0.isRestore ? "restore" : "import", $0.removed.grouped,
                $0.updated.grouped, $0.layers.joined(separator: ", "),
            ]
        }
        return Table([["REVISION", "TIME", "BY", "REMOVED", "UPDATED", "LAYERS"]] + rows, rightAligned: [3, 4]).text
    }

    func write(to json: inout JSONWriter) {
        json.object { json in
            json.objects("revisions", revisions) { json, revision in
                json.member("id", revision.id)
                json.member("time", revision.date)
                json.member("by", revision.isRestore ? "restore" : "import")
                json.member("layers", revision.layers)
                json.member("removed", revision.removed)
                json.member("updated", revision.updated)
            }
        }
    }
}
