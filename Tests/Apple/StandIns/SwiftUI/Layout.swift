public struct UnitPoint: Sendable { public static let center: UnitPoint }

public struct Alignment: Sendable {
    public static let center: Alignment
    public static let top: Alignment
    public static let bottom: Alignment
    public static let bottomTrailing: Alignment
}

public struct HorizontalAlignment: Sendable {
    public static let center: HorizontalAlignment
    public static let leading: HorizontalAlignment
}

public enum VerticalEdge: Sendable {
    case top, bottom
}

public enum Axis: Sendable {
    case horizontal, vertical

    public struct Set: Sendable { public static let horizontal: Axis.Set }
}

public struct EdgeInsets: Sendable {
    public var top: CGFloat
    public var leading: CGFloat
    public var bottom: CGFloat
    public var trailing: CGFloat
    public init()
    public init(top: CGFloat, leading: CGFloat, bottom: CGFloat, trailing: CGFloat)
}

public struct GeometryProxy {
    public var size: CGSize { get }
    public var safeAreaInsets: EdgeInsets { get }
}

public struct GeometryReader<Content: View>: View {
    public typealias Body = Never
    public init(@ViewBuilder content: @escaping (GeometryProxy) -> Content)
}

public struct VStack<Content: View>: View {
    public typealias Body = Never
    public init(alignment: HorizontalAlignment = .center, spacing: CGFloat? = nil, @ViewBuilder content: () -> Content)
}

public struct HStack<Content: View>: View {
    public typealias Body = Never
    public init(spacing: CGFloat? = nil, @ViewBuilder content: () -> Content)
}

public struct ZStack<Content: View>: View {
    public typealias Body = Never
    public init(alignment: Alignment = .center, @ViewBuilder content: () -> Content)
}

public struct ScrollView<Content: View>: View {
    public typealias Body = Never
    nonisolated public init(_ axes: Axis.Set, @ViewBuilder content: () -> Content)
}

public struct Spacer: View {
    public typealias Body = Never
    nonisolated public init()
}

public struct Divider: View {
    public typealias Body = Never
    public init()
}

public struct List<SelectionValue: Hashable, Content: View>: View {
    public typealias Body = Never
    public init(@ViewBuilder content: () -> Content) where SelectionValue == Never
}

public struct Form<Content: View>: View {
    public typealias Body = Never
    public init(@ViewBuilder content: () -> Content)
}

public struct Section<Parent, Content, Footer> {}
extension Section: View where Parent: View, Content: View, Footer: View { public typealias Body = Never }
extension Section where Content: View, Footer == EmptyView {
    public init(@ViewBuilder content: () -> Content) where Parent == EmptyView
    public init(_ titleKey: LocalizedStringKey, @ViewBuilder content: () -> Content) where Parent == Text
    @_disfavoredOverload public init<S: StringProtocol>(_ title: S, @ViewBuilder content: () -> Content)
    where Parent == Text
}

public struct NavigationPath {}

public struct NavigationStack<Data, Root: View>: View {
    public typealias Body = Never
    public init(@ViewBuilder root: () -> Root) where Data == NavigationPath
}

@MainActor @preconcurrency public protocol ToolbarContent {}

@resultBuilder public struct ToolbarContentBuilder {
    public static func buildBlock<Content: ToolbarContent>(_ content: Content) -> some ToolbarContent
    public static func buildBlock<A: ToolbarContent, B: ToolbarContent>(_ a: A, _ b: B) -> some ToolbarContent
}

public struct ToolbarItemPlacement {
    public static let cancellationAction: ToolbarItemPlacement
    public static let confirmationAction: ToolbarItemPlacement
}

public struct ToolbarItem<ID, Content: View>: ToolbarContent {
    nonisolated public init(placement: ToolbarItemPlacement, @ViewBuilder content: () -> Content) where ID == Void
}
