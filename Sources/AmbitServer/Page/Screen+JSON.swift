import AmbitExplorer
import AmbitFormats
import AmbitStore

// The map and the list are long and go out with every pan, so they are written directly: `JSONEncoder` takes several
// times as long.
extension MapContent: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.key("dots")
            json.array(dots + flagged) { json, dot in
                json.array { json in
                    json.value(dot.id.description)
                    json.value(dot.coordinate.longitude)
                    json.value(dot.coordinate.latitude)
                    for number in [dot.colour, dot.size] { number.write(to: &json) }
                }
            }
            json.objects("densities", densities) { json, image in
                json.member("bbox", image.bounds)
                json.member("width", image.width)
                json.member("height", image.height)
                json.member("count", image.count)
                json.member("shades", image.shades.map { [Double($0.colour), $0.opacity] })
                json.member("cells", base64: image.cells)
            }
            json.objects("labels", labels) { json, label in
                json.member("text", label.text)
                json.member("at", label.coordinate)
                json.member("beside", label.beside)
                json.member("isArea", label.isArea)
            }
            json.member("shapeColours", shapeColours)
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
            json.member("plainOrder", plainOrder)
            json.objects("sorts", sorts) { json, field in
                json.member("type", field.type.rawValue)
                json.member("name", field.name)
                json.member("label", field.label)
            }
            json.objects("rows", rows) { json, row in
                json.member("id", row.id.description)
                json.member("title", row.title)
                json.member("subtitle", row.subtitle)
                json.member("value", row.value)
                json.member("colour", row.colour)
                if let metres = row.metres { json.member("metres", metres) }
                json.key("cells")
                json.array(row.cells) { json, cell in
                    if let cell { cell.write(to: &json) } else { json.literal("null") }
                }
                guard let place = row.coordinate else { return }
                json.key("coordinate")
                json.literal(#"{"latitude":\#(place.latitude),"longitude":\#(place.longitude)}"#)
            }
        }
    }
}

// This is the form that `Encodable` gives, without the URLs, which a row does not have.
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
