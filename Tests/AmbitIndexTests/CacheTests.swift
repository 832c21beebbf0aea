import Ambit
import AmbitSupport
import Foundation
import Testing

@testable import AmbitIndex
@testable import AmbitStore
@testable import TestSupport

@Suite struct CacheTests {
    @Test func memoryPressureEmptiesTheCacheWhichThenFillsAgain() {
        let (pressure, slot) = (Listeners(), CacheSlot())
        var cache: ColumnCache? = ColumnCache(byteLimit: 1 << 20, pressure: pressure)
        for round in [1.0, 2.0] {
            #expect(cache?.part(.time, in: slot) { [round] } == [round] && cache?.byteCount != 0)
            #expect(cache?.part(.time, in: slot) { [0.0] } == [round])
            pressure.notify()
            #expect(cache?.byteCount == 0)
        }
        cache = nil
        #expect(pressure.count == 0)
    }

    /// Each move replaces the block, and each frame loads some 100 KB of its successor.
    @Test func replacedBlocksDoNotPileUp() async throws {
        let rows = (0..<2000).map { "\($0 % 80),\($0 % 170),\($0)\n" }
        let store = try await Imported(Data(("lat,lon,v\n" + rows.joined()).utf8), blockCapacity: 2048).store
        var query = Query(viewport: Viewport(bounds: Bounds(west: 1, south: 1, east: 50, north: 50), zoom: 4))
        query.measure = "v"
        let id = try await store.frame(query).rows[0].id
        for step in 1...100 {
            try await store.edit { try $0.move(id, to: at(10, Double(step))) }
            _ = try await store.frame(query)
        }
        #expect((1..<1_000_000).contains(store.readers.cache.byteCount))
    }
}
