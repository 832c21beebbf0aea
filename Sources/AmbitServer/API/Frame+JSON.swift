import AmbitFormats
import AmbitStore

extension Frame: JSONValue where Row == Record {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("count", count)
            json.member("fixes", fixCount)
            json.member("shape_count", shapeCount)
            json.member("zoom", zoom)
            json.member("markers", markers)
            json.member("dots", dots)
            json.objects("lines", lines) { json, line in
                json.member("kind", "track")
                json.member("coordinates", line.coordinates)
            }
            json.member("shapes", shapes)
            json.member("summary", summary)
            json.objects("histogram", histogram) { json, bin in
                json.member("low", bin.low)
                json.member("high", bin.high)
                json.member("count", bin.count)
            }
            json.member("rows", rows)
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
        }
    }
}

extension Record: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("id", id.description)
            json.member("layer", layer)
            json.position(coordinate)
            json.member("name", name)
            json.member("time", time)
            json.key("fields")
            json.object { json in
                for (name, value) in fields.sorted(by: { $0.key < $1.key }) { json.member(name, value) }
            }
        }
    }
}

extension JSONWriter {
    mutating func position(_ coordinate: Coordinate?) {
        member("lon", coordinate?.longitude)
        member("lat", coordinate?.latitude)
    }
}
