import AmbitFormats
import AmbitStore

extension Frame: JSONValue where Row == Record {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("count", count)
            json.member("fixes", fixCount)
            json.member("flagged", flaggedCount)
            json.member("shape_count", shapeCount)
            json.member("zoom", zoom)
            json.member("markers", markers)
            json.member("dots", dots)
            json.member("lines", lines)
            json.member("flagged_fixes", flaggedFixes)
            json.member("shapes", shapes)
            json.member("summary", summary)
            json.objects("histogram", histogram) { json, bin in
                json.member("low", bin.low)
                json.member("high", bin.high)
                json.member("count", bin.count)
                if let end = bin.openEnd { json.member("open", end.rawValue) }
            }
            json.member("categories", categories)
            json.key("facets")
            json.object { for facet in facets { $0.member(facet.field, facet) } }
            json.member("density", density)
            json.member("rows", rows)
            json.member("next", nextPage?.description)
        }
    }
}

extension PlaceMarker: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("id", id)
            json.position(coordinate)
            json.member("count", count)
            if let name { json.member("name", name) }
            json.member("fields", unlessEmpty: fields)
            json.member("summaries", unlessEmpty: summaries)
            json.member("categories", unlessEmpty: categories)
        }
    }
}

extension TrackLine: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("kind", kind.rawValue)
            json.key("coordinates")
            json.array { for coordinate in coordinates { $0.value(coordinate) } }
        }
    }
}

extension FlaggedFix: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("id", id.description)
            json.position(coordinate)
            json.member("reason", reason.description)
        }
    }
}

extension VisibleShape: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("id", id.description)
            json.member("count", count)
            guard let dot else { return json.member("geometry", geometry) }
            json.key("geometry")
            json.object {
                $0.member("type", "Point")
                $0.member("coordinates", dot)
            }
        }
    }
}

extension Summary: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("count", count)
            json.member("sum", sum)
            json.member("mean", mean)
            json.member("min", minimum)
            json.member("max", maximum)
            guard !quantiles.isEmpty else { return }
            json.objects("quantiles", quantiles.sorted { $0.key < $1.key }) { json, quantile in
                json.member("quantile", quantile.key)
                json.member("value", quantile.value)
            }
            if let median { json.member("median", median) }
        }
    }
}

extension Record: JSONValue {
    package func write(to json: inout JSONWriter) { json.object { $0.members(of: self) } }
}

extension JSONWriter {
    mutating func members(of record: Record) {
        member("id", record.id.description)
        member("layer", record.layer)
        position(record.coordinate)
        member("name", record.name)
        member("time", record.time)
        key("fields")
        object { json in
            for (name, value) in record.fields.sorted(by: { $0.key < $1.key }) { json.member(name, value) }
        }
        if let distance = record.distance { member("distance_m", distance) }
    }

    fileprivate mutating func member(_ name: String, unlessEmpty values: [String: some JSONValue]) {
        guard !values.isEmpty else { return }
        key(name)
        object { for (name, value) in values.sorted(by: { $0.key < $1.key }) { $0.member(name, value) } }
    }

    mutating func members(of page: Page<Record>) {
        member("rows", page.rows)
        member("next", page.nextPage?.description)
    }

    mutating func position(_ coordinate: Coordinate?) {
        member("lon", coordinate?.longitude)
        member("lat", coordinate?.latitude)
    }
}
