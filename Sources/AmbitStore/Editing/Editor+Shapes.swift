extension Editor {
    /// Adds a shape.
    ///
    /// - Parameters:
    ///   - geometry: Its lines and polygons.
    ///   - fields: Its values. Every layer of shapes has `name`, `description` and `time`.
    ///   - layer: The layer, which is created if it is missing.
    /// - Returns: The new record's id.
    /// - Throws: ``AmbitError`` that names an impossible vertex, a path that is too short or a ring that is open.
    @discardableResult
    public func addShape(_ geometry: Geometry, fields: [String: FieldValue] = [:], to layer: String) throws -> RecordID
    {
        let schema = try rows.layers.layer(named: layer, kind: .shapes)
        var cells = try Cells(geometry, in: schema)
        try cells.set(fields, in: schema)
        return try rows.insert(cells, into: schema)
    }

    /// Gives a shape other lines and polygons, and leaves its fields as they are.
    public func setGeometry(of id: RecordID, to geometry: Geometry) throws {
        let schema = try layer(of: id)
        try rows.update(id.row, in: schema, to: Cells(geometry, in: schema))
    }

    /// Returns a shape's whole geometry as the transaction sees it, or nil if there is no such shape.
    public func geometry(of id: RecordID) throws -> Geometry? {
        try rows.layers.catalogue.geometry(of: id, rows.connection)
    }
}

extension Cells {
    /// `name` is what an error calls the geometry.
    init(_ geometry: Geometry, named name: String = "geometry", in schema: LayerSchema) throws {
        guard schema.kind == .shapes else {
            throw AmbitError(
                .invalidRequest, about: schema.name,
                "The layer \(schema.name.quoted) is of the kind \(schema.kind), so its records have no geometry to set."
            )
        }
        try geometry.check(named: name)
        self = ["geometry": .data(geometry.wellKnownBinary)]
    }
}

extension Geometry {
    /// Throws for whatever ``init(wellKnownBinary:)`` would not read back.
    fileprivate func check(named name: String) throws {
        func refusal(_ message: String) -> AmbitError { AmbitError(.invalidGeometry, about: name, message) }
        func check(_ path: [Coordinate], _ part: @autoclosure () -> String, isRing: Bool) throws {
            var place: String { "\(part()) of \(name.quoted)" }
            for (number, vertex) in zip(1..., path) { try vertex.check(in: "point \(number) of \(place)") }
            let least = isRing ? 4 : 2
            guard path.count >= least else {
                throw refusal(
                    "There is too little in \(place): \(path.count.counting("point")); expected \(least) or more.")
            }
            guard !isRing || path.first == path.last else {
                throw refusal("There is a gap in \(place); expected it to end at its first point.")
            }
        }
        guard self != Geometry() else { throw refusal("\(name.quoted) is empty; expected a line or a polygon.") }
        for (number, line) in zip(1..., lines) { try check(line, "line \(number)", isRing: false) }
        for (polygon, rings) in zip(1..., polygons) {
            // A polygon without rings is refused as one whose outer ring has no points.
            for (number, ring) in zip(1..., rings.isEmpty ? [[]] : rings) {
                try check(ring, "ring \(number) of polygon \(polygon)", isRing: true)
            }
        }
    }
}
