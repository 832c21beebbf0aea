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
        /// One of the explorer's numbered colours.
        static func category(_ number: Int?) -> Color {
            guard let colour = ExplorerModel.colour(numbered: number) else { return .accentColor }
            return Color(red: colour.red, green: colour.green, blue: colour.blue)
        }
    }
#endif
