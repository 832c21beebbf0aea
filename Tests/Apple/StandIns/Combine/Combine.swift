public protocol ObservableObject: AnyObject {}

@propertyWrapper public struct Published<Value> {
    public init(wrappedValue: Value)
    // Only a class may have one.
    @available(*, unavailable) public var wrappedValue: Value { get set }
    public static subscript<Owner: AnyObject>(
        _enclosingInstance owner: Owner, wrapped wrapped: ReferenceWritableKeyPath<Owner, Value>,
        storage storage: ReferenceWritableKeyPath<Owner, Published<Value>>
    ) -> Value { get set }
}

/// Ambit does not use it. It is here for its name, which one of Ambit's types has too.
public struct Record<Output, Failure: Error> {}
