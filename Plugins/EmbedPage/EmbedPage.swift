import Foundation
import PackagePlugin

/// Builds the files of `Web`, and Leaflet, into the server, so that the binary needs nothing beside it.
@main
struct EmbedPage: BuildToolPlugin {
    func createBuildCommands(context: PluginContext, target: any Target) throws -> [Command] {
        let root = context.package.directoryURL
        let web = root.appending(path: "Web")
        let page = try FileManager.default.subpathsOfDirectory(atPath: web.path).map { web.appending(path: $0) }
            .filter { ["html", "css", "js", "json", "svg"].contains($0.pathExtension) }.sorted { $0.path < $1.path }
        // SwiftPM runs this for every package that depends on Ambit, so it must not fail where Leaflet is missing.
        // The command that it gives runs only if the server is built, and then says what is missing.
        let folders = [URL(filePath: "/usr/share/javascript/leaflet"), root.appending(path: ".cache/leaflet")]
        let folder = folders.first { isPresent($0.appending(path: "leaflet.js")) } ?? folders[0]
        let inputs = page + ["leaflet.js", "leaflet.css"].map { folder.appending(path: $0) }
        let output = context.pluginWorkDirectoryURL.appending(path: "EmbeddedFiles.swift")
        return [
            .buildCommand(
                displayName: "Embedding the web map", executable: try context.tool(named: "EmbedFiles").url,
                arguments: ([output, web] + inputs).map(\.path), inputFiles: inputs.filter(isPresent),
                outputFiles: [output])
        ]
    }

    private func isPresent(_ file: URL) -> Bool { FileManager.default.fileExists(atPath: file.path) }
}
