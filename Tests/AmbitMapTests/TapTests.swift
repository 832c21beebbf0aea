import Foundation
import Testing

@testable import AmbitMap

@MainActor @Suite(.timeLimit(.minutes(5))) struct TapTests {
    @Test func onlyASingleTapOnTheBareStillMapDropsAPin() async {
        let finger = Finger()
        let recognizer = finger.recognizer
        finger.markers = [PlaceMarker(id: "1-1", coordinate: at(0, 0), count: 1)]
        for (x, y) in [(0.0, 0.0), (20, 20), (0, -40)] {
            finger.tap(x, y)
            #expect(await finger.rest() == [], "on the marker or its balloon")
        }
        finger.tap(100, 100)
        finger.tap(105, 98)
        #expect(await finger.rest() == [], "a double tap")
        finger.tap(100, 100)
        finger.pan = 30
        #expect(await finger.rest() == [], "a tap that goes on to move the map")
        finger.pan = 0
        finger.tap(100, 100)
        recognizer.markerWasPressed(isLongPress: false)
        #expect(await finger.rest() == [], "a marker that gets its tap after the map")
        recognizer.markerWasPressed(isLongPress: false)
        finger.tap(100, 100)
        #expect(await finger.rest() == [], "a marker that gets its tap before the map")

        // A long press whose end the map never got does not swallow a later tap.
        recognizer.markerWasPressed()
        _ = await finger.rest()
        finger.tap(100, 100)
        finger.tap(300, 100)
        #expect(await finger.rest() == [at(-0.1, 0.1), at(-0.1, 0.3)])
        finger.tap(181_000, 0)
        #expect(await finger.rest() == [at(0, -179)])
    }
}
