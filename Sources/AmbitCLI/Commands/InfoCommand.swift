import AmbitServer
import AmbitStore

extension Command {
    static let info = Command(
        name: "info", summary: "Describe a store's layers, fields and extent", operands: "STORE", operandCount: 1...1,
        options: [.json], examples: ["ambit info trees.ambit", "ambit info trees.ambit --json"]
    ) { arguments in
        let layers = try arguments.existingStore().readLayers()
        if arguments.has("json") {
            Output.result(json: StoreInfo(layers: layers))
        } else {
            Output.result(
                layers.isEmpty
                    ? "The store is empty. Add a file with ambit import."
                    : layers.map(describe).joined(separator: "\n\n"))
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
        let fields = layer.fields.map { ["  " + $0.name, $0.type.rawValue, $0.column == $0.name ? "" : $0.column] }
        let header = ["  FIELD", "TYPE", fields.contains { !$0[2].isEmpty } ? "COLUMN" : ""]
        let title = "\(layer.name.printable): \((layer.count - layer.unplacedCount).counting(noun))\(unplaced)"
        return [title, Table(facts).text, Table([header] + fields).text].filter { !$0.isEmpty }.joined(separator: "\n")
    }
}
