#if canImport(SwiftUI)
    import AmbitQuery
    import MapKit
    import SwiftUI

    /// A facet's bins as bars. A drag across them selects their range, and a tap clears it.
    public struct BrushableHistogram: View {
        private let bins: [HistogramBin]
        private let label: String
        @Binding private var selection: Range<Double>?

        /// Creates a chart.
        ///
        /// - Parameters:
        ///   - facet: One of a frame's `facets`, for numbers or times.
        ///   - selection: The range to give to `Filter(_:within:)`, or nil for all values.
        ///   - label: Names the field, for VoiceOver.
        public init(_ facet: FacetCounts, selection: Binding<Range<Double>?>, label: String? = nil) {
            (bins, self.label, _selection) = (facet.bins, label ?? facet.field, selection)
        }

        /// The chart.
        public var body: some View {
            let brush = Brush(bins, selection: selection)
            GeometryReader { proxy in
                HStack(spacing: 1) {
                    ForEach(brush.bars) { bar in
                        Rectangle().fill(bar.isSelected ? Color.accentColor : Color.secondary.opacity(0.3))
                            .frame(height: proxy.size.height * CGFloat(bar.height))
                            .frame(maxWidth: .infinity, maxHeight: .infinity, alignment: .bottom)
                    }
                }
                .contentShape(Rectangle())
                .simultaneousGesture(
                    DragGesture(minimumDistance: 0, coordinateSpace: .local).onChanged { drag in
                        let range = brush.selection(
                            from: Double(drag.startLocation.x), to: Double(drag.location.x),
                            width: Double(proxy.size.width))
                        if range != selection { selection = range }
                    })
            }
            .accessibilityElement()
            .accessibilityLabel("\(label), \(brush.selectionText)" as String)
            .accessibilityActions {
                Button("Raise the Minimum") { selection = brush.selection(movingFirstBy: 1) }
                Button("Lower the Maximum") { selection = brush.selection(lastBy: -1) }
                Button("Clear") { selection = nil }
            }
        }
    }

    /// A facet's values as a row of buttons, each with its count. A tap adds a value to the selection, or takes it out.
    public struct FacetChips<Value: Hashable>: View {
        private let facet: FacetCounts
        private let limit: Int
        private let title: (Value) -> String
        @Binding private var selection: Set<Value>

        /// Creates the row.
        ///
        /// - Parameters:
        ///   - facet: One of a frame's `facets`, for a category, a boolean or an array.
        ///   - selection: The chosen values, in a type of your own.
        ///   - limit: How many of the commonest values to offer.
        ///   - title: What a value is called.
        public init(
            _ facet: FacetCounts, selection: Binding<Set<Value>>, limit: Int = 20,
            title: @escaping (Value) -> String = { "\($0)" }
        ) {
            (self.facet, self.limit, self.title, _selection) = (facet, max(0, limit), title, selection)
        }

        /// The row.
        public var body: some View {
            ScrollView(.horizontal) {
                HStack {
                    ForEach(Chip.all(of: facet, selection: selection, limit: limit)) { chip in
                        Button {
                            selection.formSymmetricDifference([chip.value])
                        } label: {
                            Text("\(title(chip.value)) \(chip.count.formatted())" as String).padding(8)
                                .foregroundStyle(chip.isSelected ? Color.white : Color.accentColor)
                                .background(Color.accentColor.opacity(chip.isSelected ? 1 : 0.12), in: Capsule())
                        }
                        .buttonStyle(.plain)
                        .accessibilityAddTraits(chip.isSelected ? .isSelected : [])
                    }
                }
            }
        }
    }

    extension View {
        /// Lets a finger draw an area on a map, in place of moving the map, while `isDrawing` is true.
        ///
        /// - Parameters:
        ///   - outline: The corners, for `Region.polygon(_:holes:)`. They follow the finger, and a tap empties them.
        ///   - isDrawing: It turns false when the finger lifts.
        /// - Returns: The map.
        public func lasso(_ outline: Binding<[Coordinate]>, isDrawing: Binding<Bool>) -> some View {
            modifier(LassoModifier(outline: outline, isDrawing: isDrawing))
        }
    }

    private struct LassoModifier: ViewModifier {
        @Binding var outline: [Coordinate]
        @Binding var isDrawing: Bool
        @State private var lasso = Lasso()

        init(outline: Binding<[Coordinate]>, isDrawing: Binding<Bool>) { (_outline, _isDrawing) = (outline, isDrawing) }

        func body(content: Content) -> some View {
            MapReader { proxy in
                content.overlay {
                    // A view over the map takes its touches, so that it stays still under the finger.
                    if isDrawing { Color.clear.contentShape(Rectangle()).simultaneousGesture(stroke(on: proxy)) }
                }
            }
        }

        private func stroke(on proxy: MapProxy) -> some Gesture {
            DragGesture(minimumDistance: 0, coordinateSpace: .global)
                .onChanged { drag in
                    let coordinate = proxy.convert(drag.location, from: .global).map { Coordinate($0) }
                    if lasso.move(to: SIMD2(Double(drag.location.x), Double(drag.location.y)), over: coordinate) {
                        outline = lasso.corners
                    }
                }
                .onEnded { _ in (outline, isDrawing) = (lasso.finish(), false) }
        }
    }
#endif
