import Foundation

extension StoreSnapshot {
    /// The start times of the journeys that touch a private zone.
    private struct PrivateJourneys: Sendable {
        var times: [Date] = []
    }

    /// In the order of their names.
    package func privateZones() throws -> [PrivateZone] { try PrivateZone.all(on: connection) }

    /// The query, narrowed to the records that touch no private zone.
    ///
    /// A fix that fails a filter breaks its line, so a track ends before a zone and starts again after it.
    package func leavingOutPrivateZones<Row>(_ query: Query<Row>) throws -> Query<Row> {
        let zones = try privateZones()
        guard !zones.isEmpty else { return query }
        let times = try derived { try journeys(touching: zones) }.times
        var query = query
        query.filter = Filter(allOf: [
            query.filter, .outside(zones.map(\.region)),
            times.isEmpty ? nil : .excluding(times, inLayersWith: LayerSchema.journeyEnds[0]),
        ])
        return query
    }

    /// Google's journeys have no position, but their fields say where they start and end, and may hold their route.
    private func journeys(touching zones: [PrivateZone]) throws -> PrivateJourneys {
        var found = PrivateJourneys()
        for layer in catalogue.layers where layer.holdsJourneys {
            let columns = (LayerSchema.journeyEnds + ["route"]).map {
                layer.column(ofField: $0)?.name.sqlName ?? "NULL"
            }
            let sql = "SELECT \(columns.joined(separator: ", ")), \(layer.sql(.time)) FROM \(layer.table)"
            try connection.statement(sql).forEach([]) { row in
                let numbers = (row.text(4) ?? "").split { "(), ".contains($0) }.compactMap { Double($0) }
                let route = stride(from: 1, to: numbers.count, by: 2).map {
                    Coordinate(latitude: numbers[$0], longitude: numbers[$0 - 1])
                }
                let points = [row.coordinate(0), row.coordinate(2)].compactMap { $0 } + route.filter(\.isValid)
                guard zones.contains(where: { zone in points.contains { zone.center.isWithin(zone.radius, of: $0) } })
                else { return }
                // A journey without a time fails the filter too, as long as there is one.
                found.times.append(Timestamp(seconds: row.seconds(5) ?? 0).date)
            }
        }
        return found
    }
}

extension LayerSchema {
    static let journeyEnds = ["start_latitude", "start_longitude", "end_latitude", "end_longitude"]

    /// Whether it has the journeys that an import of Google Timeline makes, under any name.
    var holdsJourneys: Bool {
        kind == .places && Self.journeyEnds.allSatisfy { field(named: $0)?.type == .number }
            && field(named: "end_time")?.type == .time
    }
}
