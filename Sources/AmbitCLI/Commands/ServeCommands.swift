import AmbitExplorer
import AmbitFormats
import AmbitServer
import AmbitStore
import AmbitSupport
import Foundation

extension Command {
    static let servingOptions = [
        Option(
            "port", "N", help: "The port; 0 picks a free one (default: \(ServerLauncher.defaultPort), or a free one)"),
        Option("host", "ADDRESS", help: "The address to listen on (default: 127.0.0.1)"),
        Option(
            "token", "SECRET", help: "A secret that requests must carry; needed beyond loopback (default: $AMBIT_TOKEN)"
        ),
        Option(
            "tracker-token", "SECRET",
            help: "A secret for phones, which can only add fixes (default: $AMBIT_TRACKER_TOKEN)"),
        Option(
            "basemap", "URL|FILE|none",
            help: "A tile URL with {z}/{x}/{y} (default: OpenStreetMap), a raster MBTiles file, or none"),
    ]

    static let sharingOptions = [
        Option("read-only", help: "Serve a public site, which can change nothing and needs no token"),
        Option(
            "show", "LAYER", help: "A layer that it shows; repeat it for several (default: all but location history)"),
        Option("field", "[LAYER:]FIELD", help: "A field that it shows; repeat it for several (default: all)"),
        Option("embed", "SITE", help: "A site that may frame it and read its data, such as https://example.org"),
        Option(
            "time-limit", "SECONDS",
            help: "How long a visitor's query may run (default: \(VisitorPolicy.defaultTimeLimit.asText))"),
    ]

    static let serve = Command(
        name: "serve", summary: "Serve a store's web map and HTTP API", operands: "STORE", operandCount: 1...1,
        options: [Option("follow", "DATABASE", help: "Mirror an app's SQLite or Core Data file into the store, live")]
            + importOptions.filter { FollowedFile.optionNames.contains($0.name) } + servingOptions + sharingOptions,
        examples: [
            "ambit serve trees.ambit", "ambit serve trees.ambit --port 0 --basemap none",
            "ambit serve app.ambit --follow app.sqlite",
            "ambit serve trees.ambit --read-only --field name --field height --embed https://example.org",
        ]
    ) { arguments in
        let launcher = try ServerLauncher(arguments)
        guard !arguments.has("read-only") else {
            try launcher.run(readOnlyStore(arguments))
            return 0
        }
        let followed = try FollowedFile(arguments.all("follow").map { URL(filePath: $0) }, arguments)
        let store =
            try followed.isEmpty
            ? arguments.existingStore() : Store(at: URL(filePath: arguments.operands[0]), options: .forAnyApp)
        try followed.mirror(into: store) { try launcher.run(store) }
        return 0
    }

    static let open = Command(
        name: "open", summary: "Import sources if they are new or have changed, and show them on a map in the browser",
        operands: "[SOURCE|STORE...]", operandCount: 0...Int.max,
        options: [
            Option("store", "FILE", help: "The store to use (default: the first source's name with .ambit, here)"),
            Option("follow", help: "Mirror an app's SQLite or Core Data file while it runs, in place of importing it"),
            Option("no-browser", help: "Only print the map's address"),
        ] + importOptions + accessOptions + servingOptions,
        examples: [
            "ambit open trees.csv", "ambit open trees.ambit", "ambit open monday.gpx tuesday.gpx --store walks.ambit",
            "ambit open app.sqlite --follow",
        ]
    ) { arguments in
        let origins = try arguments.operands.map(Origin.init(typed:))
        let given = try origins.compactMap(\.localURL).filter(isStore)
        let sources = origins.filter { $0.localURL.map(given.contains) != true }
        let stores = Set(given + arguments.all("store").map { URL(filePath: $0) })
        guard stores.count <= 1 else {
            throw AmbitError.wrongCall(
                "One store can be open at a time, but these were given: \(listing(stores.map(\.relativePath).sorted()))."
            )
        }
        let url =
            stores.first
            ?? URL(filePath: "./\(sources.first?.stem.replacing("/", with: "_") ?? "map").ambit")
        let launcher = try ServerLauncher(arguments)

        if arguments.has("follow") {
            guard !sources.isEmpty, sources.allSatisfy({ $0.localURL != nil }) else {
                throw AmbitError.wrongCall(
                    "--follow needs the file of an SQLite database, as in ambit open app.sqlite --follow.")
            }
            let followed = try FollowedFile(sources.compactMap(\.localURL), arguments)
            let store = try Store(at: url, options: .forAnyApp)
            try followed.mirror(into: store) { try launcher.run(store, opensBrowser: !arguments.has("no-browser")) }
            return 0
        }

        var needed = sources
        if FileManager.default.fileExists(atPath: url.path), !importOptions.contains(where: { arguments.has($0.name) })
        {
            let store = try Store(at: url, options: .forAnyApp)
            needed = try sources.filter { try !store.hasImported($0) }
            if sources.count(where: { $0.localURL == nil }) > needed.count(where: { $0.localURL == nil }) {
                Output.remark(
                    "Showing what was downloaded before. ambit refresh \(url.relativePath.printable) brings it up to date."
                )
            }
        }
        if !needed.isEmpty { Output.remark(try importOrigins(needed, into: url, arguments: arguments).text) }
        try launcher.run(
            given.isEmpty ? Store(at: url, options: .forAnyApp) : Store(existingAt: url),
            opensBrowser: !arguments.has("no-browser"))
        return 0
    }

    /// Opens the store for visitors, and tells its owner what they will see.
    private static func readOnlyStore(_ arguments: Arguments) throws -> Store {
        var options = Store.Options.forAnyApp
        options.restriction = Restriction(
            layers: arguments.has("show") ? arguments.all("show") : nil,
            fields: arguments.has("field") ? arguments.all("field").filter { !$0.isEmpty } : nil)
        options.restriction?.settings = VisitorPolicy.settings
        let store = try Store(at: URL(filePath: arguments.operands[0]), options: options)
        // This also loads the indexes, which the first visitor would otherwise wait for.
        let layers = try store.readLayers()
        for layer in layers {
            let names = layer.shownFields.map(\.name.quoted).joined(separator: ", ")
            Output.remark(
                "Showing \(layer.count.counting("record")) of \(layer.name.quoted), with \(names.isEmpty ? "no fields" : names)."
            )
        }
        if layers.contains(where: \.isHistory) {
            Output.remark("Visitors can see that location history's days, stays and places, and its latest position.")
        }
        if layers.isEmpty { Output.remark("No layer is shown. Location history is shown only if --show names it.") }
        return store
    }

    private static func isStore(_ url: URL) throws -> Bool {
        do {
            _ = try Store(existingAt: url)
            return true
        } catch let error as AmbitError where error.kind == .notAStore && url.pathExtension != "ambit" {
            return false
        }
    }
}
