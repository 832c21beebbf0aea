public protocol CoordinateSpaceProtocol {}
public struct GlobalCoordinateSpace: CoordinateSpaceProtocol {}
extension CoordinateSpaceProtocol where Self == GlobalCoordinateSpace {
    public static var global: GlobalCoordinateSpace { get }
}

@MainActor @preconcurrency public protocol Gesture<Value> { associatedtype Value }

public struct _EndedGesture<Content: Gesture>: Gesture { public typealias Value = Content.Value }

extension Gesture {
    nonisolated public func onEnded(_ action: @escaping (Self.Value) -> Void) -> _EndedGesture<Self>
}

public struct SpatialTapGesture: Gesture {
    public struct Value: Sendable { public var location: CGPoint }

    nonisolated public init(count: Int = 1, coordinateSpace: some CoordinateSpaceProtocol)
}

public struct LongPressGesture: Gesture {
    public typealias Value = Bool
    public init(minimumDuration: Double = 0.5, maximumDistance: CGFloat = 10)
}

public struct GestureMask: Sendable {
    public static let all: GestureMask
    public static let subviews: GestureMask
}

extension View {
    nonisolated public func simultaneousGesture<T: Gesture>(_ gesture: T, including mask: GestureMask = .all)
        -> some View
    nonisolated public func onTapGesture(count: Int = 1, perform action: @escaping () -> Void) -> some View
}

public struct LocalCoordinateSpace: CoordinateSpaceProtocol {}
extension CoordinateSpaceProtocol where Self == LocalCoordinateSpace {
    public static var local: LocalCoordinateSpace { get }
}

public struct _ChangedGesture<Content: Gesture>: Gesture { public typealias Value = Content.Value }
extension Gesture where Value: Equatable {
    @MainActor @preconcurrency public func onChanged(_ action: @escaping (Self.Value) -> Void) -> _ChangedGesture<Self>
}

public struct DragGesture: Gesture {
    public struct Value: Equatable, Sendable {
        public var location: CGPoint
        public var startLocation: CGPoint
    }
    public init(minimumDistance: CGFloat = 10, coordinateSpace: some CoordinateSpaceProtocol)
}
