public protocol ShapeStyle: Sendable {}

public struct Color: Hashable, ShapeStyle {
    public init(red: Double, green: Double, blue: Double, opacity: Double = 1)
    public static var accentColor: Color { get }
    public static let clear: Color
    public static let red: Color
    public static let secondary: Color
    public static let white: Color
    public func opacity(_ opacity: Double) -> Color
}

extension Color: View { public typealias Body = Never }

public struct Material: ShapeStyle {}
extension ShapeStyle where Self == Material { public static var regularMaterial: Material { get } }

public protocol Shape: Sendable, View {}
extension Shape { nonisolated public func fill<S: ShapeStyle>(_ content: S) -> some View }

public struct Circle: Shape {
    public typealias Body = Never
    nonisolated public init()
}

public struct Capsule: Shape {
    public typealias Body = Never
    nonisolated public init()
}

public struct Rectangle: Shape {
    public typealias Body = Never
    nonisolated public init()
}

public struct RoundedRectangle: Shape {
    public typealias Body = Never
    nonisolated public init(cornerRadius: CGFloat)
}

public enum CGLineCap: Sendable {
    case butt, round, square
}

public enum CGLineJoin: Sendable {
    case miter, round, bevel
}

public struct StrokeStyle: Sendable {
    public init(lineWidth: CGFloat = 1, lineCap: CGLineCap = .butt, lineJoin: CGLineJoin = .miter, dash: [CGFloat] = [])
}

public struct Font: Sendable {
    public static let caption: Font
    public static let headline: Font
}

public struct LocalizedStringKey: ExpressibleByStringInterpolation {
    public struct StringInterpolation: StringInterpolationProtocol {
        public typealias StringLiteralType = String
        public init(literalCapacity: Int, interpolationCount: Int)
        public mutating func appendLiteral(_ literal: String)
        public mutating func appendInterpolation(_ string: String)
        public mutating func appendInterpolation<T: _FormatSpecifiable>(_ value: T)
        public mutating func appendInterpolation<F: FormatStyle>(_ input: F.FormatInput, format: F)
        where F.FormatInput: Equatable, F.FormatOutput == String
    }

    public typealias StringLiteralType = String
    public typealias ExtendedGraphemeClusterLiteralType = String
    public typealias UnicodeScalarLiteralType = String
    public init(stringLiteral value: String)
    public init(stringInterpolation: StringInterpolation)
}

public protocol _FormatSpecifiable {}
extension Int: _FormatSpecifiable {}
extension Double: _FormatSpecifiable {}

public struct Text: Sendable {
    public init(_ key: LocalizedStringKey)
    @_disfavoredOverload public init<S: StringProtocol>(_ content: S)
    public init<F: FormatStyle>(_ input: F.FormatInput, format: F)
    where F.FormatInput: Equatable, F.FormatOutput == String
    nonisolated public func font(_ font: Font?) -> Text
    nonisolated public func bold() -> Text
    nonisolated public func foregroundStyle<S: ShapeStyle>(_ style: S) -> Text
}

extension Text: View { public typealias Body = Never }

public struct Image: Sendable {
    public init(systemName: String)
    public func resizable() -> Image
}

extension Image: View { public typealias Body = Never }

public enum AsyncImagePhase: Sendable {
    case empty
    case success(Image)
    case failure(any Error)

    public var image: Image? { get }
    public var error: (any Error)? { get }
}

public struct AsyncImage<Content: View>: View {
    public typealias Body = Never
    nonisolated public init(url: URL?, @ViewBuilder content: @escaping (AsyncImagePhase) -> Content)
}
