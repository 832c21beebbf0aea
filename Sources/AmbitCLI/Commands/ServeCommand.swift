import AmbitFormats
import AmbitServer
import AmbitStore
import AmbitSupport
import Foundation

extension Command {
    static let servingOptions = [
        Option("port", "N", help: "The port; 0 picks a free one (default: \(Serving.usualPort), or a free one)"),
        Option("host", "ADDRESS", help: "The address to listen on (default: 127.0.0.1)"),
        Option(
            "token", "SECRET", help: "A secret that requests must carry; needed beyond loopback (default: $AMBIT_TOKEN)"
        ),
        Option(
            "tracker-token", "SECRET",
            help: "A secret for phones, which can only add fixes (default: $AMBIT_TRACKER_TOKEN)"),
        Option("basemap", "URL|none", help: "A tile URL with {z}/{x}/{y} (default: OpenStreetMap), or none"),
    ]

    static let serve = Command(
        name: "serve", summary: "Serve a store's web map and HTTP API", operands: "STORE", operandCount: 1...1,
        options: servingOptions,
        examples: ["ambit serve trees.ambit", "ambit serve trees.ambit --port 0 --basemap none"]
    ) { arguments in
        try Serving(arguments).run(arguments.existingStore())
        return 0
    }
}
