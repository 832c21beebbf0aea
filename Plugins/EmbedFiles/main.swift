import Foundation

// Usage: EmbedFiles OUTPUT ROOT FILE...
// Writes a Swift function that gives each text file by its path under ROOT, or else by its name.
// String literals compile in no time; byte arrays do not.
let root = CommandLine.arguments[2] + "/"
var source = "func embeddedFile(named name: String) -> StaticString? {\n    switch name {\n"
for path in CommandLine.arguments.dropFirst(3) {
    guard FileManager.default.fileExists(atPath: path) else {
        print("error: \(path) is missing. Run `make build`, or install the package libjs-leaflet.")
        exit(1)
    }
    let name = path.hasPrefix(root) ? String(path.dropFirst(root.count)) : URL(filePath: path).lastPathComponent
    source +=
        "    case \(name.debugDescription): \(try String(contentsOfFile: path, encoding: .utf8).debugDescription)\n"
}
source += "    default: nil\n    }\n}\n"
try source.write(toFile: CommandLine.arguments[1], atomically: true, encoding: .utf8)
