import AmbitFormats
import AmbitServer
import AmbitStore
import Foundation

extension Command {
    static let selectionOptions = [
        Option("layer", "NAME", help: "Only this layer; repeat it for several"),
        Option("where", "EXPRESSION", help: "Only records that meet a condition"),
        Option("search", "TEXT", help: "Only records with words that start like these, in any case or accent"),
        Option("from", "TIME", help: "Only records at this time or later; for tracks a bare date is a local day"),
        Option("to", "TIME", help: "Only records before this time"),
    ]

    static let view = Command(
        name: "view", summary: "Show what a map, a chart and a list would show", operands: "STORE", operandCount: 1...1,
        options: [
            Option("bbox", "W,S,E,N", help: "The box in view, in degrees (default: everywhere)"),
            Option("zoom", "Z", help: "The map's zoom, from 0 (default: the box fills 1280 x 800 points)"),
        ] + selectionOptions + [
            Option("search-field", "FIELD", help: "Search only this field; repeat it for several"),
            Option("measure", "FIELD", help: "Add a summary and a histogram of this field"),
            Option("quantile", "Q", help: "Add this quantile to the summary, such as 0.5; repeat it for several"),
            Option("bins", "BINS", help: "The histogram's bins: layer (default), view, log, or edges such as 0,10,50"),
            Option("category", "FIELD", help: "Count the records for each value of this field"),
            Option("facet", "FIELD[:BINS]", help: "Chart this field without its own conditions; repeat it for several"),
            Option("zone", "NAME", help: "The time zone of bins by day, week or month (default: UTC)"),
            Option("near", "LON,LAT", help: "List the rows nearest to this point first"),
            Option("relevance", help: "List the rows that best match the search first"),
            Option("sort", "FIELD[:desc]", help: "The order of the rows (default: as added); later ones break ties"),
            Option("limit", "N", help: "How many rows to list (default: 50)"),
            Option("density", "POINTS", help: "In JSON, give counts for cells about this wide, in place of markers"),
            Option("density-field", "FIELD", help: "In JSON, give each cell's mean or commonest value of this field"),
            Option("markers", "N", help: "The most markers (default: 300)"),
            Option("marker-field", "FIELD", help: "In JSON, give this field with each marker of one place"),
            Option("cluster-field", "FIELD", help: "In JSON, sum up this field for each marker"),
            Option("dots", "N", help: "In JSON, give every place as a dot if at most N are in view"),
            Option("flagged", "N", help: "In JSON, give up to N of the fixes that are left out of the lines"), .json,
        ],
        examples: [
            "ambit view trees.ambit --bbox -118.2,34.1,-118.1,34.2 --zoom 13",
            "ambit view trees.ambit --where \"height >= 20 AND genus IN ('Acer', 'Quercus')\" --measure height",
            "ambit view homes.ambit --where \"price < 300000\" --search \"sunny ro\" --facet price --facet kind",
            "ambit view walks.ambit --from 2024-03-01 --to 2024-04-01 --json",
        ]
    ) { arguments in
        let parameters = try ViewParameters(arguments.options.filter { $0.name != "json" }, prefix: "--")
        let store = try arguments.existingStore()
        let query = try parameters.query(in: store)
        let frame = try store.readFrame(query)
        if arguments.has("json") {
            Output.result(json: frame)
        } else {
            Output.result(FrameText(frame: frame, query: query, layers: try store.readLayers()).text)
        }
        return 0
    }

    static let info = Command(
        name: "info", summary: "Describe a store's layers, fields, roles and extent", operands: "STORE",
        operandCount: 1...1,
        options: [.json], examples: ["ambit info trees.ambit", "ambit info trees.ambit --json"]
    ) { arguments in
        let info = try StoreInfo(of: arguments.existingStore())
        if arguments.has("json") {
            Output.result(object: info.json)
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
            facts.append(["  Box", [box.west, box.south, box.east, box.north].map(\.asText).joined(separator: ",")])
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
