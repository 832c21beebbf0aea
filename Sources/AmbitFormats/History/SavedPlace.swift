import AmbitStore

/// Google's Saved Places and Reviews are GeoJSON with two quirks: the name is nested, and 0, 0 means "unknown".
enum SavedPlace {
    /// Does nothing to any other feature.
    static func tidy(_ record: inout SourceRecord, at geometry: inout FeatureGeometry, sink: RecordSink) throws {
        let names = sink.names
        guard let linkField = names.existingNumber(of: "google_maps_url") ?? names.existingNumber(of: "Google Maps URL")
        else { return }
        if sink.facts.mapLinkField != linkField {
            sink.facts.mapLinkField = linkField
            // The features before the first link have the quirks too.
            if sink.count > 0 { throw ReadAgain() }
        }
        guard geometry.shape == Geometry(), geometry.points.count <= 1 else { return }
        names.hints[names.all[linkField], default: .init()].idRank = 0
        var position = SourceRecord.Position(mapLink: String(utf8: record.text(ofField: linkField)))
        if let index = record.cells.firstIndex(where: { names.all[$0.field].lowercased() == "location" }),
            let location = try? JSONNode(record[record.cells[index]], in: sink.file, line: record.line),
            !location.members.isEmpty
        {
            record.cells.remove(at: index)
            let point = location["Geo Coordinates"].or(location)
            position = SourceRecord.Position(latitude: point["Latitude"].double, longitude: point["Longitude"].double)
                .or(position)
            for (key, value) in location.members where !["Geo Coordinates", "Latitude", "Longitude"].contains(key) {
                try record.add(key, value, in: names)
            }
        }
        if geometry.points.first?.coordinate ?? Self.unknown == Self.unknown {
            geometry.points = position.coordinate.flatMap { $0 == Self.unknown ? nil : [($0, .nan)] } ?? []
        }
    }

    private static let unknown = Coordinate(latitude: 0, longitude: 0)
}
