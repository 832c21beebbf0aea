import AmbitFormats
import AmbitStore
import AmbitSupport
import Foundation

extension CategoryCount: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("value", value)
            json.member("count", count)
        }
    }
}

extension FacetCounts: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            if type == .number || type == .time {
                json.objects("bins", bins) { json, bin in
                    json.member("low", bin.openEnd == .low ? .null : edge(bin.low))
                    json.member("high", bin.openEnd == .high ? .null : edge(bin.high))
                    json.member("count", bin.count)
                }
            } else {
                json.member("values", values)
            }
            json.member("missing", missing)
        }
    }

    /// An edge in the field's own type.
    package func edge(_ number: Double) -> FieldValue {
        type == .time && Timestamp.range.contains(number) ? .time(Date(timeIntervalSince1970: number)) : .number(number)
    }
}

extension DensityGrid: JSONValue {
    package func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("bbox", bounds)
            json.member("width", width)
            json.member("height", height)
            json.member("counts", base64: counts)
            if !means.isEmpty { json.member("means", base64: means.map { $0 ?? .nan }) }
            guard !commonest.isEmpty else { return }
            let values = ([.null] + commonest.filter { $0 != .null }).uniqued()
            let positions = Dictionary(uniqueKeysWithValues: zip(values, UInt32(0)...))
            json.member("values", values)
            json.member("commonest", base64: commonest.map { $0 == .null ? 0 : positions[$0] ?? 0 })
        }
    }
}
