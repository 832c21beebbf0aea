import AmbitServer
import AmbitStore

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
            Option("measure", "FIELD", help: "Add a summary and a histogram of this field"),
            Option("bins", "layer|view", help: "Whether the bins cover the layer (default) or the values in view"),
            Option("category", "FIELD", help: "Count the records for each value of this field"),
            Option("sort", "FIELD[:desc]", help: "The order of the rows (default: as they were added)"),
            Option("limit", "N", help: "How many rows to list (default: 50)"),
            Option("dots", "N", help: "In JSON, give every place as a dot if at most N are in view"),
            Option("flagged", "N", help: "In JSON, give up to N of the fixes that are left out of the lines"), .json,
        ],
        examples: [
            "ambit view trees.ambit --bbox -118.2,34.1,-118.1,34.2 --zoom 13",
            "ambit view trees.ambit --where \"height >= 20 AND genus IN ('Acer', 'Quercus')\" --measure height",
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
}
