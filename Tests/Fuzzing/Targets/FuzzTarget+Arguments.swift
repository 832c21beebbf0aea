import AmbitFormats
import AmbitServer

@testable import AmbitCLI

extension FuzzTarget {
    /// The words of a command line, which every command reads and none runs.
    static let arguments = FuzzTarget(name: "arguments") {
        AmbitCommand.commands.flatMap(\.examples).map {
            Array($0.split(separator: " ").dropFirst(2).joined(separator: " ").utf8)
        }
            + lines(
                "s --timeout=2.5 --dates dmy -o - -- --zoom\ns --bbox -10,35,30,60 --zoom 3 --limit 5 --from 2024-03-09"
            )
    } parse: { input in
        let words = String(decoding: input, as: UTF8.self).split(separator: " ").map(String.init)
        for command in AmbitCommand.commands {
            guard let arguments = try? Arguments(words[...], for: command) else { continue }
            _ = try? ImportOptions(arguments)
            _ = try? ViewParameters(arguments.options).query()
            _ = try? HistoryRequest(arguments.options)
        }
    }
}
