#if canImport(SwiftUI)
    import AmbitQuery
    import MapKit
    import SwiftUI

    /// A query's markers, clusters, track lines and shapes, for your own `Map`. It makes at most 300 annotations.
    ///
    /// Each annotation is tagged with its marker's `id`, for the map's `selection`.
    public struct LiveMapContent<Row: Sendable, Symbol: View>: MapContent {
        private let results: LiveResults<Row>
        // Stored, and not read from `results` in `body`, so that SwiftUI sees this value change with the frame.
        private let drawing: MapDrawing
        private let selection: String?
        private let tint: Color
        private let symbol: (@MainActor (PlaceMarker, Bool) -> Symbol)?
        private var longPress: (@MainActor (Row) -> Void)?

        /// Creates content with the standard markers.
        public init(_ results: LiveResults<Row>, tint: Color = .accentColor) where Symbol == EmptyView {
            (self.results, drawing, selection, self.tint, symbol) = (results, results.drawing, nil, tint, nil)
        }

        /// Creates content with your own view for each marker.
        ///
        /// - Parameters:
        ///   - results: The query's, from `@Live`.
        ///   - selection: The id of the selected marker.
        ///   - tint: The colour of lines and shapes.
        ///   - marker: Makes the view of a place or a cluster, centred on it. It is called again only when one of its two
        ///     arguments changes, so a view that shows any other state must observe that itself.
        public init(
            _ results: LiveResults<Row>, selection: String? = nil, tint: Color = .accentColor,
            @ViewBuilder marker: @escaping @MainActor (_ marker: PlaceMarker, _ isSelected: Bool) -> Symbol
        ) {
            (self.results, drawing, self.selection, self.tint, symbol) = (
                results, results.drawing, selection, tint, marker
            )
        }

        /// Returns the content with an action for a long press on a place, which gets the place's row.
        public func onLongPress(perform action: @escaping @MainActor (Row) -> Void) -> Self {
            var content = self
            content.longPress = action
            return content
        }

        private var markerAction: (@MainActor (PlaceMarker) -> Void)? {
            guard let longPress else { return nil }
            return { results.longPressed($0, perform: longPress) }
        }

        /// The overlays and the annotations.
        public var body: some MapContent {
            let items = drawing.items(selecting: selection)
            // MapKit's balloons are the cheapest annotations, but can have neither a custom view nor a gesture.
            let usesBalloons = symbol == nil && longPress == nil
            OverlayContent(drawing, tint: tint)
            ForEach(items.filter { usesBalloons && !$0.isCluster }) { item in
                Marker(item.title, coordinate: CLLocationCoordinate2D(item.marker.coordinate)).tint(tint).tag(item.id)
            }
            ForEach(items.filter { !usesBalloons || $0.isCluster }) { item in
                Annotation(item.title, coordinate: CLLocationCoordinate2D(item.marker.coordinate)) {
                    MarkerView(item: item, tint: tint, symbol: symbol).equatable()
                        .onLongPress(of: item, perform: markerAction)
                }
                .tag(item.id)
            }
        }
    }

    /// One annotation's view. SwiftUI cannot compare closures, so this tells it when there is nothing to redraw.
    package struct MarkerView<Symbol: View>: View, Equatable {
        private let item: MarkerItem
        private let tint: Color
        /// The app's own view, if it has one.
        private let symbol: (@MainActor (PlaceMarker, Bool) -> Symbol)?

        package init(item: MarkerItem, tint: Color, symbol: (@MainActor (PlaceMarker, Bool) -> Symbol)?) {
            (self.item, self.tint, self.symbol) = (item, tint, symbol)
        }

        package nonisolated static func == (one: Self, other: Self) -> Bool {
            one.item == other.item && one.tint == other.tint
        }

        package var body: some View {
            if let symbol {
                symbol(item.marker, item.isSelected)
            } else {
                standard.frame(minWidth: 38, minHeight: 38).contentShape(Circle()).accessibilityLabel(
                    item.accessibilityText)
            }
        }

        @ViewBuilder private var standard: some View {
            if item.isCluster {
                Text(item.countText).font(.caption).bold().foregroundStyle(Color.white)
                    .frame(minWidth: 34, minHeight: 34).background(tint, in: Circle())
            } else {
                Circle().fill(tint).frame(width: item.isSelected ? 26 : 18, height: item.isSelected ? 26 : 18)
                    .padding(3).background(Color.white, in: Circle())
            }
        }
    }

    /// Lines, polygons and dots. It holds only values, so SwiftUI skips it when nothing but the markers has changed.
    package struct OverlayContent: MapContent {
        private let lines: [MapDrawing.Line]
        private let polygons: [MapDrawing.Polygon]
        private let dots: [MapDrawing.Dot]
        private let tint: Color

        package init(_ drawing: MapDrawing, tint: Color) {
            (lines, polygons, dots, self.tint) = (drawing.lines, drawing.polygons, drawing.dots, tint)
        }

        package var body: some MapContent {
            ForEach(polygons) { PolygonContent(polygon: $0, tint: tint) }
            ForEach(lines) { line in
                MapPolyline(coordinates: line.coordinates.map { CLLocationCoordinate2D($0) })
                    .stroke(
                        tint,
                        style: StrokeStyle(
                            lineWidth: 3, lineCap: .round, lineJoin: .round, dash: line.isDashed ? [4, 8] : []))
            }
            ForEach(dots) { dot in
                MapCircle(center: CLLocationCoordinate2D(dot.center), radius: dot.radius).foregroundStyle(tint)
            }
        }
    }

    /// Only `MKPolygon` can have holes, and MapKit treats each new instance as a new overlay. In a type of its own, the
    /// instance is made again only when the polygon changes.
    private struct PolygonContent: MapContent {
        let polygon: MapDrawing.Polygon
        let tint: Color

        var body: some MapContent {
            MapPolygon(polygon.overlay).foregroundStyle(tint.opacity(0.2)).stroke(tint, lineWidth: 1.5)
        }
    }

    extension MapDrawing.Polygon {
        var overlay: MKPolygon { ring(outline, holes: holes.map { ring($0, holes: nil) }) }

        private func ring(_ vertices: [Coordinate], holes: [MKPolygon]?) -> MKPolygon {
            MKPolygon(
                coordinates: vertices.map { CLLocationCoordinate2D($0) }, count: vertices.count, interiorPolygons: holes
            )
        }
    }
#endif
