import AmbitStore
import Foundation

#if !FUZZING
    @main
#endif
enum AmbitCommand {
    static let version = "0.1.0"
    static let commands: [Command] = [
        .open, .import, .refresh, .restore, .skipped, .info, .roles, .retype, .view, .timeline, .places, .visits,
        .review, .heat, .people, .correct, .zones, .export, .serve,
        .messages,
        .erase, .check, .backup,
        .completions,
    ]

    static var help: String {
        """
        Ambit keeps places, tracks and shapes in one SQLite file, and shows millions of them on a map at once.

        Usage: ambit COMMAND [OPTIONS]

        Commands:
        \(Table(commands.map { ["  " + $0.name, $0.summary] }).text)

        Examples:
          ambit open trees.csv
          ambit import walks.ambit *.gpx --layer walks
          ambit view trees.ambit --where "height >= 20" --sort height:desc

        ambit COMMAND --help describes a command, and ambit --version prints the version.
        """
    }

    /// Exits with 0 for success, 1 for a failure and 2 for a wrong call.
    static func main() {
        // A write past the file size limit then fails with an error, and does not kill the process, so the partial file
        // can be removed.
        signal(SIGXFSZ, SIG_IGN)
        do {
            exit(try run(CommandLine.arguments.dropFirst()))
        } catch is CancellationError {
            Output.remark("ambit: interrupted. Nothing was changed.")
        } catch {
            Output.remark("ambit: \(error)")
            if (error as? AmbitError)?.isCallerError == true { exit(2) }
        }
        exit(1)
    }

    private static func run(_ words: ArraySlice<String>) throws -> Int32 {
        guard let first = words.first else {
            Output.remark(help)
            return 2
        }
        if first == "--version" {
            Output.result("ambit \(version)")
        } else if ["--help", "-h", "help"].contains(first) {
            Output.result(try words.dropFirst().first.map { try command(named: $0).help } ?? help)
        } else {
            let command = try command(named: first)
            let arguments = try Arguments(words.dropFirst(), for: command)
            guard arguments.has("help") else { return try command.run(arguments) }
            Output.result(command.help)
        }
        return 0
    }

    private static func command(named name: String) throws -> Command {
        if let command = commands.first(where: { $0.name == name }) { return command }
        if FileManager.default.fileExists(atPath: name) {
            throw AmbitError.wrongCall(
                "\(name.quoted) is a file, not a command. Did you mean: ambit open \(name.printable)")
        }
        let candidates = name.hasPrefix("-") ? ["--help", "--version"] : commands.map(\.name)
        throw AmbitError.wrongCall("There is no command \(name.quoted). \(suggestion(for: name, among: candidates))")
    }
}

extension Command {
    static let completions = Command(
        name: "completions", summary: "Print the script that completes commands and options in a shell",
        operands: "bash|zsh|fish", operandCount: 1...1, options: [],
        examples: ["source <(ambit completions bash)", "ambit completions fish | source"]
    ) { arguments in
        let name = arguments.operands[0]
        guard let shell = Shell(rawValue: name) else {
            throw AmbitError.wrongCall(
                "There are no completions for \(name.quoted). \(suggestion(for: name, among: Shell.allCases.map(\.rawValue)))"
            )
        }
        Output.result(shell.script(completing: AmbitCommand.commands))
        return 0
    }
}
