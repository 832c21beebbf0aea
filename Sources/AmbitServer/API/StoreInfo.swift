import AmbitFormats
import AmbitStore

/// What `ambit info --json` and `GET /api/info` give.
package struct StoreInfo: JSONValue {
    package let layers: [Layer]
    package let rejections: Rejections
    package let messages: TrackerMessages

    package init(of store: Store) throws {
        (layers, rejections, messages) = try store.read {
            try ($0.layers(), $0.rejections(), $0.trackerMessages(limit: 0))
        }
    }

    package func write(to json: inout JSONWriter) {
        let periods = layers.filter { $0.kind == .track }.compactMap(\.period)
        json.object { json in
            json.member("places", layers.placedCount(of: .places))
            json.member("unplaced", layers.unplacedCount)
            json.member("fixes", layers.placedCount(of: .track))
            json.member("shapes", layers.placedCount(of: .shapes))
            json.member("bbox", layers.bounds)
            json.member("first_time", periods.map(\.lowerBound).min())
            json.member("last_time", periods.map(\.upperBound).max())
            json.member("rejected", rejections.count)
            json.member("last_rejection", rejections.lastReason)
            json.member("kept_messages", messages.count)
            json.member("layers", layers)
        }
    }
}

extension Layer: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("name", name)
            json.member("kind", kind.rawValue)
            json.member("count", count)
            json.member("unplaced", unplacedCount)
            json.member("bbox", bounds)
            json.member("first_time", period?.lowerBound)
            json.member("last_time", period?.upperBound)
            json.objects("fields", fields) { json, field in
                json.member("name", field.name)
                json.member("label", field.label)
                json.member("type", field.type.rawValue)
                json.member("column", field.column)
            }
            json.key("roles")
            json.object { json in for role in FieldRole.allCases { json.member(role.rawValue, roles[role]) } }
            json.member("key", keyFields)
            json.member("credits", credits)
        }
    }
}
