import Ambit
import Foundation
import Testing

@testable import AmbitFormats
@testable import AmbitSupport
@testable import TestSupport

@Suite struct SpoolTests {
    @Test func itKeepsToItsShareOfTheDisk() throws {
        let folders = ["/missing", "/var/tmp", FileManager.default.currentDirectoryPath]
        let (roomy, tight) = (Spool(in: folders, share: 0.5), Spool(in: folders, share: 1e-15))
        #expect(tight.isComplete)
        let places = [roomy, tight].map { $0.append { $0.write(array: [Int](0..<1000)) } }
        #expect(roomy.entry(at: places[0]) { try $0.readArray() } == [Int](0..<1000))
        #expect(roomy.isComplete && !tight.isComplete)
    }

    @Test(.enabled(if: FileManager.default.isWritableFile(atPath: "/dev/shm")))
    func itIsNeverInMemory() { #expect(!Spool(in: ["/dev/shm"], share: 0.5).isComplete) }

    @Test func aPointOfManyCarriesNothingOfTheOthers() throws {
        let scratch = try Scratch()
        let points = (100..<400).map { "1 2 \($0)" }.joined(separator: ", ")
        let file = try scratch.file("a.csv", "wkt,name\n\"MULTIPOINT Z (\(points))\",Mill\n")
        let job = ImportJob()
        let dataset = try SourceResolver(Origin(file), options: ImportOptions(), job: job).datasets[0]
        var texts: [String] = []
        let survey = try SourceAnalysis(of: dataset, options: ImportOptions(), job: job) { _, _ in }
        try survey.replay(progress: { _, _ in }, body: { texts.append(String(decoding: $0.bytes, as: UTF8.self)) })
        #expect(texts == (100..<400).map { "Mill\($0)" })
    }
}
