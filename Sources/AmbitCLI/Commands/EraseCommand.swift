import AmbitServer
import AmbitStore

extension Command {
    static let erase = Command(
        name: "erase", summary: "Remove records for good, so that no byte of them stays in the file",
        details:
            "A selection also takes its records out of the trash. Without --yes, it only says what it would erase.",
        operands: "STORE", operandCount: 1...1,
        options: selectionOptions + [
            Option("bbox", "W,S,E,N", help: "Only records in this box, in degrees"),
            Option("id", "ID", help: "Also this record, such as 1-42; repeat it for several"),
            Option(
                "trash", help: "Also all deleted records, and all that imports have removed, overwritten or skipped"),
            Option("messages", help: "Also all the trackers' messages that ambit messages lists"),
            Option("yes", help: "Erase them. It cannot be undone"), .json,
        ],
        examples: [
            "ambit erase years.ambit --bbox 2.34,48.85,2.36,48.87",
            "ambit erase years.ambit --from 2024-03-09 --to 2024-03-10 --yes", "ambit erase years.ambit --trash --yes",
        ]
    ) { arguments in
        let request = try ErasureRequest(arguments.options.filter { $0.name != "json" }, prefix: "--")
        let outcome = try request.perform(in: arguments.existingStore())
        if arguments.has("json") {
            Output.result(json: outcome)
        } else if outcome.isErased {
            Output.result("Erased \(outcome.report).")
        } else {
            Output.result("This would erase \(outcome.report). Nothing was changed; add --yes to erase for good.")
        }
        return 0
    }
}
