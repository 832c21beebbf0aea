extension View {
    nonisolated public func modifier<T>(_ modifier: T) -> ModifiedContent<Self, T>
    nonisolated public func id<ID: Hashable>(_ id: ID) -> some View
    nonisolated public func tag<V: Hashable>(_ tag: V) -> some View
    nonisolated public func environment<T: AnyObject & Observable>(_ object: T?) -> some View
    nonisolated public func disabled(_ disabled: Bool) -> some View

    nonisolated public func frame(width: CGFloat? = nil, height: CGFloat? = nil, alignment: Alignment = .center)
        -> some View
    nonisolated public func frame(
        minWidth: CGFloat? = nil, idealWidth: CGFloat? = nil, maxWidth: CGFloat? = nil, minHeight: CGFloat? = nil,
        idealHeight: CGFloat? = nil, maxHeight: CGFloat? = nil, alignment: Alignment = .center
    ) -> some View
    nonisolated public func fixedSize() -> some View
    nonisolated public func scaledToFit() -> some View
    nonisolated public func padding() -> some View
    nonisolated public func padding(_ length: CGFloat) -> some View
    nonisolated public func padding(_ insets: EdgeInsets) -> some View
    nonisolated public func overlay<V: View>(alignment: Alignment = .center, @ViewBuilder content: () -> V) -> some View
    nonisolated public func background<V: View>(alignment: Alignment = .center, @ViewBuilder content: () -> V)
        -> some View
    nonisolated public func background<S: ShapeStyle>(_ style: S) -> some View
    nonisolated public func background<S: ShapeStyle, T: Shape>(_ style: S, in shape: T) -> some View
    nonisolated public func safeAreaInset<V: View>(edge: VerticalEdge, @ViewBuilder content: () -> V) -> some View
    nonisolated public func contentShape<S: Shape>(_ shape: S) -> some View

    nonisolated public func font(_ font: Font?) -> some View
    nonisolated public func foregroundStyle<S: ShapeStyle>(_ style: S) -> some View
    nonisolated public func buttonStyle<S: PrimitiveButtonStyle>(_ style: S) -> some View
    nonisolated public func labelStyle<S: LabelStyle>(_ style: S) -> some View
    nonisolated public func formStyle<S: FormStyle>(_ style: S) -> some View
    nonisolated public func listStyle<S: ListStyle>(_ style: S) -> some View
    nonisolated public func pickerStyle<S: PickerStyle>(_ style: S) -> some View
    nonisolated public func autocorrectionDisabled(_ disable: Bool = true) -> some View
    nonisolated public func accessibilityLabel<S: StringProtocol>(_ label: S) -> some View
    nonisolated public func accessibilityActions<Content: View>(@ViewBuilder _ content: () -> Content) -> some View

    nonisolated public func onAppear(perform action: (() -> Void)? = nil) -> some View
    nonisolated public func onDisappear(perform action: (() -> Void)? = nil) -> some View
    nonisolated public func onSubmit(_ action: @escaping () -> Void) -> some View
    nonisolated public func onChange<V: Equatable>(
        of value: V, initial: Bool = false, _ action: @escaping (_ oldValue: V, _ newValue: V) -> Void
    ) -> some View

    nonisolated public func navigationTitle(_ titleKey: LocalizedStringKey) -> some View
    @_disfavoredOverload nonisolated public func navigationTitle<S: StringProtocol>(_ title: S) -> some View
    nonisolated public func toolbar<Content: View>(@ViewBuilder content: () -> Content) -> some View
    nonisolated public func swipeActions<T: View>(@ViewBuilder content: () -> T) -> some View
    nonisolated public func sheet<Content: View>(
        isPresented: Binding<Bool>, @ViewBuilder content: @escaping () -> Content
    ) -> some View
    nonisolated public func sheet<Item: Identifiable, Content: View>(
        item: Binding<Item?>, @ViewBuilder content: @escaping (Item) -> Content
    ) -> some View
    nonisolated public func alert<A: View, M: View>(
        _ titleKey: LocalizedStringKey, isPresented: Binding<Bool>, @ViewBuilder actions: () -> A,
        @ViewBuilder message: () -> M
    ) -> some View
}

extension View where Self: Equatable { nonisolated public func equatable() -> EquatableView<Self> }

extension View {
    nonisolated public func toolbar<Content: ToolbarContent>(@ToolbarContentBuilder content: () -> Content) -> some View
}

public struct AccessibilityTraits: Sendable, ExpressibleByArrayLiteral {
    public static let isSelected: AccessibilityTraits
    public init(arrayLiteral elements: AccessibilityTraits...)
}
extension View {
    nonisolated public func accessibilityElement() -> some View
    nonisolated public func accessibilityAddTraits(_ traits: AccessibilityTraits) -> some View
}

extension View {
    nonisolated public func task(
        priority: TaskPriority = .userInitiated, @_inheritActorContext _ action: @escaping @Sendable () async -> Void
    ) -> some View
}
