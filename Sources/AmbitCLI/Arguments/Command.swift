import AmbitStore
import Foundation

/// One of `ambit`'s commands. Its help and its parsing both come from this description.
struct Command: Sendable {
    struct Option: Sendable {
        let name: String
        /// What the help calls its value. A switch has none.
        let value: String?
        /// Its short form, after one dash.
        let letter: String?
        let help: String

        init(_ name: String, _ value: String? = nil, letter: String? = nil, help: String) {
            (self.name, self.value, self.letter, self.help) = (name, value, letter, help)
        }

        static let json = Option("json", help: "Print JSON, for scripts")
    }

    let name: String
    let summary: String
    var details: String?
    /// What the help calls the arguments that are not options, and how many it takes.
    let operands: String
    let operandCount: ClosedRange<Int>
    let options: [Option]
    let examples: [String]
    /// Returns the exit status.
    let run: @Sendable (Arguments) throws -> Int32

    var usage: String { "ambit \(name) \(operands) [OPTIONS]" }

    var optionsWithHelp: [Option] { options + [Option("help", help: "Show this help")] }

    var help: String {
        let rows = optionsWithHelp.map {
            ["  \($0.letter.map { "-\($0), " } ?? "")--\($0.name) \($0.value ?? "")", $0.help]
        }
        let sections = [
            "\(summary).", details, "Usage: \(usage)", "Options:\n\(Table(rows).text)",
            "Examples:\n" + examples.map { "  " + $0 }.joined(separator: "\n"),
        ]
        return sections.compactMap { $0 }.joined(separator: "\n\n")
    }
}

extension AmbitError {
    static func wrongCall(_ message: String) -> AmbitError { AmbitError(.invalidRequest, message) }
}

/// The words after a command's name, sorted into operands and options.
struct Arguments {
    private(set) var operands: [String] = []
    /// In the order given. A switch has an empty value.
    private(set) var options: [(name: String, value: String)] = []

    init(_ words: ArraySlice<String>, for command: Command) throws {
        var words = words
        while let word = words.popFirst() {
            if word == "--" {
                operands += words
                break
            }
            guard word.hasPrefix("-"), word != "-" else {
                operands.append(word)
                continue
            }
            let parts = word.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false).map(String.init)
            if parts[0] == "--help" || parts[0] == "-h" {
                options.append(("help", ""))
                return
            }
            guard
                let option = command.options.first(where: {
                    "--" + $0.name == parts[0] || $0.letter.map { "-" + $0 } == parts[0]
                })
            else {
                let advice = suggestion(for: parts[0], among: command.options.map { "--" + $0.name })
                throw AmbitError.wrongCall("ambit \(command.name) has no option \(parts[0].quoted). \(advice)")
            }
            guard let placeholder = option.value else {
                guard parts.count == 1 else { throw AmbitError.wrongCall("\(parts[0]) takes no value.") }
                options.append((option.name, ""))
                continue
            }
            // A value may start with one dash, as a western longitude does.
            guard
                let value = parts.count > 1 ? parts[1] : words.first?.hasPrefix("--") == false ? words.popFirst() : nil
            else {
                throw AmbitError.wrongCall("\(parts[0]) needs a value: \(parts[0]) \(placeholder).")
            }
            options.append((option.name, value))
        }
        guard command.operandCount.contains(operands.count) else {
            let problem =
                operands.count < command.operandCount.lowerBound
                ? "Something is missing"
                : "\(operands[command.operandCount.upperBound].quoted) is one argument too many"
            throw AmbitError.wrongCall("\(problem). Usage: \(command.usage)")
        }
    }

    subscript(name: String) -> String? { all(name).last }

    func all(_ name: String) -> [String] { options.filter { $0.name == name }.map(\.value) }

    func has(_ name: String) -> Bool { self[name] != nil }

    func choice<Choice: RawRepresentable<String> & CaseIterable>(_ name: String) throws -> Choice? {
        guard let text = self[name] else { return nil }
        if let choice = Choice(rawValue: text) { return choice }
        throw AmbitError.wrongCall(
            "--\(name) cannot be \(text.quoted). \(suggestion(for: text, among: Choice.allCases.map(\.rawValue)))")
    }

    /// Opens the store that the first operand names, which must exist.
    func existingStore() throws -> Store { try Store(existingAt: URL(filePath: operands[0])) }
}

extension Store {
    convenience init(existingAt url: URL) throws {
        var options = Options.forAnyApp
        options.createsFile = false
        try self.init(at: url, options: options)
    }
}
