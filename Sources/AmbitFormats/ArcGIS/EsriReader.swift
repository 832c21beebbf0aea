import AmbitStore

/// Streams Esri JSON: a reply to a query, saved or downloaded, or several of them one after another.
struct EsriReader {
    let sink: RecordSink

    /// The name of a `spatialReference`.
    static func system(of reference: JSONNode) -> String? {
        reference["latestWkid"].or(reference["wkid"]).or(reference["wkt"]).text
    }

    func read() throws {
        var json = JSONScanner(try sink.text())
        var isCutShort = false
        while try json.hasAnotherDocument() {
            guard try json.nextKind() == .object else {
                try readFeatures(&json, with: EsriFields(describedBy: .null))
                continue
            }
            var (description, isDescribedLate): ([(key: String, value: JSONNode)], Bool?) = ([], nil)
            isCutShort = false
            try json.object { json, key in
                if key == "features" {
                    try readFeatures(
                        &json, with: sink.facts.esriFields ?? EsriFields(describedBy: .object(description)))
                    isDescribedLate = false
                } else if key == "spatialReference" {
                    try state(JSONNode(from: &json), line: json.line)
                } else if key == "copyrightText" {
                    sink.facts.credit = try JSONNode(from: &json).text
                } else if key == "exceededTransferLimit" {
                    isCutShort = try JSONNode(from: &json).isTrue
                } else if key == "objectIdField" || EsriFields.keys.contains(key) {
                    description.append((key, try JSONNode(from: &json)))
                    isDescribedLate = isDescribedLate.map { _ in true }
                } else {
                    try json.skipValue()
                }
            }
            if isDescribedLate == true, sink.facts.esriFields == nil {
                (sink.facts.esriFields, sink.names.hints) = (EsriFields(describedBy: .object(description)), [:])
                throw ReadAgain()
            }
        }
        guard isCutShort else { return }
        sink.facts.isComplete = false
        sink.note("this is only one page of a longer reply. Import the layer's URL to get every record.")
    }

    private func readFeatures(_ json: inout JSONScanner, with fields: EsriFields) throws {
        try json.items("feature") { json, record in
            guard try json.nextKind() == .object else { throw try json.unexpected("a feature") }
            let feature = try JSONNode(from: &json)
            try state(feature["geometry"]["spatialReference"], line: record.line)
            try fields.add(feature["attributes"], to: &record, names: sink.names)
            try sink.emit(&record, at: FeatureGeometry(esri: feature["geometry"], hasHeights: fields.hasHeights))
        }
    }

    private func state(_ reference: JSONNode, line: Int) throws {
        if let name = Self.system(of: reference) { try sink.state(system: name, at: "line \(line)") }
    }
}
