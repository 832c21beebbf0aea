import AmbitFormats
import AmbitStore

extension Command {
    static let roles = Command(
        name: "roles", summary: "Show or choose which field is a layer's name, time, picture, area and so on",
        details:
            "The roles are \(FieldRole.allCases.map(\.rawValue).joined(separator: ", ")). ROLE= gives a role to no field.",
        operands: "STORE [ROLE=FIELD...]", operandCount: 1...Int.max,
        options: [Option("layer", "NAME", help: "The layer, if the store has several")],
        examples: ["ambit roles garden.ambit", "ambit roles garden.ambit name=Taxon_Name area=Bed picture="]
    ) { arguments in
        let choices = try arguments.operands.dropFirst().map(choice)
        let store = try arguments.existingStore()
        let names = try store.readLayers().map(\.name)
        let chosen = try arguments["layer"].map { [try store.nameOfLayer($0)] } ?? names
        if !choices.isEmpty { try store.setRolesNow(choices, in: store.onlyLayer(chosenBy: arguments)) }
        let tables = try store.readLayers().filter { chosen.contains($0.name) }.map { layer in
            "\(layer.name.printable):\n"
                + Table(FieldRole.allCases.map { ["  " + $0.rawValue, layer.roles[$0] ?? "-"] }).text
        }
        Output.result(
            tables.isEmpty ? "The store is empty. Add a file with ambit import." : tables.joined(separator: "\n\n"))
        return 0
    }

    private static func choice(_ text: String) throws -> (role: FieldRole, field: String?) {
        let parts = text.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false).map(String.init)
        guard parts.count == 2 else {
            throw AmbitError.wrongCall("\(text.quoted) is not a choice; expected one like area=Bed.")
        }
        guard let role = FieldRole(rawValue: parts[0].lowercased()) else {
            throw AmbitError.wrongCall(
                "There is no role \(parts[0].quoted). \(suggestion(for: parts[0], among: FieldRole.allCases.map(\.rawValue)))"
            )
        }
        return (role, parts[1].isEmpty ? nil : parts[1])
    }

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
