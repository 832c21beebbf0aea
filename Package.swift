// swift-tools-version: 6.0
import PackageDescription

// Apple's SDKs have libxml2. Asking pkg-config there could link Homebrew's macOS build into an iOS app.
#if os(macOS)
    let libxml2: String? = nil
#else
    let libxml2: String? = "libxml-2.0"
#endif

// Xcode cannot build two products whose names differ only by case. `make build` gives the command its usual name.
#if os(macOS)
    let command = "ambit-cli"
#else
    let command = "ambit"
#endif

/// A library that only the command uses. SwiftPM warns every app of each that pkg-config cannot find, so on Linux, where
/// they lie in the compiler's own paths, it is not asked.
func commandLibrary(_ name: String, formula: String) -> Target {
    #if os(macOS)
        .systemLibrary(name: name, pkgConfig: formula, providers: [.brew([formula])])
    #else
        .systemLibrary(name: name)
    #endif
}

let package = Package(
    name: "Ambit",
    platforms: [.iOS(.v17), .macOS(.v14)],
    products: [
        .library(name: "AmbitQuery", targets: ["AmbitQuery"]),
        .library(name: "AmbitMap", targets: ["AmbitMap"]),
        .library(name: "AmbitStore", targets: ["AmbitStore"]),
        .library(name: "Ambit", targets: ["Ambit"]),
        .library(name: "AmbitUI", targets: ["AmbitUI"]),
        .executable(name: command, targets: ["AmbitCLI"]),
    ],
    targets: [
        // Every product uses this module, so each brings the privacy manifest.
        .target(name: "AmbitSupport", resources: [.copy("PrivacyInfo.xcprivacy")]),
        .target(name: "AmbitGeometry"),
        .target(
            name: "AmbitIndex",
            dependencies: [
                "AmbitSupport", "AmbitGeometry",
                .target(name: "AmbitCCollation", condition: .when(platforms: [.linux])),
            ]),
        .target(name: "AmbitTracks", dependencies: ["AmbitIndex"]),
        .target(name: "AmbitQuery", dependencies: ["AmbitIndex", "AmbitTracks"]),
        .target(name: "AmbitTiles", dependencies: ["AmbitQuery"]),
        .target(name: "AmbitStore", dependencies: ["AmbitQuery", "AmbitCSQLite", "AmbitCZlib"]),
        .target(
            name: "AmbitFormats",
            dependencies: [
                "AmbitStore", "AmbitCLibXML2", "AmbitCZlib",
                .target(name: "AmbitCUchardet", condition: .when(platforms: [.linux])),
            ],
            linkerSettings: [.linkedLibrary("iconv", .when(platforms: [.iOS, .macOS, .macCatalyst, .visionOS]))]),
        .target(name: "AmbitHistory", dependencies: ["AmbitStore"]),
        .target(name: "Ambit", dependencies: ["AmbitStore", "AmbitFormats", "AmbitHistory"]),
        .target(name: "AmbitExplorer", dependencies: ["AmbitStore", "AmbitFormats", "AmbitHistory", "AmbitTiles"]),
        .target(name: "AmbitMap", dependencies: ["AmbitTiles"]),
        .target(name: "AmbitUI", dependencies: ["Ambit", "AmbitMap", "AmbitExplorer"]),
        .target(
            name: "AmbitServer",
            dependencies: [
                "AmbitExplorer", "AmbitFormats", "AmbitHistory", "AmbitStore", "AmbitCMicrohttpd", "AmbitCCairo",
                "AmbitCPNG",
            ],
            plugins: ["EmbedPage"]),
        .executableTarget(
            name: "AmbitCLI",
            dependencies: [
                "AmbitServer", "AmbitFormats", "AmbitHistory", "AmbitStore", "AmbitCLibArchive", "AmbitCProj",
                "AmbitCExif",
            ]),

        .systemLibrary(name: "AmbitCSQLite", providers: [.apt(["libsqlite3-dev"])]),
        .systemLibrary(name: "AmbitCCollation"),
        .systemLibrary(name: "AmbitCLibXML2", pkgConfig: libxml2, providers: [.apt(["libxml2-dev"])]),
        .systemLibrary(name: "AmbitCUchardet", providers: [.apt(["libuchardet-dev"])]),
        .systemLibrary(name: "AmbitCZlib", providers: [.apt(["zlib1g-dev"])]),
        commandLibrary("AmbitCLibArchive", formula: "libarchive"),
        commandLibrary("AmbitCExif", formula: "libexif"),
        commandLibrary("AmbitCProj", formula: "proj"),
        commandLibrary("AmbitCMicrohttpd", formula: "libmicrohttpd"),
        commandLibrary("AmbitCCairo", formula: "cairo"),
        commandLibrary("AmbitCPNG", formula: "libpng"),

        .plugin(name: "EmbedPage", capability: .buildTool(), dependencies: ["EmbedFiles"]),
        .executableTarget(name: "EmbedFiles", path: "Plugins/EmbedFiles"),
        .executableTarget(
            name: "ambit-bench", dependencies: ["AmbitUI", "AmbitCSQLite"], path: "Benchmarks/AmbitBench"),

        .executableTarget(name: "QueryApp", dependencies: ["AmbitQuery"], path: "Benchmarks/QueryApp"),
        .executableTarget(name: "EmptyApp", path: "Benchmarks/EmptyApp"),

        .testTarget(name: "StoryTests", dependencies: ["Ambit", "AmbitUI"], packageAccess: false),
        .testTarget(name: "TestSupport", dependencies: ["Ambit", "AmbitCSQLite"]),
        .testTarget(name: "AmbitGeometryTests", dependencies: ["AmbitGeometry"]),
        .testTarget(name: "AmbitMapTests", dependencies: ["AmbitMap"]),
        .testTarget(name: "AmbitUITests", dependencies: ["AmbitUI", "TestSupport"]),
        .testTarget(name: "ConcurrencyTests", dependencies: ["TestSupport"]),
    ]
)

