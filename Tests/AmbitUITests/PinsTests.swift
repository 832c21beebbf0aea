import Foundation
import Testing

@testable import AmbitMap
@testable import AmbitUI

private struct Pin: Codable, Identifiable, Equatable {
    var id = UUID()
    var name = "New place"
    var description = ""
    var coordinate: Coordinate
}

@MainActor @Suite(.timeLimit(.minutes(5))) struct PinsTests {
    @Test func aPinIsDroppedHeldRenamedAndStillThereAfterARelaunch() async throws {
        let scratch = try Scratch()
        let container = await scratch.launch()
        let map = LiveView(Query(Pin.self), in: container)
        await map.moveCamera(to: CameraRect(center: at(0, 0), degreesWide: 0.393))
        let finger = map.finger
        finger.tap(100, 100)
        for place in await finger.rest() { container.edit { try $0.save(Pin(coordinate: place)) } }
        await map.settle { $0.count == 1 }
        let before = map.results.drawing.items(selecting: nil)[0]
        finger.markers = map.results.markers

        let held: Pin = await withCheckedContinuation { sheet in
            map.results.longPressed(before.marker) { sheet.resume(returning: $0) }
        }
        // The finger lifts from the edge of a large marker.
        finger.tap(140, 100)
        #expect(await finger.rest() == [] && held.coordinate == at(-0.1, 0.1))

        let sheet = EditSession(held, in: nil, isNew: false)
        sheet.draft.value.name = "Palace"
        try Outsider(scratch).run("UPDATE Pin SET description = 'Busy'")
        #expect(await sheet.save(to: container))
        await map.settle { $0.markers.first?.name == "Palace" }
        let after = map.results.drawing.items(selecting: nil)[0]
        #expect(after.id == before.id && after != before && after.title == "Palace")

        let relaunched = LiveView(Query(Pin.self), in: await scratch.launch())
        await relaunched.settle()
        #expect(
            relaunched.results.rows == [
                Pin(id: held.id, name: "Palace", description: "Busy", coordinate: held.coordinate)
            ])
        #expect(await EditSession(held, in: nil, isNew: false).delete(from: container))
        await map.settle { $0.markers.isEmpty }
    }

    @Test func aSheetWhoseSaveFailsKeepsWhatWasTyped() async throws {
        let scratch = try Scratch()
        let container = await scratch.launch(waits: false)
        let (sheet, outsider) = try (EditSession(Pin(coordinate: at(1, 1)), in: nil, isNew: true), Outsider(scratch))
        sheet.draft.value.name = "Mine"
        try outsider.run("BEGIN IMMEDIATE")
        #expect(await !sheet.save(to: container))
        #expect(sheet.error?.kind == .busy && sheet.draft.name == "Mine")
        try outsider.run("COMMIT")
        #expect(await sheet.save(to: container))
        #expect(try await container.store?.fetch(Pin.self, id: sheet.draft.id)?.name == "Mine")
    }
}
