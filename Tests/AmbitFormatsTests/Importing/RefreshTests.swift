import Ambit
import AmbitServer
import AmbitSupport
import Foundation
import Testing

@testable import TestSupport

@Suite struct RefreshTests {
    @Test func itAddsUpdatesAndRemovesAndKeepsWhatWasDoneHere() async throws {
        let imported = try await Imported(
            "id,name,size,lat,lon\n1,a,1,1,1\n2,b,1,2,2\n3,c,1,3,3\n4,d,1,4,4\n5,e,1,5,5\n6,f,1,6,6")
        let (store, old) = (imported.store, try await imported.rows())
        try await store.edit { editor in
            try editor.update(old[1].id, fields: ["name": .text("mine")])
            try editor.update(old[3].id, fields: ["name": .text("dear")])
            try editor.delete(old[4].id)
        }
        try imported.scratch.sql("INSERT INTO data (name, latitude, longitude) VALUES ('local', 9, 9)")
        _ = try imported.scratch.file(
            "data.csv", "id,name,size,lat,lon\n1,a,1,1,1\n2,B,2,2,2\n5,e,1,5,5\n6,f,1,6,7\n7,g,1,7,7")
        let report = try await store.refreshSources()
        #expect(
            (report.places, report.updated, report.removed, report.kept, report.unchanged, report.skipped) == (
                1, 2, 1, 1, 1, 1
            ))
        #expect(
            try imported.scratch.sql("SELECT name, size FROM data") == [
                "a|1", "mine|2", "dear|1", "f|1", "local|", "g|1",
            ])
        #expect(try await imported.frame(2.5, 2.5, 3.5, 3.5, zoom: 8).count == 0)
        #expect(try store.check().isEmpty)

        // What its source withdrew was not deleted here, so it may come back.
        _ = try imported.scratch.file("data.csv", "id,name,size,lat,lon\n3,c,1,3,3")
        #expect(try await store.refreshSources().places == 1)
    }

    @Test func itReadsEachSourceWithItsOwnOptionsIntoItsOwnLayer() async throws {
        let imported = try await Imported("n,e,day\n1,2,01/02/2024") {
            ($0.layer, $0.latitudeField, $0.longitudeField, $0.dateOrder, $0.tableKind) = (
                "mine", "n", "e", .dayFirst, .places
            )
        }
        let namesakes = try ["a", "b"].map { try imported.scratch.file("\($0)/stops.csv", "name,lat,lon\n\($0),1,2") }
        try await imported.store.importSources(namesakes)
        try FileManager.default.removeItem(at: namesakes[0])
        _ = try imported.scratch.file("b/stops.csv", "name,lat,lon\nc,1,2")
        _ = try imported.scratch.file("data.csv", "n,e,day\n1,2,01/02/2024\n3,4,03/04/2024")
        #expect(try await imported.store.refreshSources(layer: "MINE").parts.map(\.layer) == ["mine"])
        #expect(
            try await imported.store.refreshSources().warnings.map { $0.contains("a/stops.csv: there is no such file") }
                == [
                    true
                ])
        #expect(try await imported.rows().map(\.name) == [nil, nil, "a", "c"])
        #expect(try await imported.rows()[1].time == date("2024-04-03T00:00:00Z"))
        await expectError(.badSource, "no source to read", "no such file") {
            try await imported.store.refreshSources(layer: "stops")
        }
        await expectError(.unknownLayer, "Did you mean") { try await imported.store.refreshSources(layer: "stop") }
    }

    @Test func aFolderKeepsTheFixesOfFilesThatLeaveOrBreak() async throws {
        let scratch = try Scratch()
        let files = try (1...3).map { try scratch.file("rides/\($0).gpx", ContainerTests.ride($0)) }
        let store = try scratch.open()
        try await store.importSources([scratch.folder.appending(path: "rides")])
        try FileManager.default.moveItem(at: files[0], to: scratch.folder.appending(path: "rides/renamed.gpx"))
        try FileManager.default.removeItem(at: files[1])
        _ = try scratch.file("rides/3.gpx", "")
        let report = try await store.refreshSources()
        #expect((report.fixes, report.unchanged, report.removed) == (0, 2, 0))
        #expect(report.warnings.count == 2 && report.warnings[0].contains("3.gpx: it can no longer be imported"))
        #expect(report.warnings.last?.contains("2.gpx: it no longer has 2 records") == true)

        _ = try scratch.file("rides/renamed.gpx", String(ContainerTests.ride(1).dropLast(70)))
        await expectError(.badSource, "renamed.gpx") { try await store.refreshSources() }
        #expect(try await store.layerCounts() == ["rides track 6"])
    }

    @Test func aSourceThatStartsEmptyGetsItsKeyLaterAndKeepsItsRecordsIfEmptied() async throws {
        let imported = try await Imported("id,lat,lon\n")
        for (rows, counts) in [("1,1,1", (1, 0, 0)), ("1,2,2", (0, 1, 0)), ("", (0, 0, 0))] {
            _ = try imported.scratch.file("data.csv", "id,lat,lon\n" + rows)
            let report = try await imported.store.refreshSources()
            #expect((report.places, report.updated, report.removed) == counts)
        }
    }

    @Test func aFieldThatTheSourceDropsIsEmptiedUnlessItWasEdited() async throws {
        let imported = try await Imported("id,name,note,lat,lon\n1,A,x,1,1\n2,B,y,1,1")
        try imported.scratch.sql("UPDATE data SET note = 'mine' WHERE id = 2")
        _ = try imported.scratch.file("data.csv", "id,Title,lat,lon\n1,Z,1,1\n2,Y,1,1")
        try await imported.store.refreshSources()
        #expect(try await imported.rows().map(\.name) == ["Z", "Y"])
        #expect(try await imported.values("note") == [.null, .text("mine")])
    }

    @Test func filesThatShareALayerKeepItsKeyAndEachOthersRecords() async throws {
        let imported = try await Imported("id,lat,lon\n1,1,1\n2,2,2", as: "p.csv") { $0.layer = "k" }
        try await imported.add("id,lat,lon\n2,2,2", as: "q.csv") { $0.layer = "k" }
        try await imported.add("uuid,lat,lon\nx,3,3", as: "r.csv") { $0.layer = "k" }
        _ = try imported.scratch.file("p.csv", "id,uuid,lat,lon\n1,y,1,1")
        try await imported.store.refreshSources()
        try FileManager.default.removeItem(at: imported.scratch.folder.appending(path: "q.csv"))
        try await imported.store.refreshSources()
        #expect(try await imported.rows().map(\.coordinate?.latitude) == [1, 2, 3])
    }

    @Test func aNamesakeThatJoinsAFolderGetsItsOwnLayer() async throws {
        let scratch = try Scratch()
        _ = try scratch.file("f/b/stops.csv", "id,name,lat,lon\n1,b,1,1")
        let store = try scratch.open()
        try await store.importSources([scratch.folder.appending(path: "f")])
        _ = try scratch.file("f/a/stops.csv", "id,name,lat,lon\n1,a,1,1")
        for _ in 0..<2 { try await store.refreshSources() }
        #expect(try await store.frame(Query()).rows.map { "\($0.layer) \($0.name ?? "")" } == ["stops b", "stops_2 a"])
    }

    private func serve(_ handler: @escaping HTTPServer.Handler) throws -> (HTTPServer, URL) {
        let listener = try Listener(host: "127.0.0.1", port: 0)
        return (
            try HTTPServer(on: listener, handler: handler),
            try #require(URL(string: "http://127.0.0.1:\(listener.port)/stops.csv"))
        )
    }

    @Test func anAppImportsOnceAndThenWorksOffline() async throws {
        let (server, url) = try serve { _ in Response(type: "text/csv", body: Array("name,lat,lon\na,1,2".utf8)) }
        let (scratch, finished) = (try Scratch(), Locked(false))
        let report = try await scratch.open().importOnce(url) {
            if $0.fractionCompleted == 1 { finished.withLock { $0 = true } }
        }
        #expect(report?.places == 1 && finished.value)
        server.stop()
        let relaunched = try scratch.open()
        #expect(try await relaunched.importOnce(url) == nil)
        await expectError(.badSource, "stops.csv", "cannot be reached") { try await relaunched.refreshSources() }
        #expect(try await relaunched.layerCounts() == ["stops places 1"])
    }

    @Test func aDownloadHoldsNoLockAndCanBeCancelled() async throws {
        let (asked, release) = (AsyncStream.makeStream(of: Void.self), DispatchSemaphore(value: 0))
        let (server, url) = try serve { _ in
            asked.continuation.yield()
            release.wait()
            return Response(type: "text/csv", body: Array("lat,lon\n1,2".utf8))
        }
        defer { withExtendedLifetime(server) { _ = release.signal() } }
        let store = try Scratch().open { $0.busyTimeout = 0 }
        let download = Task { try await store.importOnce(url) }
        for await _ in asked.stream { break }
        try await store.append([Fix(at(1, 2))], to: "trail")
        download.cancel()
        await #expect(throws: CancellationError.self) { try await download.value }
        #expect(try await store.layerCounts() == ["trail track 1"])
    }
}
