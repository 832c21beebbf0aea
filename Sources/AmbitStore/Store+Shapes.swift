extension Store {
    /// Returns a shape's whole geometry, or nil if there is no such shape.
    ///
    /// A frame has only the part in view, simplified, and a ``Record`` only the shape's middle.
    public func geometry(of id: RecordID) async throws -> Geometry? { try await asyncRead { try $0.geometry(of: id) } }
}
