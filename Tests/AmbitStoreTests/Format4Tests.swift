import Ambit
import Foundation
import Testing

@testable import TestSupport

/// Formats/format-4.ambit never changes. It is a new store that was used in the ways that format 4 adds.
///
/// Its track `ride` is a GPX file of the type `cycling`: ten minutes at rest, and then ten at a walking pace. The place of
/// the rest was named "Shed", and given a private zone.
@Suite struct Format4Tests {
    @Test func itsCorrectionsZonesAndSportsHold() async throws {
        let scratch = try Scratch()
        let saved = URL(filePath: #filePath).deletingLastPathComponent().appending(path: "Formats/format-4.ambit")
        try FileManager.default.copyItem(at: saved, to: scratch.url)
        let store = try Store(at: scratch.url)
        #expect(try await store.places().map(\.name) == ["Shed"])
        #expect(try await Array(store.review().distances.keys) == [.cycle])
        #expect(try await store.privateZones() == [PrivateZone("Shed", center: at(48, 2), radius: 100)])
    }
}
