#if canImport(SwiftUI)
    import AmbitQuery
    import MapKit
    import SwiftUI

    extension View {
        /// Ties a map's camera to a query, in place of the query's own viewport, and shows its error over the map.
        ///
        /// - Parameters:
        ///   - results: The query's, from `@Live`.
        ///   - frequency: Whether to follow the camera during a gesture, or only at its end.
        /// - Returns: The map.
        public func mapQuery<Row: Sendable>(_ results: LiveResults<Row>, frequency: MapCameraUpdateFrequency = .onEnd)
            -> some View
        {
            onViewportChange(frequency: frequency) { results.follow(camera: $0) }
                .overlay(alignment: .top) {
                    if let error = results.error { ErrorLabel(text: error.description).bannerStyle() }
                }
        }

        /// Calls `action` with what a map shows, for a viewport that you keep yourself.
        ///
        /// - Parameters:
        ///   - frequency: Whether to follow the camera during a gesture, or only at its end.
        ///   - action: Takes each viewport that differs from the last.
        /// - Returns: The map.
        public func onViewportChange(
            frequency: MapCameraUpdateFrequency = .onEnd, perform action: @escaping @MainActor (Viewport) -> Void
        ) -> some View {
            modifier(
                CameraModifier(frequency: frequency, includesSafeAreaInsets: true, resized: { _ in }, moved: action))
        }

        /// Reports a map's size, and its viewport at the end of each gesture, both for its safe area alone.
        package func onSafeAreaChange(
            resized: @escaping @MainActor (MapLayout) -> Void, moved: @escaping @MainActor (Viewport) -> Void
        ) -> some View {
            modifier(CameraModifier(frequency: .onEnd, includesSafeAreaInsets: false, resized: resized, moved: moved))
        }
    }

    private struct CameraModifier: ViewModifier {
        let frequency: MapCameraUpdateFrequency
        /// Whether to add the parts of the map under the bars. MapKit's rectangle covers only the safe area.
        let includesSafeAreaInsets: Bool
        let resized: @MainActor (MapLayout) -> Void
        let moved: @MainActor (Viewport) -> Void
        @State private var tracker = CameraTracker()

        func body(content: Content) -> some View {
            content
                .onMapCameraChange(frequency: frequency) { context in
                    let viewport = tracker.cameraMoved(to: CameraRect(context.rect), heading: context.camera.heading)
                    if let viewport { moved(viewport) }
                }
                .background {
                    GeometryReader { proxy in
                        Color.clear.onChange(of: layout(in: proxy), initial: true) { _, layout in
                            resized(layout)
                            if let viewport = tracker.resized(to: layout) { moved(viewport) }
                        }
                    }
                }
        }

        private func layout(in proxy: GeometryProxy) -> MapLayout {
            let insets = includesSafeAreaInsets ? proxy.safeAreaInsets : EdgeInsets()
            // The leading side may be left or right, depending on the language, so both get the wider inset.
            return MapLayout(
                width: Double(proxy.size.width), height: Double(proxy.size.height), top: Double(insets.top),
                bottom: Double(insets.bottom), side: Double(max(insets.leading, insets.trailing)))
        }
    }

    extension View {
        /// Calls `action` with the place of each single tap on the map itself, as for dropping a pin.
        ///
        /// A tap on one of the query's markers, the end of a long press, and a double tap that zooms are not such taps.
        public func onMapTap<Row: Sendable>(
            besides results: LiveResults<Row>, perform action: @escaping @MainActor (Coordinate) -> Void
        ) -> some View {
            onMapTap(recognizer: results.taps, markers: { results.markers }, perform: action)
        }

        package func onMapTap(
            recognizer: TapRecognizer, markers: @escaping @MainActor () -> [PlaceMarker],
            perform action: @escaping @MainActor (Coordinate) -> Void
        ) -> some View {
            MapReader { proxy in
                // On iOS 26, `onTapGesture` on a map gets no taps. Only a simultaneous gesture does.
                self.simultaneousGesture(
                    SpatialTapGesture(coordinateSpace: .global).onEnded { tap in
                        recognizer.mapWasTapped(
                            at: TapRecognizer.Point(tap.location),
                            on: proxy.convert(tap.location, from: .global).map { Coordinate($0) }, among: markers(),
                            locate: {
                                proxy.convert(CLLocationCoordinate2D($0), to: .global).map { TapRecognizer.Point($0) }
                            },
                            perform: action)
                    })
            }
        }

        /// Put this on an annotation's own view, where it cannot disturb the map's panning. Without an action, or on a
        /// cluster, it takes no touches and offers VoiceOver nothing.
        package func onLongPress(of item: MarkerItem, perform action: (@MainActor (PlaceMarker) -> Void)?) -> some View
        {
            let action = item.isCluster ? nil : action
            return simultaneousGesture(
                LongPressGesture(minimumDuration: 0.5).onEnded { _ in action?(item.marker) },
                including: action == nil ? .subviews : .all
            )
            .accessibilityActions { if let action { Button("Edit") { action(item.marker) } } }
        }
    }

    extension TapRecognizer.Point {
        fileprivate init(_ point: CGPoint) { self.init(x: Double(point.x), y: Double(point.y)) }
    }

    extension Coordinate {
        /// Creates a coordinate from Core Location's.
        public init(_ coordinate: CLLocationCoordinate2D) {
            self.init(latitude: coordinate.latitude, longitude: coordinate.longitude)
        }
    }

    extension CLLocationCoordinate2D {
        /// Creates Core Location's coordinate from Ambit's.
        public init(_ coordinate: Coordinate) {
            self.init(latitude: coordinate.latitude, longitude: coordinate.longitude)
        }
    }

    extension MapCameraPosition {
        /// A position that shows all of `bounds`, which may cross 180°.
        public static func bounds(_ bounds: Bounds) -> MapCameraPosition { .rect(MKMapRect(CameraRect(bounds))) }
    }

    extension MKMapRect {
        init(_ rect: CameraRect) {
            let world = MKMapRect.world.width
            self.init(x: rect.x * world, y: rect.y * world, width: rect.width * world, height: rect.height * world)
        }
    }

    extension CameraRect {
        init(_ rect: MKMapRect) {
            self.init(
                x: rect.minX, y: rect.minY, width: rect.width, height: rect.height, worldWidth: MKMapRect.world.width)
        }
    }
#endif
