import AmbitStore

/// Streams the raw fixes of Takeout's `Records.json`, which can be gigabytes long.
struct RecordsReader {
    let sink: RecordSink

    func read() throws {
        var json = JSONScanner(try sink.text())
        while try json.hasAnotherDocument() {
            try json.object { json, key in
                if key == "locations" { try json.items("location", readFix) } else { try json.skipValue() }
            }
        }
    }

    private func readFix(_ json: inout JSONScanner, _ record: inout SourceRecord) throws {
        let names = sink.names
        var (latitude, longitude): (Double?, Double?)
        var hasTime = false
        try json.object { json, key in
            func copy(as name: String, _ kind: SourceRecord.Cell.Kind) throws {
                let start = record.bytes.count
                try json.copyValue(into: &record.bytes)
                try record.addCell(named: name, kind: kind, from: start, in: names)
            }
            switch key {
            case "latitudeE7": latitude = try json.number()
            case "longitudeE7": longitude = try json.number()
            case "timestamp" where !hasTime, "timestampMs" where !hasTime:
                hasTime = true
                if key == "timestamp", try json.nextKind() == .string {
                    let start = record.bytes.count
                    try json.copyValue(into: &record.bytes)
                    // Nearly always ISO 8601, which needs no converting.
                    if record.bytes.count > start + 4, record.bytes[start + 4] == UInt8(ascii: "-") {
                        return try record.addCell(named: "time", kind: .string, from: start, in: names)
                    }
                    let text = String(utf8: record.bytes[start...])
                    record.bytes.removeSubrange(start...)
                    return try add(.string(text), to: &record)
                }
                try add(JSONNode(from: &json), to: &record)
            case "accuracy", "altitude", "heading": try copy(as: key, .number)
            case "velocity": try copy(as: "speed", .number)
            case "verticalAccuracy": try copy(as: "vertical_accuracy", .number)
            case "deviceTag": try copy(as: "device", .string)
            case "source": try copy(as: key, .string)
            default: try json.skipValue()
            }
        }
        (record.form, record.position) = (.fix, .init(latitudeE7: latitude, longitudeE7: longitude))
        try sink.emit(&record)
    }

    private func add(_ time: JSONNode, to record: inout SourceRecord) throws {
        try record.add("time", text: time.double == nil ? time.text : Timestamp(google: time)?.iso, in: sink.names)
    }
}
