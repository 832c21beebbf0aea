@MainActor @preconcurrency public struct MapContentView<SelectionValue: Hashable, Content: MapContent>: View {
    public typealias Body = Never
}

@MainActor @preconcurrency public struct Map<Content: View>: View {
    public typealias Body = Never
    public init<C: MapContent>(@MapContentBuilder content: () -> C)
    where Content == MapContentView<Never, C>
    public init<C: MapContent>(initialPosition: MapCameraPosition, @MapContentBuilder content: () -> C)
    where Content == MapContentView<Never, C>
    public init<C: MapContent>(position: Binding<MapCameraPosition>, @MapContentBuilder content: () -> C)
    where Content == MapContentView<Never, C>
    @_disfavoredOverload public init<Selected: Hashable, C: MapContent>(
        initialPosition: MapCameraPosition, selection: Binding<Selected?>, @MapContentBuilder content: () -> C
    ) where Content == MapContentView<Selected, C>
}

public struct MapCameraPosition: Equatable {
    public static func rect(_ rect: MKMapRect) -> MapCameraPosition
    public static func userLocation(followsHeading: Bool = false, fallback: MapCameraPosition) -> MapCameraPosition
}

public struct MapCamera: Equatable { public var heading: Double }

public struct MapCameraUpdateContext {
    public let camera: MapCamera
    public let rect: MKMapRect
}

public struct MapCameraUpdateFrequency {
    public static var onEnd: MapCameraUpdateFrequency { get }
    public static var continuous: MapCameraUpdateFrequency { get }
}

extension View {
    @MainActor @preconcurrency public func onMapCameraChange(
        frequency: MapCameraUpdateFrequency = .onEnd, _ action: @escaping () -> Void
    ) -> some View
    @MainActor @preconcurrency public func onMapCameraChange(
        frequency: MapCameraUpdateFrequency = .onEnd, _ action: @escaping (MapCameraUpdateContext) -> Void
    ) -> some View
}

@MainActor @preconcurrency public struct MapReader<Content: View>: View {
    public typealias Body = Never
    public init(@ViewBuilder content: @escaping (MapProxy) -> Content)
}

public struct MapProxy {
    public func convert(_ point: CGPoint, from space: some CoordinateSpaceProtocol) -> CLLocationCoordinate2D?
    public func convert(_ coordinate: CLLocationCoordinate2D, to space: some CoordinateSpaceProtocol) -> CGPoint?
}
