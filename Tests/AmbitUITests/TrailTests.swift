import Foundation
import Observation
import Testing

@testable import AmbitMap
@testable import AmbitUI
@testable import TestSupport

/// A phone's location services, as the test tells them to behave.
@MainActor @Observable
private final class Phone: LocationSource {
    struct Outage: Error {}

    var isAllowed: Bool? { didSet { if let isAllowed { permissionChanged?(isAllowed) } } }
    var infoPlist: [String: Any] = ["NSLocationWhenInUseUsageDescription": "To draw your trail."]
    private(set) var permissionChanged: (@MainActor (Bool) -> Void)?
    private(set) var delivery:
        (receive: @MainActor (Fix) -> Void, end: AsyncThrowingStream<Void, any Error>.Continuation)?

    init(isAllowed: Bool? = true) { self.isAllowed = isAllowed }

    func start(permissionChanged: @escaping @MainActor (Bool) -> Void) throws {
        _ = try LocationInfoPlist(infoPlist)
        self.permissionChanged = permissionChanged
        if let isAllowed { permissionChanged(isAllowed) }
    }

    func deliverFixes(to receive: @escaping @MainActor (Fix) -> Void) async throws {
        let (lifetime, end) = AsyncThrowingStream.makeStream(of: Void.self)
        delivery = (receive, end)
        defer { delivery = nil }
        for try await _ in lifetime {}
    }

    func stop() { permissionChanged = nil }

    func send(_ fixes: [Fix]) async {
        await until { delivery != nil }
        for fix in fixes { delivery?.receive(fix) }
    }
}

private func walk(_ steps: Range<Int>) -> [Fix] {
    steps.map {
        Fix(
            at(45.5 + Double($0) / 1e5, -73.57), time: Date(timeIntervalSince1970: 1_700_000_000.123 + Double($0)),
            accuracy: 5)
    }
}