// Most tests reach their module through a real store, which TestSupport makes.
let alsoUsed: [String: Target.Dependency] = [
    "Query": "AmbitServer", "Formats": "AmbitServer", "History": "AmbitServer", "Store": "AmbitExplorer",
]
for module in ["Support", "Index", "Tracks", "Query", "Tiles", "Store", "Formats", "History", "Explorer", "Server"] {
    package.targets.append(
        .testTarget(
            name: "Ambit\(module)Tests",
            dependencies: ["TestSupport", alsoUsed[module] ?? .target(name: "Ambit\(module)")],
            exclude: module == "Store" ? ["Formats"] : []))
}

// For `make fuzz`, the target that replays the fuzzer's findings becomes the fuzzer, and the command one of its libraries.
let fuzzed: [Target.Dependency] = ["Ambit", "AmbitCLI"]
if Context.environment["AMBIT_FUZZING"] == nil {
    package.targets.append(.testTarget(name: "Fuzzing", dependencies: fuzzed, exclude: ["Driver", "Findings"]))
} else {
    let sanitizers = "-sanitize=fuzzer,address"
    package.products = []
    package.targets = package.targets.map {
        $0.name == "AmbitCLI" ? .target(name: $0.name, dependencies: $0.dependencies) : $0
    }
    for target in package.targets where target.type == .regular {
        target.swiftSettings = [.unsafeFlags([sanitizers, "-enable-testing"]), .define("FUZZING")]
    }
    package.targets.append(
        .executableTarget(
            name: "Fuzzing", dependencies: fuzzed, path: "Tests/Fuzzing", exclude: ["Findings", "FindingTests.swift"],
            linkerSettings: [.unsafeFlags([sanitizers])]))
}

// `make test` optimises the libraries, so that the tests run sooner. Optimising the tests too would only take time.
if Context.environment["AMBIT_CHECKED"] != nil {
    for target in package.targets where target.type == .test { target.swiftSettings = [.unsafeFlags(["-Onone"])] }
}

// SwiftPM builds every test, whatever the filter. This leaves one test target and what it uses, for `make quick` and
// for the build with Thread Sanitizer.
if let only = Context.environment["AMBIT_TESTS"] {
    func names(usedBy name: String) -> [String] {
        let target = package.targets.first { $0.name == name }
        let plugins = (target?.plugins ?? []).compactMap { if case .plugin(let name, _) = $0 { name } else { nil } }
        let direct: [String] = (target?.dependencies ?? []).compactMap {
            switch $0 {
            case .byNameItem(let name, _), .targetItem(let name, _): name
            default: nil
            }
        }
        return [name] + (direct + plugins).flatMap(names)
    }
    let used = Set(names(usedBy: only))
    package.products = []
    package.targets = package.targets.filter { used.contains($0.name) }
}
