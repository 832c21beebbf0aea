import AmbitFormats
import AmbitServer
import AmbitStore
import Foundation

extension Command {
    static let check = Command(
        name: "check", summary: "Check a store's file, rows and index", operands: "STORE", operandCount: 1...1,
        options: [Option("repair", help: "First rebuild the index from the rows, and take up a restored dump"), .json],
        examples: ["ambit check trees.ambit", "ambit check trees.ambit --repair"]
    ) { arguments in
        if arguments.has("repair") { try Store.markIfRestored(at: URL(filePath: arguments.operands[0])) }
        let store = try arguments.existingStore()
        if arguments.has("repair") { try store.repair() }
        let problems = try store.check()
        if arguments.has("json") {
            let list: [JSONObject] = problems.map {
                ["layer": $0.layer, "message": $0.message, "repairable": $0.isRepairable]
            }
            Output.result(object: ["ok": problems.isEmpty, "problems": list])
        } else if problems.isEmpty {
            Output.result(
                "\(arguments.has("repair") ? "Rebuilt the index. " : "")The file, its rows and its index are sound.")
        } else {
            for problem in problems {
                Output.result((problem.layer.map { "Layer \($0.quoted): " } ?? "") + problem.message)
            }
            if problems.contains(where: \.isRepairable) {
                Output.result("ambit check --repair rebuilds the index from the rows.")
            }
        }
        return problems.isEmpty ? 0 : 1
    }

    static let backup = Command(
        name: "backup", summary: "Copy a store to a new file, even while it is in use", operands: "STORE FILE",
        operandCount: 2...2, options: [], examples: ["ambit backup years.ambit years-2025-03.ambit"]
    ) { arguments in
        let (file, interruption) = (URL(filePath: arguments.operands[1]), Interruption.shared)
        try arguments.existingStore().backUpNow(to: file) { interruption.hasHappened }
        Output.remark("Copied \(arguments.operands[0].printable) to \(arguments.operands[1].printable).")
        return 0
    }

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
            Output.result(object: outcome.json)
        } else if outcome.isErased {
            Output.result("Erased \(outcome.report).")
        } else {
            Output.result("This would erase \(outcome.report). Nothing was changed; add --yes to erase for good.")
        }
        return 0
    }

    static let messages = Command(
        name: "messages", summary: "List the trackers' messages that gave no record, or print one",
        details: "With an ID, it prints that message as it was sent. ambit erase --messages removes them all.",
        operands: "STORE [ID]", operandCount: 1...2,
        options: [Option("limit", "N", help: "How many to list, the latest first (default: 50)"), .json],
        examples: ["ambit messages years.ambit", "ambit messages years.ambit 7 > message.json"]
    ) { arguments in
        let limit = try ViewParameters(arguments.options.filter { $0.name == "limit" }, prefix: "--").query().limit
        let store = try arguments.existingStore()
        if arguments.operands.count == 2 {
            let body = try store.readTrackerMessage(arguments.operands[1])
            // A message may hold anything, and its escape sequences must not reach a terminal.
            if isatty(STDOUT_FILENO) == 1 {
                Output.result(String(decoding: body, as: UTF8.self).printable)
            } else {
                Output.result(bytes: body)
            }
            return 0
        }
        let messages = try store.read { try $0.trackerMessages(limit: limit) }
        if arguments.has("json") { Output.result(object: messages.json) } else { Output.result(describe(messages)) }
        return 0
    }

    private static func describe(_ messages: TrackerMessages) -> String {
        guard messages.count > 0 else { return "The store keeps no messages from trackers." }
        let rows = messages.latest.map { message in
            [
                String(message.id), Timestamp(seconds: message.received.timeIntervalSince1970.rounded(.down)).iso,
                message.tracker, message.size.grouped, message.reason, String(message.excerpt.prefix(60)),
            ]
        }
        let table = Table([["ID", "RECEIVED", "TRACKER", "BYTES", "REASON", "START"]] + rows, rightAligned: [0, 3])
        return table.text
            + "\n\n\(messages.count.counting("message")), in \(messages.size.grouped) of \(messages.sizeLimit.grouped) bytes."
    }
}
