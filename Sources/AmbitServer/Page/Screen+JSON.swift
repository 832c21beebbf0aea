import AmbitExplorer
import AmbitFormats
import AmbitStore

// These go out with every move and are long, so they are written directly: `JSONEncoder` takes several times as long.
extension MapContent: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.key("dots")
            json.array(dots + flagged) { json, dot in
                json.literal("[\"\(dot.id)\",\(dot.coordinate.longitude),\(dot.coordinate.latitude),\(dot.colour)]")
            }
            json.member("markers", markers)
            json.member("lines", lines)
            json.member("markedLines", markedLines)
            json.member("shapes", shapes)
            json.member("credits", credits)
        }
    }
}

extension ListContent: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("total", total)
            json.member("offset", window.offset)
            if let revealedRow { json.member("revealedRow", revealedRow) }
            json.objects("sorts", sorts) { json, field in
                json.member("name", field.name)
                json.member("label", field.label)
            }
            json.objects("rows", rows) { json, row in
                json.member("id", row.id.description)
                json.member("title", row.title)
                json.member("subtitle", row.subtitle)
                json.member("value", row.value)
                json.member("colour", row.colour)
                guard let place = row.coordinate else { return }
                json.key("coordinate")
                json.literal(#"{"latitude":\#(place.latitude),"longitude":\#(place.longitude)}"#)
            }
        }
    }
}

// In the form that its `Encodable` conformance gives, but for links, which a row does not have.
extension ShownValue: JSONValue {
    package func write(to json: inout JSONWriter) {
        func write(_ kind: String, _ members: (inout JSONWriter) -> Void) {
            json.object { json in
                json.key(kind)
                json.object(members)
            }
        }
        switch self {
        case .text(let pieces): write("text") { $0.objects("pieces", pieces) { $0.member("text", $1.text) } }
        case .number(let value): write("number") { $0.member("value", value) }
        case .truth(let value): write("truth") { $0.member("value", value) }
        case .time(let seconds, let isBareDay, let utcOffset):
            write("time") {
                $0.member("seconds", seconds)
                $0.member("isBareDay", isBareDay)
                if let utcOffset { $0.member("utcOffset", utcOffset) }
            }
        }
    }
}
