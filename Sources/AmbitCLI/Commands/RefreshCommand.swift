import AmbitFormats
import AmbitStore
import Foundation

extension Command {
    static let refresh = Command(
        name: "refresh", summary: "Read a store's sources again, and add, update and remove records to match",
        details: """
            What was edited or deleted in the store stays so. A missing, empty or incomplete source removes nothing, and a
            track keeps its history. ambit restore brings back whatever is removed or overwritten.
            """,
        operands: "STORE", operandCount: 1...1,
        options: [Option("layer", "NAME", help: "Only the sources of this layer")] + accessOptions + [
            .json
        ],
        examples: ["ambit refresh garden.ambit", "ambit refresh garden.ambit --layer Plants --json"]
    ) { arguments in
        let (access, store) = try (ImportOptions(arguments), arguments.existingStore())
        let report = try withImportJob {
            try Importer(refreshing: store, layer: access.layer, access: access, scope: arguments.tokenScope, job: $0)
                .load(into: store)
        }
        if arguments.has("json") { Output.result(json: report) } else { Output.result(report.text) }
        return 0
    }
}

extension Command.Option {
    static let sourceHost = Self(
        "source-host", "HOST", help: "The only server that the token may go to (default: $AMBIT_SOURCE_HOST)")
}

extension Arguments {
    var tokenScope: TokenScope {
        let isFromEnvironment = !has("source-token")
        let ambient = isFromEnvironment ? ProcessInfo.processInfo.environment["AMBIT_SOURCE_HOST"] : nil
        return TokenScope(host: self["source-host"] ?? ambient, isFromEnvironment: isFromEnvironment)
    }
}
