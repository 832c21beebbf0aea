#if canImport(SwiftUI)
    import Ambit
    import AmbitMap
    import MapKit
    import SwiftUI

    /// The map of an ``ExplorerView``. A tap selects a place or opens a cluster, and a long press edits a place.
    public struct ExplorerMap: View {
        // Not `.automatic`: that moves the camera to fit the content, and the content follows the camera, in a loop.
        @State private var position = MapCameraPosition.rect(.world)

        /// Creates the map.
        public init() {}

        /// The map.
        public var body: some View {
            WithExplorer { model in
                map(of: model)
                    .onSafeAreaChange(resized: { model.resize(to: $0) }, moved: { model.cameraRested(at: $0) })
                    .onMapTap(
                        recognizer: model.taps, markers: { model.drawing.markers },
                        perform: { model.send(.mapPressed(at: $0)) }
                    )
                    .onChange(of: model.cameraRequestCount, initial: true) { _, count in
                        guard let bounds = model.cameraBounds else { return }
                        withAnimation(count > 1 ? .default : nil) { position = .bounds(bounds) }
                    }
            }
        }

        private func map(of model: ExplorerModel) -> some View {
            Map(position: $position) {
                OverlayContent(model.drawing, tint: .accentColor)
                ForEach(model.items) { item in
                    Annotation(item.title, coordinate: CLLocationCoordinate2D(item.marker.coordinate)) {
                        MarkerView<EmptyView>(item: item, tint: .category(item.colour), symbol: nil).equatable()
                            .onTapGesture { model.tapped(item.marker) }
                            .onLongPress(of: item) { model.longPressed($0) }
                    }
                }
                if let marker = model.standaloneMarker {
                    Marker(marker.title, coordinate: CLLocationCoordinate2D(marker.coordinate))
                }
            }
        }
    }

    extension Color {
        /// The web map's palette: seven of Okabe and Ito's colours, and then those for all other categories, for places
        /// without a category and for pins.
        private static let categories = [
            0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0xd9cc26, 0x8a929c, 0x41567a, 0xe0342b,
        ]

        static func category(_ index: Int?) -> Color {
            guard let index, categories.indices.contains(index) else { return .accentColor }
            func channel(_ shift: Int) -> Double { Double(categories[index] >> shift & 0xff) / 255 }
            return Color(red: channel(16), green: channel(8), blue: channel(0))
        }
    }
#endif
