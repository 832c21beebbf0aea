@_exported import MapKit
import SwiftUI

@MainActor @preconcurrency public protocol MapContent {
    associatedtype Body: MapContent
    @MapContentBuilder @MainActor @preconcurrency var body: Self.Body { get }
}

extension Never: MapContent {}
extension Optional: MapContent where Wrapped: MapContent { public typealias Body = Never }

@MainActor @preconcurrency public struct EmptyMapContent: MapContent { public typealias Body = Never }
@MainActor @preconcurrency public struct TupleMapContent<T>: MapContent { public typealias Body = Never }
public struct _ConditionalMapContent<First, Second> {}
extension _ConditionalMapContent: MapContent where First: MapContent, Second: MapContent {
    public typealias Body = Never
}

@resultBuilder public struct MapContentBuilder {
    public static func buildExpression<Content: MapContent>(_ content: Content) -> Content
    public static func buildBlock() -> EmptyMapContent
    public static func buildBlock<Content: MapContent>(_ content: Content) -> Content
    @_disfavoredOverload public static func buildBlock<each Content: MapContent>(_ content: repeat each Content)
        -> TupleMapContent<(repeat each Content)>
    public static func buildIf<Content: MapContent>(_ content: Content?) -> Content?
    public static func buildEither<A: MapContent, B: MapContent>(first: A) -> _ConditionalMapContent<A, B>
    public static func buildEither<A: MapContent, B: MapContent>(second: B) -> _ConditionalMapContent<A, B>
}

extension ForEach: MapContent where Content: MapContent { public typealias Body = Never }
extension ForEach where Content: MapContent {
    @MainActor public init(_ data: Data, @MapContentBuilder content: @escaping (Data.Element) -> Content)
    where ID == Data.Element.ID, Data.Element: Identifiable
}

extension MapContent {
    @MainActor @preconcurrency public func tint<S: ShapeStyle>(_ tint: S) -> some MapContent
    @MainActor @preconcurrency public func tag<V: Hashable>(_ tag: V) -> some MapContent
    @MainActor @preconcurrency public func foregroundStyle(_ content: some ShapeStyle) -> some MapContent
    @MainActor @preconcurrency public func stroke(_ content: some ShapeStyle, lineWidth: CGFloat = 1) -> some MapContent
    @MainActor @preconcurrency public func stroke(_ content: some ShapeStyle, style: StrokeStyle) -> some MapContent
}

@MainActor @preconcurrency public struct Marker<Label: View>: MapContent {
    public typealias Body = Never
    public init(_ titleKey: LocalizedStringKey, coordinate: CLLocationCoordinate2D) where Label == Text
    @_disfavoredOverload public init<S: StringProtocol>(_ title: S, coordinate: CLLocationCoordinate2D)
    where Label == Text
}

@MainActor @preconcurrency public struct Annotation<Label: View, Content: View>: MapContent {
    public typealias Body = Never
    public init<S: StringProtocol>(
        _ title: S, coordinate: CLLocationCoordinate2D, anchor: UnitPoint = .center, @ViewBuilder content: () -> Content
    ) where Label == Text
}

public struct MapPolyline { public init(coordinates: [CLLocationCoordinate2D]) }
extension MapPolyline: MapContent { public typealias Body = Never }

public struct MapPolygon {
    public init(_ polygon: MKPolygon)
    public init(coordinates: [CLLocationCoordinate2D])
}
extension MapPolygon: MapContent { public typealias Body = Never }

public struct MapCircle { public init(center coordinate: CLLocationCoordinate2D, radius: Double) }
extension MapCircle: MapContent { public typealias Body = Never }
