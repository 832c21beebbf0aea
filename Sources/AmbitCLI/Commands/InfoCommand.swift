import AmbitServer
import AmbitStore

extension Command {
    static let info = Command(
        name: "info", summary: "Describe a store's layers, fields, roles and extent", operands: "STORE",
        operandCount: 1...1,
        options: [.json], examples: ["ambit info trees.ambit", "ambit info trees.ambit --json"]
    ) { arguments in
        let info = try StoreInfo(of: arguments.existingStore())
        if arguments.has("json") {
            Output.result(json: info)
        } else {
            let contents =
                info.layers.isEmpty ? ["The store is empty. Add a file with ambit import."] : info.layers.map(describe)
            let rejections = info.rejections.lastReason.map {
                "\(info.rejections.count.counting("message")) from trackers could not be stored. The last was from \($0.printable)."
            }
            let kept =
                info.messages.count == 0
                ? nil : "The store keeps \(info.messages.count.counting("such message")). See them with ambit messages."
            Output.result((contents + [rejections, kept].compactMap { $0 }).joined(separator: "\n\n"))
        }
        return 0
    }

    private static func describe(_ layer: Layer) -> String {
        let noun = layer.kind == .places ? "place" : layer.kind == .track ? "fix" : "shape"
        let unplaced = layer.unplacedCount == 0 ? "" : ", and \(layer.unplacedCount.grouped) without a position"
        var facts: [[String]] = []
        if let box = layer.bounds {
            facts.append(["  Box", [box.west, box.south, box.east, box.north].map(\.spelled).joined(separator: ",")])
        }
        if let period = layer.period {
            facts.append(["  Time", "\(Timestamp(period.lowerBound).iso) to \(Timestamp(period.upperBound).iso)"])
        }
        if !layer.keyFields.isEmpty { facts.append(["  Key", layer.keyFields.joined(separator: ", ")]) }
        facts += layer.credits.map { ["  Credit", $0] }
        let fields = layer.fields.map { field in
            let roles = FieldRole.allCases.filter { layer.roles[$0] == field.name }.map(\.rawValue)
            return [
                "  " + field.name, field.type.rawValue, roles.joined(separator: ", "),
                field.label == field.name.asLabel ? "" : field.label, field.column == field.name ? "" : field.column,
            ]
        }
        let header = ["  FIELD", "TYPE", "ROLE", "LABEL", "COLUMN"]
        let used = header.indices.filter { column in fields.contains { !$0[column].isEmpty } }
        let title = "\(layer.name.printable): \((layer.count - layer.unplacedCount).counting(noun))\(unplaced)"
        return [title, Table(facts).text, Table(([header] + fields).map { row in used.map { row[$0] } }).text].filter {
            !$0.isEmpty
        }.joined(separator: "\n")
    }
}
