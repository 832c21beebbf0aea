import AmbitFormats
import AmbitStore

extension Command {
    static let retype = Command(
        name: "retype", summary: "Make a field that odd values turned to text a field of numbers",
        details: "Values that are no numbers stay as they are written, and count as no value.",
        operands: "STORE FIELD", operandCount: 2...2,
        options: [Option("layer", "NAME", help: "The layer, if the store has several")],
        examples: ["ambit retype trees.ambit height"]
    ) { arguments in
        let (store, field) = (try arguments.existingStore(), arguments.operands[1])
        let odd = try store.convertToNumbersNow(field: field, in: store.onlyLayer(chosenBy: arguments))
        Output.result(
            "\(field.quoted) now holds numbers." + (odd == 0 ? "" : " Kept as written: \(odd.counting("other value")).")
        )
        return 0
    }
}

extension Store {
    /// The layer that `--layer` names, or else the only one.
    func onlyLayer(chosenBy arguments: Arguments) throws -> String {
        if let name = arguments["layer"] { return try nameOfLayer(name) }
        let names = try readLayers().map(\.name)
        guard names.count == 1 else {
            throw AmbitError.wrongCall("Say which layer with --layer. \(suggestion(for: "", among: names))")
        }
        return names[0]
    }
}
