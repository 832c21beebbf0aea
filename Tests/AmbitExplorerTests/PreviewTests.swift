import Ambit
import AmbitExplorer
import AmbitFormats
import Foundation
import Testing

@testable import TestSupport

@Suite struct ExplorerPreviewTests {
    /// Imports a file with one correction after each preview, confirms the last, and returns them all.
    private func previews(of file: Data, in scratch: Scratch, corrections: [[String: String]]) throws
        -> [PreviewContent]
    {
        let store = try scratch.open()
        var shown: [PreviewContent] = []
        let origin = Origin(upload: try scratch.file("upload", file), named: "data.csv")
        _ = try Explorer(store: store).importSource(
            origin, form: ImportForm([:]),
            review: { preview in
                let layers = try store.readLayers()
                #expect(layers.isEmpty)
                shown.append(preview)
                return shown.count > corrections.count
                    ? ImportDecision(isConfirmed: true) : ImportDecision(changes: corrections[shown.count - 1])
            })
        return shown
    }

    @Test func aTableThatTheReaderRefusesIsCorrectedOneControlAtATime() throws {
        let scratch = try Scratch()
        let text =
            "who,up,along,when\nAnn,10,20,03/04/2022 08:00\nBob,11,21,03/04/2022 08:05\nAnn,10,20,03/04/2022 08:10"
        let corrections = [
            ["latitude": "up"], ["longitude": "along"], ["dates": "dmy"], ["as": "track"], ["mover": #"["who"]"#],
        ]
        let shown = try previews(of: Data(text.utf8), in: scratch, corrections: corrections)
        #expect(shown.map(\.canImport) == [false, false, false, true, true, true])
        #expect(shown.allSatisfy { $0.problem?.contains("--") != true })
        #expect(shown[5].controls.map(\.chosen) == ["track", "up", "along", #"["when"]"#, "[]", #"["who"]"#, "UTF-8"])
        let rows = try scratch.sql("SELECT device, latitude, date(time, 'unixepoch') FROM data ORDER BY time LIMIT 2")
        #expect(rows == ["Ann|10.0|2022-04-03", "Bob|11.0|2022-04-03"])
    }

    @Test func anEncodingIsOverruledAndAnUnknownOneCanBeChangedBack() throws {
        let scratch = try Scratch()
        let file = Data("name,lat,lon\n".utf8) + Data([0xCC, 0xE8, 0xF0]) + Data(",1,2".utf8)
        let shown = try previews(
            of: file, in: scratch, corrections: [["encoding": "none"], ["encoding": "WINDOWS-1251"]])
        #expect(!shown[1].canImport && shown[2].rows == [["Мир", "1", "2"]])
        #expect(try scratch.sql("SELECT name FROM data") == ["Мир"])
    }
}