@MainActor @Suite(.timeLimit(.minutes(5))) struct TrailTests {
    private let scratch: Scratch
    private let phone = Phone()
    private let retries = Gate()

    init() throws { scratch = try Scratch() }

    private func recorder(in container: StoreContainer, from phone: Phone, pauses: Gate? = nil) -> Recorder {
        Recorder(layer: "trail", in: container, source: phone) { [retries] _ in
            await retries.wait()
        } pause: {
            await pauses?.wait()
        }
    }

    private func saved(by recorder: Recorder) async throws -> [Ambit.Record] {
        await until { recorder.unsavedCount == 0 }
        var query = Query()
        query.limit = 10_000
        return try await Store(at: scratch.url).page(query).rows
    }

    @Test func theLineIsRightAtTheScreensEdgeAcross180AndZoomedOut() async throws {
        let container = await scratch.launch()
        let (recorder, map) = (recorder(in: container, from: phone), LiveView(Query(), in: container))
        await map.moveCamera(to: CameraRect(center: at(37.756, -97), degreesWide: 68.751))
        recorder.isEnabled = true
        await phone.send([Fix(at(45.5019, -73.5674), time: .now)])
        await map.settle { $0.fixCount == 1 }
        #expect(map.results.drawing.dots.count == 1)

        let shell = try Outsider(scratch)
        try shell.run("INSERT INTO trail (latitude, longitude) VALUES (30.2672, -97.7431), (47.6062, -122.3321)")
        await map.settle { $0.fixCount == 3 }
        func longitudes() -> [[Double]] {
            map.results.drawing.lines.map { $0.coordinates.map { $0.longitude.rounded() } }
        }
        #expect(longitudes() == [[-74, -98, -122]])

        // Austin is below the screen, and Montreal is not joined to Seattle.
        await map.moveCamera(to: CameraRect(center: at(71, -97), degreesWide: 68.751))
        #expect(map.results.fixCount == 2 && longitudes().count == 2 && longitudes().allSatisfy { !$0.contains(-98) })

        try shell.run("INSERT INTO trail (latitude, longitude) VALUES (52, -176), (53, 173)")
        await map.moveCamera(to: CameraRect(center: at(52, 179), degreesWide: 20))
        await map.settle { $0.fixCount == 2 }
        #expect(longitudes().count == 2 && Set(longitudes().map { $0.suffix(2) }) == [[-176, -180], [180, 173]])

        await map.moveCamera(to: CameraRect(center: at(0, 30), degreesWide: 400))
        #expect(map.results.fixCount == 5 && longitudes() == [[-74, -98, -122, -176, -180], [180, 173]])
    }

    @Test func theMapRestsInTheBackgroundAndThenCatchesUp() async throws {
        let container = await scratch.launch()
        // Inside UIKit, a view may be in the background from the start, and must work all the same.
        let map = LiveView(Query(), in: container, isInBackground: true)
        try await container.store?.append(walk(0..<1), to: "trail")
        await map.settle { $0.fixCount == 1 }
        map.isInBackground = false
        map.isInBackground = true
        while container.store?.listenerCount != 0, !Task.isCancelled { await Task.yield() }
        try await container.store?.append(walk(1..<5), to: "trail")
        map.isInBackground = false
        #expect(map.results.fixCount == 1 && map.results.isLoading)
        await map.settle()
        #expect(map.results.fixCount == 5)
    }

    @Test func aSubviewThatWasHandedTheResultsStillFollowsThemAfterTheBackground() async throws {
        let container = await scratch.launch()
        let map = LiveView(Query(), in: container)
        await map.settle()
        let (changes, changed) = AsyncStream.makeStream(of: Void.self)
        withObservationTracking({ _ = map.results.fixCount }, onChange: { changed.yield() })
        map.isInBackground = true
        map.isInBackground = false
        try await container.store?.append(walk(0..<2), to: "trail")
        await map.settle { $0.fixCount == 2 }
        changed.finish()
        var told = 0
        for await _ in changes { told += 1 }
        #expect(told == 1)
    }

    @Test func permissionIsAwaitedRefusedGivenAndTakenAway() async throws {
        let phone = Phone(isAllowed: nil)
        let recorder = recorder(in: await scratch.launch(), from: phone)
        #expect(recorder.status == .stopped && phone.permissionChanged == nil)
        recorder.isEnabled = true
        #expect(recorder.status == .awaitingPermission && recorder.message == nil)
        phone.isAllowed = false
        #expect(recorder.status == .denied && recorder.message?.contains("Settings") == true)
        phone.isAllowed = true
        await phone.send(walk(0..<2))
        #expect(recorder.status == .recording && recorder.message == nil)
        phone.isAllowed = false
        await until { phone.delivery == nil }
        #expect(try await saved(by: recorder).count == 2 && recorder.status == .denied)
        recorder.isEnabled = false
        #expect(recorder.status == .stopped && phone.permissionChanged == nil)
    }

    @Test func aMissingKeyIsSaidRatherThanWaitedFor() async throws {
        phone.infoPlist = [:]
        let recorder = recorder(in: await scratch.launch(), from: phone)
        recorder.isEnabled = true
        #expect(!recorder.isEnabled && recorder.message?.contains("NSLocationWhenInUseUsageDescription") == true)
        let keys: [String: Any] = ["NSLocationWhenInUseUsageDescription": "Why"]
        #expect(try !LocationInfoPlist(keys).recordsInBackground)
        #expect(
            try LocationInfoPlist(keys.merging(["UIBackgroundModes": ["audio", "location"]]) { $1 }).recordsInBackground
        )
    }

    @Test func invalidValuesAreLeftOutAndInvalidPositionsCounted() async throws {
        let recorder = recorder(in: await scratch.launch(), from: phone)
        recorder.isEnabled = true
        await phone.send([
            Fix(at(1, 1), accuracy: -1), Fix(at(.nan, 1)), Fix(at(91, 1)),
            Fix(at(1, 181), accuracy: 0, altitude: Fix.altitude(120, verticalAccuracy: -1), speed: -1),
            Fix(at(2, 2), time: Date(timeIntervalSince1970: .nan), accuracy: .infinity, altitude: .nan, speed: .nan),
            Fix(at(3, 3), altitude: Fix.altitude(-400, verticalAccuracy: 3), speed: 0),
        ])
        let rows = try await saved(by: recorder)
        #expect(recorder.rejectedCount == 3 && rows.map(\.coordinate) == [at(1, -179), at(2, 2), at(3, 3)])
        let numbers = rows.map { row in ["accuracy", "altitude", "speed"].map { row.fields[$0]?.double } }
        #expect(numbers == [[0, nil, nil], [nil, nil, nil], [nil, -400, 0]] && rows.allSatisfy { $0.time != nil })
    }

    @Test func aBusyStoreLosesNothingAndTheBacklogGoesInShortTransactions() async throws {
        let container = await scratch.launch(waits: false)
        let (recorder, outsider) = try (recorder(in: container, from: phone), Outsider(scratch))
        try outsider.run("BEGIN IMMEDIATE")
        recorder.isEnabled = true
        await phone.send(walk(0..<650))
        await until { recorder.error?.kind == .busy }
        recorder.isEnabled = false
        #expect(recorder.message?.hasSuffix("Waiting to save 650 fixes.") == true)

        try outsider.run("COMMIT")
        await retries.open()
        var backlogs: Set<Int> = []
        await until { backlogs.insert(recorder.unsavedCount).memberAfterInsert == 0 }
        #expect(backlogs.isSuperset(of: [350, 50]) && recorder.error == nil)
        #expect(try await saved(by: recorder).map(\.coordinate) == walk(0..<650).map(\.coordinate))
        #expect(
            try !FileManager.default.contentsOfDirectory(atPath: scratch.folder.path).contains { $0.contains("trail") })
    }

    @Test func aSuspendedAppTakesNoLockAndARelaunchFinishesItsWork() async throws {
        let first = recorder(in: await scratch.launch(waits: false), from: phone)
        first.isEnabled = true
        await phone.send(walk(0..<3))
        _ = try await saved(by: first)
        let outsider = try Outsider(scratch)
        try outsider.run("BEGIN IMMEDIATE")
        // The device repeats its last fix, as it does after a pause.
        await phone.send(walk(2..<10))
        await until { first.error != nil }
        first.writer.suspend()
        try outsider.run("COMMIT")
        await retries.open()
        await until { !first.writer.isWriting }
        #expect(first.unsavedCount == 8)

        // The app is ended in the middle of a line, and launched again with no view.
        let spool = try FileHandle(forWritingTo: URL(filePath: scratch.url.path + "-trail.fixes"))
        try spool.seekToEnd()
        try spool.write(contentsOf: Data("\n{\"coordinate\":{\"lati".utf8))
        let relaunched = Phone()
        let second = recorder(in: StoreContainer(at: scratch.url), from: relaunched)
        #expect(second.status == .recording)
        await relaunched.send(walk(10..<12))
        #expect(try await saved(by: second).map(\.coordinate) == walk(0..<12).map(\.coordinate))

        second.isEnabled = false
        #expect(recorder(in: await scratch.launch(), from: Phone()).status == .stopped)
    }

    /// A recorder that has written its first fix, and now waits for a batch.
    private func batchingRecorder(pauses: Gate) async -> Recorder {
        let recorder = recorder(in: await scratch.launch(), from: phone, pauses: pauses)
        recorder.isEnabled = true
        await phone.send(walk(0..<1))
        await until { !pauses.waiting.isEmpty }
        return recorder
    }

    @Test func aBatchIsWrittenWhenItIsDueOrFullAndOnStopping() async throws {
        let pauses = Gate()
        let recorder = await batchingRecorder(pauses: pauses)
        await phone.send(walk(1..<10))
        #expect(recorder.unsavedCount == 9 && !recorder.writer.isWriting)
        await pauses.open()
        #expect(try await saved(by: recorder).count == 10)

        await until { !pauses.waiting.isEmpty }
        await phone.send(walk(10..<309))
        #expect(recorder.unsavedCount == 299 && !recorder.writer.isWriting)
        await phone.send(walk(309..<310))
        #expect(try await saved(by: recorder).count == 310)

        await until { pauses.waiting.count == 2 }
        await phone.send(walk(310..<315))
        #expect(!recorder.writer.isWriting)
        recorder.isEnabled = false
        #expect(try await saved(by: recorder).map(\.coordinate) == walk(0..<315).map(\.coordinate))
        await pauses.open()
    }

    @Test func aBatchOutlastsTheApp() async throws {
        let pauses = Gate()
        let killed = await batchingRecorder(pauses: pauses)
        await phone.send(walk(1..<50))
        let relaunched = recorder(in: await scratch.launch(), from: Phone())
        await until { !relaunched.writer.isWriting }
        #expect(try await saved(by: relaunched).map(\.coordinate) == walk(0..<50).map(\.coordinate))
        #expect(killed.unsavedCount == 49)
        await pauses.open()
    }

    @Test func aFixThatCannotBeSpooledIsNotHeldBack() async throws {
        let pauses = Gate()
        let recorder = await batchingRecorder(pauses: pauses)
        try FileManager.default.createDirectory(
            atPath: scratch.url.path + "-trail.fixes", withIntermediateDirectories: false)
        await phone.send(walk(1..<2))
        #expect(try await saved(by: recorder).count == 2)
        recorder.isEnabled = false
        await pauses.open()
    }

    @Test func fixesWaitForAStoreThatWillNotOpenYet() async throws {
        try Data("Unreadable for now, as on a locked phone.".utf8).write(to: scratch.url)
        let container = await scratch.launch()
        let recorder = recorder(in: container, from: phone)
        recorder.isEnabled = true
        await phone.send(walk(0..<5))
        await until { recorder.error?.kind == .notAStore }
        try FileManager.default.removeItem(at: scratch.url)
        await retries.open()
        #expect(try await saved(by: recorder).count == 5)
        await until { container.phase == .ready }
    }

    @Test func aSourceThatFailsIsAskedAgainAndALateFixIsKept() async throws {
        let recorder = recorder(in: await scratch.launch(), from: phone)
        recorder.isEnabled = true
        await phone.send(walk(0..<1))
        phone.delivery?.end.finish(throwing: Phone.Outage())
        await until { recorder.error != nil }
        await retries.open()
        await phone.send(walk(1..<2))
        #expect(recorder.error == nil && recorder.status == .recording)
        recorder.isEnabled = false
        phone.delivery?.receive(walk(2..<3)[0])
        #expect(try await saved(by: recorder).count == 3)
    }
}
