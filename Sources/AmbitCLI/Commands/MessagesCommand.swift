import AmbitServer
import AmbitStore
import Foundation

extension Command {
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
            // A message may hold anything, and must not steer a terminal.
            if isatty(STDOUT_FILENO) == 1 {
                Output.result(String(decoding: body, as: UTF8.self).printable)
            } else {
                Output.result(bytes: body)
            }
            return 0
        }
        let messages = try store.read { try $0.trackerMessages(limit: limit) }
        if arguments.has("json") { Output.result(json: messages) } else { Output.result(describe(messages)) }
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
