import AmbitUI
import MapKit
import SwiftUI

@main
struct ListingsApp: App {
    private let container = StoreContainer(named: "Listings")
    @State private var search = ListingSearch()

    var body: some Scene {
        WindowGroup { SearchScreen(search: $search).storeContainer(container) }
    }
}

struct SearchScreen: View {
    @Environment(StoreContainer.self) private var container
    @Binding private var search: ListingSearch
    @Live<Listing> private var homes: LiveResults<Listing>
    @State private var isDrawing = false

    init(search: Binding<ListingSearch>) { (_search, _homes) = (search, Live(search.wrappedValue.query)) }

    var body: some View {
        VStack {
            TextField("Search \(homes.count) homes", text: $search.text)
            FacetChips(homes.facets[\.kind], selection: $search.kinds)
            BrushableHistogram(homes.facets[\.price], selection: $search.prices).frame(height: 60)
            Map(initialPosition: .bounds(Bounds(west: -0.5, south: 51.3, east: 0.2, north: 51.7))) {
                MapPolygon(coordinates: search.area.map { CLLocationCoordinate2D($0) })
                    .foregroundStyle(Color.red.opacity(0.2))
                LiveMapContent(homes) { pin, _ in
                    let least = Int(pin.summary(of: \Listing.price)?.minimum ?? 0) / 1000
                    Text(pin.count > 1 ? "from \(least)k" : "\(least)k").padding(4).background(.regularMaterial)
                }
            }
            .mapQuery(homes, frequency: .continuous).lasso($search.area, isDrawing: $isDrawing)
            Toggle("Draw an Area", isOn: $isDrawing)
            PagedList(homes) { Text("\($0.name), \($0.price)") }
            Button("Add Samples") { container.edit { for home in Listing.samples { try $0.save(home) } } }
        }
    }
}
