import AmbitUI
import CoreData
import MapKit
import SwiftUI

@main
struct TrailApp: App {
    private let data = NSPersistentContainer(name: "Trail")
    private let mirror: StoreContainer

    init() {
        data.loadPersistentStores { _, error in if let error { print(error) } }
        // Following the file, and not the container, also shows the rows that the `sqlite3` shell inserts.
        let file = NSPersistentContainer.defaultDirectoryURL().appending(path: "Trail.sqlite")
        mirror = StoreContainer(mirroring: .table("Location", in: file, kind: .track))
    }

    var body: some Scene {
        WindowGroup { TrailScreen().storeContainer(mirror).task { await record() } }
    }

    /// The app saves its locations to Core Data, as it did before it had a fast map.
    private func record() async {
        let manager = CLLocationManager()
        manager.requestWhenInUseAuthorization()
        do {
            for try await update in CLLocationUpdate.liveUpdates() {
                guard let fix = update.location else { continue }
                NSEntityDescription.insertNewObject(forEntityName: "Location", into: data.viewContext).setValuesForKeys(
                    [
                        "latitude": fix.coordinate.latitude, "longitude": fix.coordinate.longitude,
                        "timestamp": fix.timestamp,
                    ])
                try data.viewContext.save()
            }
        } catch { print(error) }
        withExtendedLifetime(manager) {}
    }
}

struct TrailScreen: View {
    @Live(Query()) private var trail

    var body: some View {
        Map(initialPosition: .userLocation(fallback: .bounds(.world))) { LiveMapContent(trail, tint: .red) }
            .mapQuery(trail, frequency: .continuous)
    }
}
