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
}
