import AmbitUI
import CoreData
import SwiftUI

/// What the screen reads of an Item. Its id leads back to the managed object.
struct ItemRow: Storable {
    let id: String, timestamp: Date, price: Double
}

@main
struct PricesApp: App {
    @State private var minimum = 0.0
    private let data = NSPersistentContainer(name: "Prices")
    private let mirror: StoreContainer

    init() {
        data.persistentStoreDescriptions[0].setOption(NSNumber(value: true), forKey: NSPersistentHistoryTrackingKey)
        data.loadPersistentStores { _, error in if let error { print(error) } }
        mirror = StoreContainer(mirroring: .coreData(data, entity: "Item"))
    }

    var body: some Scene {
        let query = Query(ItemRow.self, in: "Item", where: \.price >= minimum)
        WindowGroup {
            VStack {
                Slider(value: $minimum, in: 0...100, step: 1).padding()
                ItemList(items: Live(query.sorted(by: \.price).measuring(\.price))) { item in
                    save { $0.object(mirroredAs: item.id).map($0.delete) }
                }
                Button("Add") { save(addItem) }
            }
            .storeContainer(mirror)
        }
    }

    private func addItem(to context: NSManagedObjectContext) {
        NSEntityDescription.insertNewObject(forEntityName: "Item", into: context)
            .setValuesForKeys(["timestamp": Date(), "price": Double(Int.random(in: 1...100))])
    }

    private func save(_ change: (NSManagedObjectContext) -> Void) {
        change(data.viewContext)
        do { try data.viewContext.save() } catch { print(error) }
    }
}

struct ItemList: View {
    @Live var items: LiveResults<ItemRow>
    let delete: (ItemRow) -> Void

    var body: some View {
        Text("Average: \(items.summary?.mean ?? 0, format: .number.precision(.fractionLength(2)))")
        HistogramChart(items.histogram, label: "Price").frame(height: 140).padding()
        PagedList(items) { item in
            LabeledContent(item.timestamp.formatted(), value: item.price, format: .number)
                .swipeActions { Button("Delete", role: .destructive) { delete(item) } }
        }
    }
}
