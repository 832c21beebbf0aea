import AmbitStore

/// Streams Esri JSON: a reply to a query, saved or downloaded, or several of them one after another.
struct EsriReader {
    let sink: RecordSink

    /// The name of a `spatialReference`.
    static func system(of reference: JSONNode) -> String? {
        reference["latestWkid"].or(reference["wkid"]).or(reference["wkt"]).text
    }

    /// The error that ArcGIS sends in the body of a reply, most often under HTTP 200.
    static func error(in reply: JSONNode) -> (code: Int64, message: String)? {
        let error = reply["error"]
        guard error.has("code") || error.has("message") else { return nil }
        let text = ([error["message"]] + error["details"].elements).compactMap(\.text).joined(separator: " ")
        let code = error["code"].integer ?? 0
        return (code, "ArcGIS answered error \(code), \"\(text)\"")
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
                        &json, with: EsriFields(describedBy: sink.context.esriDescription ?? .object(description)))
                    isDescribedLate = false
                } else if key == "spatialReference" {
                    try state(JSONNode(from: &json), line: json.line)
                } else if key == "copyrightText" {
                    sink.context.credit = try JSONNode(from: &json).text
                } else if key == "exceededTransferLimit" {
                    isCutShort = try JSONNode(from: &json).isTrue
                } else if key == "objectIdField" || EsriFields.keys.contains(key) {
                    description.append((key, try JSONNode(from: &json)))
                    isDescribedLate = isDescribedLate.map { _ in true }
                } else {
                    try json.skipValue()
                }
            }
            if isDescribedLate == true, sink.context.esriDescription == nil {
                (sink.context.esriDescription, sink.names.hints) = (.object(description), [:])
                throw RestartRead()
            }
        }
        guard isCutShort else { return }
        sink.context.isComplete = false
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

/// What a layer's description, or a reply, says about its fields: their labels, their types and their coded values.
struct EsriFields {
    /// The members of a description that it is made from.
    static let keys = [
        "fields", "fieldAliases", "objectIdFieldName", "globalIdField", "globalIdFieldName", "displayField",
        "displayFieldName", "typeIdField", "types",
        "subtypeField", "subtypes", "timeInfo", "datesInUnknownTimezone", "dateFieldsTimeReference", "hasZ",
    ]

    private static let numberTypes: Set = ["SmallInteger", "Integer", "BigInteger", "Single", "Double"]

    private typealias Domain = [String: String]

    let idField: String?
    /// Whether the third number of a vertex is a height. It may be a measure instead.
    let hasHeights: Bool
    /// Fields go by their names in lowercase, since servers are careless about case.
    private var types: [String: String] = [:]
    private var labels: [String: String] = [:]
    private var domains: [String: Domain] = [:]
    /// For each field that picks a subtype: by its code, the domains that then take the place of the fields' own.
    private var subtypes: [(field: String, domains: [String: [String: Domain]])] = []
    private let titleField: String?
    private let globalIDField: String?
    private let timeField: String?
    private let hasUnknownZone: Bool

    /// Whether a layer's dates are what some local clock showed, and not instants.
    static func hasUnknownZone(_ description: JSONNode) -> Bool {
        description["datesInUnknownTimezone"].isTrue
            || description["dateFieldsTimeReference"]["timeZone"].text?.lowercased() == "unknown"
    }

