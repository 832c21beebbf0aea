import AmbitStore
import Foundation

/// One layer of an export, with the names and elements that its fields have in the format.
struct ExportLayer {
    /// The names and elements that a format itself defines for one kind of layer.
    struct FormatMapping {
        /// The names that a field cannot have in it.
        var reservedNames: [String] = []
        /// The elements for a record's name, description and time.
        var roleElements: [FieldRole: String] = [:]
        /// Whether a position may have a height. Its element is ``ReservedField/heightElement``.
        var hasHeight = false
        /// The elements that take a field of the same name.
        var otherElements: [String] = []
    }

    /// How many fixes are held at once, where a format lists a line's times apart from its positions.
    static let pieceLength = 10_000

    let scan: LayerScan
    /// The layer as the export's schema describes it.
    private(set) var table: ExportSchema.Table
    /// Those of the table, and then any for verbatim texts and for the name of the layer. A row has a value for each.
    private(set) var fields: [ExportSchema.Field]
    /// The position among `fields` of the one that each element holds.
    private(set) var elements: [String: Int] = [:]
    private let layerField: String?

    var kind: Layer.Kind { scan.kind }

    /// If several layers are of one kind, each of their records gets a field with its layer's name.
    static func all(_ scans: [LayerScan], mapping: (Layer.Kind) -> FormatMapping) -> [ExportLayer] {
        let taken = Set(scans.flatMap(\.fields).map { key(for: $0).lowercased() })
        let layerField = (1...).lazy.map { $0 == 1 ? "layer" : "layer_\($0)" }.first { !taken.contains($0) }
        let counts = Dictionary(scans.map { ($0.kind, 1) }, uniquingKeysWith: +)
        return scans.map {
            ExportLayer($0, mapping: mapping($0.kind), layerField: counts[$0.kind] == 1 ? nil : layerField)
        }
    }

    static func schema(of layers: [ExportLayer]) -> ExportSchema {
        let layerField = layers.lazy.compactMap(\.layerField).first
        let tables = layers.map { layer in
            var table = layer.table
            table.name = layerField == nil ? nil : layer.scan.name
            return table
        }
        return ExportSchema(layers: tables, layerField: layerField)
    }

    private init(_ scan: LayerScan, mapping: FormatMapping, layerField: String?) {
        (self.scan, self.layerField) = (scan, layerField)
        let reserved = mapping.reservedNames + [layerField].compactMap { $0 }
        let keys = FieldNames.distinct(reserved + scan.fields.map(Self.key)).dropFirst(reserved.count)
        let sourceNames = Set(scan.fields.filter { $0.builtIn == nil }.map(\.name))
        fields = zip(scan.fields, keys).map { field, key in
            // A built-in column that only edits have filled may share its name with a source's field, which keeps it.
            let name = field.builtIn != nil && sourceNames.contains(field.name) ? field.name + "_edited" : field.name
            return ExportSchema.Field(
                name: name, writtenAs: key == name ? nil : key, type: field.type, column: field.builtIn,
                label: field.label, isJSON: field.isJSON == true ? true : nil,
                roles: field.roles.map(\.rawValue).unlessEmpty,
                chosenRoles: field.chosenRoles.map(\.rawValue).unlessEmpty)
        }
        table = ExportSchema.Table(kind: scan.kind, fields: [], keyFields: scan.keyFields.unlessEmpty)
        if scan.kind == .places, scan.name.hasSuffix("_visits") { table.holdsVisits = true }
        assignElements(of: mapping)
        table.fields = fields
        if scan.needsVerbatimText { fields.append(ExportSchema.Field(name: ReservedField.verbatim, type: .text)) }
        if let layerField { fields.append(ExportSchema.Field(name: layerField, type: .text)) }
    }

    private static func key(for field: LayerScan.Field) -> String {
        let name =
            (field.isDisplaced ? nil : field.builtIn) ?? field.name.printable.trimmingCharacters(in: .whitespaces)
        return name.lowercased().hasPrefix(ReservedField.prefix) ? "field_" + name : name
    }

    private mutating func assignElements(of mapping: FormatMapping) {
        var (byName, repeating) = (mapping.otherElements, [String]())
        for (role, element) in mapping.roleElements {
            let players = scan.fields(playing: role)
            if players.isEmpty {
                if role != .time { byName.append(element) }
            } else if players.count == 1,
                fields[players[0]].column != nil || role != .time && fields[players[0]].key == element
            {
                elements[element] = players[0]
            } else {
                repeating.append(element)
            }
        }
        for element in byName { elements[element] = fields.firstIndex { $0.key == element } }
        if mapping.hasHeight {
            let names = kind == .track ? ["altitude"] : ["z", "ele", "altitude"]
            elements[ReservedField.heightElement] =
                names.lazy.compactMap { [fields] name in
                    fields.firstIndex { $0.key == name && $0.type == .number }
                }.first
        }
        for (element, index) in elements { fields[index].element = element }
        table.repeatingElements = repeating.sorted().unlessEmpty
    }

    /// The height of a place or a fix.
    func height(of row: LayerScan.Row) -> Double? {
        elements[ReservedField.heightElement].flatMap { row.values[$0].double }.flatMap { $0.isFinite ? $0 : nil }
    }

    func forEachRow(_ body: (LayerScan.Row) throws -> Void) throws {
        guard layerField != nil || scan.needsVerbatimText else { return try scan.forEachRow(body) }
        try scan.forEachRow { row in
            var whole = row
            if scan.needsVerbatimText { whole.values.append(try verbatimTexts(of: row)) }
            if layerField != nil { whole.values.append(.text(scan.name)) }
            try body(whole)
        }
    }

    private func verbatimTexts(of row: LayerScan.Row) throws -> FieldValue {
        var texts: [String: String] = [:]
        for (field, value) in zip(table.fields, row.values) where field.type == .text && value != .null {
            let bytes = Array(value.asText.utf8)[...]
            if bytes.trimmed.isEmpty || bytes.contains(where: { $0 < 32 && !$0.isSpace }) {
                texts[field.name] = value.asText
            }
        }
        return texts.isEmpty ? .null : .text(try texts.encodedJSON())
    }

    /// Gives a track's lines in pieces. A piece continues the last one if its first fix does.
    func forEachPiece(_ body: ([LayerScan.Row]) throws -> Void) throws {
        var piece: [LayerScan.Row] = []
        try forEachRow { fix in
            if !piece.isEmpty, !fix.continuesLine || piece.count == Self.pieceLength {
                try body(piece)
                piece.removeAll(keepingCapacity: true)
            }
            piece.append(fix)
        }
        if !piece.isEmpty { try body(piece) }
    }
}

extension Array {
    fileprivate var unlessEmpty: Self? { isEmpty ? nil : self }
}
