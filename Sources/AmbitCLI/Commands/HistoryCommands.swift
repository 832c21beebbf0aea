import AmbitFormats
import AmbitServer
import AmbitStore
import Foundation

extension Command {
    static let timeline = Command(
        name: "timeline", summary: "List the stays, trips and distance of each day", operands: "STORE",
        operandCount: 1...1,
        options: [
            Option("from", "TIME", help: "The first day, which is a local day, or an instant"),
            Option("to", "TIME", help: "The day after the last, or an instant"),
            Option("layer", "NAME", help: "Only this track; repeat it for several"), .json,
        ],
        examples: [
            "ambit timeline history.ambit --from 2024-03-09 --to 2024-03-10", "ambit timeline history.ambit --json",
        ]
    ) { arguments in
        let request = try TimelineRequest(arguments.options.filter { $0.name != "json" }, prefix: "--")
        let timeline = try request.answer(from: arguments.existingStore())
        if arguments.has("json") {
            Output.result(json: timeline)
        } else {
            Output.result(TimelineText(timeline: timeline).text)
        }
        return 0
    }
}
