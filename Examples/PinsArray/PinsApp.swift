import AmbitMap
import MapKit
import SwiftUI

struct Pin: LayerValue {
    var id = UUID()
    var name = "New place"
    var coordinate: Coordinate
}

@main
struct PinsApp: App {
    @State private var pins: [Pin] = []

    var body: some Scene { WindowGroup { PinsScreen(pins: $pins) } }
}

/// A tap drops a pin, and a long press on one edits it. The array stays the app's own.
struct PinsScreen: View {
    @Binding var pins: [Pin]
    @Live private var visible: LiveResults<Pin>
    @State private var edited: Pin?

    init(pins: Binding<[Pin]>) {
        _pins = pins
        _visible = Live(pins.wrappedValue, position: \.coordinate, name: \.name)
    }

    var body: some View {
        Map(initialPosition: .bounds(.world)) { LiveMapContent(visible, tint: .red).onLongPress { edited = $0 } }
            .mapQuery(visible)
            .onMapTap(besides: visible) { pins.append(Pin(coordinate: $0)) }
            .sheet(item: $edited) { pin in
                PinForm(pin: pin) { saved in pins = pins.map { $0.id == saved.id ? saved : $0 } }
            }
    }
}

struct PinForm: View {
    @State var pin: Pin
    let save: (Pin) -> Void
    @Environment(\.dismiss) private var dismiss

    var body: some View {
        Form {
            TextField("Name", text: $pin.name)
            Button("Save") {
                save(pin)
                dismiss()
            }
            Button("Cancel") { dismiss() }
        }
    }
}
