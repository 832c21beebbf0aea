import Foundation

// Usage: EmbedFiles OUTPUT FILE...
// Writes a Swift function that gives each text file by name. String literals compile in no time; byte arrays do not.
var source = "func embeddedFile(named name: String) -> StaticString? {\n    switch name {\n"
for path in CommandLine.arguments.dropFirst(2) {
    let text = try String(contentsOfFile: path, encoding: .utf8)
    source += "    case \(URL(filePath: path).lastPathComponent.debugDescription): \(text.debugDescription)\n"
}
source += "    default: nil\n    }\n}\n"
try source.write(toFile: CommandLine.arguments[1], atomically: true, encoding: .utf8)
