extension Store {
    /// Returns the zones that exports leave out, in the order of their names.
    public func privateZones() async throws -> [PrivateZone] { try await asyncRead { try $0.privateZones() } }
}

extension Editor {
    /// Keeps a zone out of every later export. It replaces any zone of the same name.
    public func addPrivateZone(_ zone: PrivateZone) throws {
        guard !zone.name.allSatisfy(\.isWhitespace), zone.name.printable == zone.name else {
            throw AmbitError(
                .invalidRequest, about: "name",
                "A private zone cannot be called \(zone.name.quoted); expected a line of text.")
        }
        try zone.center.check(in: "a private zone")
        guard zone.radius >= 1, zone.radius <= 1_000_000 else {
            throw AmbitError(
                .invalidRequest, about: "radius",
                "The radius of \(zone.name.quoted) is \(zone.radius.asText); expected 1 to 1,000,000 metres.")
        }
        try deleteZones(named: zone.name)
        try rows.insert(
            [
                "name": .text(zone.name), "latitude": .number(zone.center.latitude),
                "longitude": .number(zone.center.longitude), "radius": .number(zone.radius),
            ], intoSystemTable: PrivateZone.table)
    }

    /// Lets exports have a zone's records again.
    public func removePrivateZone(named name: String) throws {
        guard try deleteZones(named: name) == 0 else { return }
        throw AmbitError(.notFound, about: name, "There is no private zone \(name.quoted).")
    }

    @discardableResult
    private func deleteZones(named name: String) throws -> Int {
        try rows.connection.integers("SELECT id FROM \(PrivateZone.table) WHERE name = ?", .text(name)).count {
            try rows.delete(Int($0), fromSystemTable: PrivateZone.table)
        }
    }
}
