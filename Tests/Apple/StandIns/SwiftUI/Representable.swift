#if IOS
    import UIKit

    extension UIColor { public convenience init(_ color: Color) }

    @MainActor @preconcurrency public struct UIViewRepresentableContext<Representable: UIViewRepresentable> {
        public let coordinator: Representable.Coordinator
    }

    @MainActor @preconcurrency public protocol UIViewRepresentable: View where Self.Body == Never {
        associatedtype UIViewType: UIView
        associatedtype Coordinator = Void
        typealias Context = UIViewRepresentableContext<Self>
        @MainActor @preconcurrency func makeUIView(context: Self.Context) -> Self.UIViewType
        @MainActor @preconcurrency func updateUIView(_ view: Self.UIViewType, context: Self.Context)
        @MainActor @preconcurrency func makeCoordinator() -> Self.Coordinator
    }

    extension UIViewRepresentable { @MainActor @preconcurrency public var body: Never { get } }
#else
    import AppKit

    extension NSColor { public convenience init(_ color: Color) }

    @MainActor @preconcurrency public struct NSViewRepresentableContext<Representable: NSViewRepresentable> {
        public let coordinator: Representable.Coordinator
    }

    @MainActor @preconcurrency public protocol NSViewRepresentable: View where Self.Body == Never {
        associatedtype NSViewType: NSView
        associatedtype Coordinator = Void
        typealias Context = NSViewRepresentableContext<Self>
        @MainActor @preconcurrency func makeNSView(context: Self.Context) -> Self.NSViewType
        @MainActor @preconcurrency func updateNSView(_ view: Self.NSViewType, context: Self.Context)
        @MainActor @preconcurrency func makeCoordinator() -> Self.Coordinator
    }

    extension NSViewRepresentable { @MainActor @preconcurrency public var body: Never { get } }
#endif
