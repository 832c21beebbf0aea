import AmbitStore
import AmbitSupport
import Foundation

/// The description of an export's layers, so that an import need not infer anything. It is written into the file as
/// JSON.
struct ExportSchema: Codable {
    struct Field: Codable {
        var name: String
        /// What the file calls it, where that is not its name.
        var writtenAs: String?
        var type: FieldType
        /// The built-in column that holds it.
        var column: String?
        /// The format's own element that holds it, such as GPX's `cmt`.
        var element: String?
        var label: String?
        /// Whether it holds arrays or objects.
        var isJSON: Bool?
        var roles: [String]?
        var chosenRoles: [String]?

        var key: String { writtenAs ?? name }
    }

    struct Table: Codable {
        /// What the layer field calls it. Nil if the export has no such field.
        var name: String?
        var kind: Layer.Kind
        /// Whether it has a track's visits.
        var holdsVisits: Bool?
        var fields: [Field]
        var keyFields: [String]?
        /// The elements that only repeat whichever field has a record's name, description or time.
        var repeatingElements: [String]?
    }

    var layers: [Table] = []
    /// The field that names each record's layer, where several are of one kind.
    var layerField: String?

    func json() throws -> String { try encodedJSON(.withoutEscapingSlashes) }
}

extension ExportSchema.Table {
    /// The fields as an import plans them. The file may have been edited, so invalid roles and columns are left out.
    var plannedFields: [LayerPlan.Field] {
        var free = kind.builtInFields.filter { $0.name != "latitude" && $0.name != "longitude" }
        return fields.uniqued(by: \.name).map { field in
            func roles(_ names: [String]?) -> [FieldRole] {
                (names ?? []).compactMap(FieldRole.init(rawValue:)).filter {
                    $0.requiredType ?? field.type == field.type && (kind != .track || $0 != .time)
                }
            }
            var plan = LayerPlan.Field(name: field.name, type: field.type)
            if let index = free.firstIndex(where: { $0.name == field.column && $0.type == field.type }) {
                plan.builtIn = free.remove(at: index).name
            }
            (plan.label, plan.isJSON) = (field.label, field.isJSON == true)
            (plan.roles, plan.chosenRoles) = (roles(field.roles), roles(field.chosenRoles))
            return plan
        }
    }

    /// A name that is unique among the export's layers.
    var title: String { name ?? kind.rawValue }

    var recordType: SourceRecord.RecordType {
        switch kind {
        case .places: .place
        case .track: .fix
        case .shapes: .shape
        }
    }
}
