// swift-tools-version: 6.0
import Foundation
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
        .library(name: "Ambit", targets: ["Ambit"]),
        .library(name: "AmbitUI", targets: ["AmbitUI"]),
        .executable(name: command, targets: ["AmbitCLI"]),
    ],
    targets: [
        .target(name: "AmbitGeometry"),
        .target(
            name: "AmbitIndex",
            dependencies: ["AmbitGeometry", .target(name: "CCollation", condition: .when(platforms: [.linux]))]),
        .target(name: "AmbitStore", dependencies: ["AmbitIndex", "AmbitGeometry", "CSQLite"]),
        .target(
            name: "AmbitFormats",
            dependencies: [
                "AmbitStore", "AmbitIndex", "CLibXML2", "CZlib",
                .target(name: "CUchardet", condition: .when(platforms: [.linux])),
            ],
            linkerSettings: [.linkedLibrary("iconv", .when(platforms: [.iOS, .macOS, .macCatalyst, .visionOS]))]),
        .target(name: "AmbitHistory", dependencies: ["AmbitStore", "AmbitIndex"]),
        .target(
            name: "Ambit", dependencies: ["AmbitStore", "AmbitFormats", "AmbitHistory"],
            resources: [.copy("PrivacyInfo.xcprivacy")]),
        .target(name: "AmbitExplorer", dependencies: ["AmbitStore", "AmbitFormats", "AmbitHistory", "AmbitIndex"]),
        .target(name: "AmbitUI", dependencies: ["Ambit", "AmbitExplorer"]),
        .target(
            name: "AmbitServer",
            dependencies: ["AmbitExplorer", "AmbitFormats", "AmbitHistory", "AmbitStore", "CMicrohttpd"],
            plugins: ["EmbedPage"]),
        .executableTarget(
            name: "AmbitCLI",
            dependencies: ["AmbitServer", "AmbitFormats", "AmbitHistory", "AmbitStore", "CLibArchive", "CProj"]),

        .systemLibrary(name: "CSQLite", providers: [.apt(["libsqlite3-dev"])]),
        .systemLibrary(name: "CCollation"),
        .systemLibrary(name: "CLibXML2", pkgConfig: libxml2, providers: [.apt(["libxml2-dev"])]),
        .systemLibrary(name: "CUchardet", providers: [.apt(["libuchardet-dev"])]),
        .systemLibrary(name: "CZlib", providers: [.apt(["zlib1g-dev"])]),
        commandLibrary("CLibArchive", formula: "libarchive"),
        commandLibrary("CProj", formula: "proj"),
        commandLibrary("CMicrohttpd", formula: "libmicrohttpd"),

        .plugin(name: "EmbedPage", capability: .buildTool(), dependencies: ["EmbedFiles"]),
        .executableTarget(name: "EmbedFiles", path: "Plugins/EmbedFiles"),
        .executableTarget(name: "ambit-bench", dependencies: ["Ambit", "CSQLite"], path: "Benchmarks/AmbitBench"),

        .testTarget(name: "StoryTests", dependencies: ["Ambit", "AmbitUI"], packageAccess: false),
        .testTarget(name: "AmbitUITests", dependencies: ["AmbitUI", "CSQLite"]),
        .testTarget(name: "AmbitGeometryTests", dependencies: ["AmbitGeometry"]),
        .testTarget(
            name: "AmbitTests",
            dependencies: ["Ambit", "AmbitExplorer", "AmbitHistory", "AmbitServer", "CSQLite", "CZlib"],
            exclude: ["Store/Formats"]),
    ]
)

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

// Thread Sanitizer needs a build of its own, so `make test` leaves out of it all that the concurrency tests do not use.
if Context.environment["AMBIT_RACES"] != nil {
    let used = ["Live/ConcurrencyTests.swift", "Support/Dice.swift", "Support/Scratch.swift"]
    let others = try FileManager.default.subpathsOfDirectory(atPath: Context.packageDirectory + "/Tests/AmbitTests")
        .filter { $0.contains(".") && !used.contains($0) }
    let unused = ["AmbitExplorer", "AmbitUI", "AmbitServer"]
    package.products = []
    package.targets = package.targets.filter { [.regular, .system].contains($0.type) && !unused.contains($0.name) }
    package.targets.append(.testTarget(name: "AmbitTests", dependencies: ["Ambit", "CSQLite"], exclude: others))
}
