import AmbitFormats
import AmbitStore
import Foundation

extension Serving {
    /// Opens the page in the user's browser. `workspace` must last until the browser has started.
    ///
    /// Anyone on the machine can read a command line. So with a token, the browser is given a file that only its
    /// owner can read, which sends it on to the page.
    static func openBrowser(at address: String, token: String?, using workspace: Workspace) {
        #if os(macOS)
            let opener = "open"
        #else
            let opener = "xdg-open"
        #endif
        let environment = ProcessInfo.processInfo.environment
        let advice = "No browser could be opened. Go to the address above."
        let process = Process()
        process.executableURL = URL(filePath: "/usr/bin/env")
        // A browser outlives Ambit, and hands its environment to whatever it starts.
        process.environment = environment.filter { !($0.key.hasPrefix("AMBIT_") && $0.key.contains("TOKEN")) }
        (process.standardOutput, process.standardError) = (FileHandle.nullDevice, FileHandle.nullDevice)
        process.terminationHandler = {
            if $0.terminationReason == .exit, $0.terminationStatus != 0 { Output.remark(advice) }
        }
        do {
            let target = try token.map { try redirect(to: "\(address)?token=\($0.percentEncoded())", in: workspace) }
            process.arguments = [environment["BROWSER"] ?? opener, target?.absoluteString ?? address]
            try process.run()
        } catch {
            Output.remark(advice)
        }
    }

    private static func redirect(to address: String, in workspace: Workspace) throws -> URL {
        let file = try OutputFile(creating: workspace.newFolder().appending(path: "open.html"))
        let page = """
            <!DOCTYPE html>
            <meta charset="utf-8">
            <meta http-equiv="refresh" content="0; url=\(address)">
            <title>Ambit</title>
            <a href="\(address)">Open the map</a>

            """
        try file.write(Data(page.utf8))
        return file.url
    }
}
