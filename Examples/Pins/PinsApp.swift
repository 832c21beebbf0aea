import AmbitUI
import MapKit
import SwiftUI

struct Pin: Storable {
    var id = UUID()
    var name = "New place"
    var description = ""
    var coordinate: Coordinate
}

@main
struct PinsApp: App {
    private let container = StoreContainer(named: "Pins")

    var body: some Scene {
        WindowGroup { PinsScreen().storeContainer(container) }
    }
}

/// A tap drops a pin, and a long press on one edits it.
struct PinsScreen: View {
    @Environment(StoreContainer.self) private var container
    @Live(Query(Pin.self)) private var pins
    @State private var edited: Pin?

    private let britain = Bounds(west: -9, south: 49, east: 3, north: 59)

    var body: some View {
        Map(initialPosition: .bounds(britain)) {
            LiveMapContent(pins, tint: .red).onLongPress { edited = $0 }
        }
        .mapQuery(pins)
        .onMapTap(besides: pins) { place in
            container.edit { try $0.save(Pin(coordinate: place)) }
        }
        .sheet(item: $edited) { pin in
            EditSheet(editing: pin) { $pin in
                TextField("Name", text: $pin.name)
                TextField("Description", text: $pin.description, axis: .vertical)
            }
        }
    }
}
