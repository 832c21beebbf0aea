import AmbitUI
import SwiftUI

struct Item: Storable {
    var id = UUID()
    var time = Date()
    var price = 10.0
}

@main
struct PricesApp: App {
    private let container = StoreContainer(named: "Prices")

    var body: some Scene {
        WindowGroup { NavigationStack { PricesScreen() }.storeContainer(container) }
    }
}

struct PricesScreen: View {
    @State private var minimum = 0.0
    @State private var isDescending = false
    @State private var taps = 0
    @State private var added: Item?

    var body: some View {
        VStack {
            Group {
                // Each tap makes an equal query, so nothing is read or added up again.
                Button("Taps: \(taps)") { taps += 1 }
                LabeledContent("Minimum price", value: minimum, format: .number)
                Slider(value: $minimum, in: 0...100, step: 1)
                Toggle("Dearest first", isOn: $isDescending)
            }
            .padding(8)
            ItemList(minimum: minimum, isDescending: isDescending)
        }
        .navigationTitle("Prices")
        .toolbar { Button("Add", systemImage: "plus") { added = Item() } }
        .sheet(item: $added) { item in EditSheet(adding: item) { ItemFields(item: $0) } }
    }
}