    init(describedBy description: JSONNode) {
        let fields = description["fields"].elements
        // The id field is never chosen by name, since a copied layer keeps its old OBJECTID as an ordinary field.
        idField =
            description["objectIdField"].text ?? description["objectIdFieldName"].text
            ?? fields.first { $0["type"].text == "esriFieldTypeOID" }?["name"].text
        globalIDField = description["globalIdField"].or(description["globalIdFieldName"]).text?.lowercased()
        titleField = description["displayField"].or(description["displayFieldName"]).text?.lowercased()
        timeField = description["timeInfo"]["startTimeField"].text?.lowercased()
        (hasUnknownZone, hasHeights) = (Self.hasUnknownZone(description), description["hasZ"].isTrue)
        for (name, alias) in description["fieldAliases"].members { labels[name.lowercased()] = alias.text }
        for field in fields {
            let name = field["name"].text?.lowercased() ?? ""
            types[name] = field["type"].text.map { String($0.trimmingPrefix("esriFieldType")) }
            labels[name] = field["alias"].text ?? labels[name]
            domains[name] = Self.domain(field["domain"])
        }
        for (key, list, code) in [("subtypeField", "subtypes", "code"), ("typeIdField", "types", "id")] {
            guard let field = description[key].text?.lowercased() else { continue }
            var overrides: [String: [String: Domain]] = [:]
            for subtype in description[list].elements {
                guard let code = subtype[code].text else { continue }
                for (name, domain) in subtype["domains"].members {
                    overrides[code, default: [:]][name.lowercased()] = Self.domain(domain)
                }
                if domains[field]?[code] == nil { domains[field, default: [:]][code] = subtype["name"].text }
            }
            subtypes.append((field, overrides))
        }
    }

    /// Adds a feature's attributes, with dates as times and codes as their labels.
    ///
    /// A code that is a number may be a quantity, such as a pipe's width, so it is kept too, as `NAME_code`.
    func add(_ attributes: JSONNode, to record: inout SourceRecord, names: FieldNames) throws {
        let members = attributes.members.map { (name: $0.key, folded: $0.key.lowercased(), value: $0.value) }
        let overrides = subtypes.compactMap { field, domains in
            members.first { $0.folded == field }?.value.text.flatMap { domains[$0] }
        }
        for (name, folded, stored) in members where !["Geometry", "Blob", "Raster"].contains(types[folded]) {
            if names.hints[name] == nil {
                names.hints[name] = FieldNames.Hint(
                    label: labels[folded] == name ? nil : labels[folded], domain: codedValues(of: folded),
                    // A global id outlasts the renumbering that comes with republishing.
                    idRank: folded == globalIDField || types[folded] == "GlobalID"
                        ? 0 : folded == idField?.lowercased() ? 1 : nil,
                    isTitle: folded == titleField, isTime: folded == timeField)
            }
            var value = stored
            if let domain = overrides.lazy.compactMap({ $0[folded] }).first ?? domains[folded], let code = stored.text {
                value = .string(domain[code] ?? code)
            } else if types[folded] == "Date", let milliseconds = stored.double,
                Timestamp.range.contains(milliseconds / 1000)
            {
                let iso = Timestamp(seconds: milliseconds / 1000).iso
                value = .string(hasUnknownZone ? String(iso.prefix { $0 != "Z" }) : iso)
            }
            try record.add(name, value, in: names)
        }
        for (name, folded, stored) in members where isCoded(folded) {
            // Some servers write their numbers as text.
            guard stored.cellKind == .number || Self.numberTypes.contains(types[folded] ?? "") else { continue }
            let code = stored.integer.map(JSONNode.integer) ?? stored.double.map(JSONNode.number) ?? .null
            try record.add(name + "_code", code, in: names)
        }
    }

    /// The values of a field's own domain and of its subtypes', in the order of their codes.
    private func codedValues(of field: String) -> [CodedValue] {
        let all = [domains[field]] + subtypes.flatMap { $0.domains.values.map { $0[field] } }
        return Set(all.flatMap { $0 ?? [:] }.map { CodedValue(code: $0, label: $1) }).sorted {
            (Double($0.code) ?? .infinity, $0.code, $0.label) < (Double($1.code) ?? .infinity, $1.code, $1.label)
        }
    }

    private func isCoded(_ field: String) -> Bool {
        domains[field] != nil || subtypes.contains { $0.domains.values.contains { $0[field] != nil } }
    }

    private static func domain(_ node: JSONNode) -> Domain? {
        let pairs = node["codedValues"].elements.compactMap { entry in
            entry["code"].text.map { ($0, entry["name"].text ?? $0) }
        }
        return pairs.isEmpty ? nil : Dictionary(pairs) { first, _ in first }
    }
}
