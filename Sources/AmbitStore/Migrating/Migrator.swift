/// The changes that a ``Migration`` can make. It is valid only inside the migration's closure.
///
/// Each covers the records in the trash too. Each does nothing if the layer or the field is missing, as in a new store,
/// or in one whose user never saved such a value.
public struct Migrator {
    /// Makes ordinary edits in the same transaction, such as adding records. They are no step that can be undone.
    public let editor: Editor

    /// Lets `change` rewrite the fields of each record of a layer.
    ///
    /// A field without a value is nil, and setting nil clears it. A new name adds a field of its first value's type. An
    /// array or a nested value is its JSON text. The position is `latitude` and `longitude`, unless the type has its
    /// own names for those two numbers.
    public func updateRecords(in layer: String, _ change: (inout [String: FieldValue]) throws -> Void) throws {
        try rewriter(for: layer)?.rewrite(change)
    }

    /// Replaces each value of a field with what `convert` gives for it, which may be of another type.
    ///
    /// Records without a value stay so.
    public func convertField(
        _ name: String, in layer: String, to type: FieldType, _ convert: (FieldValue) throws -> FieldValue
    ) throws {
        guard let rewriter = try rewriter(for: layer), let column = rewriter.schema.column(ofExactField: name) else {
            return
        }
        guard column.type != type else {
            return try updateRecords(in: layer) { $0[column.fieldName] = try $0[column.fieldName].map(convert) }
        }
        try rewriter.retype(column, as: type, convert)
    }

    /// Gives a field another name, which no other field may have.
    ///
    /// A built-in field, such as `name`, stays and is emptied. But a record that has a value under the new name
    /// already, as it does once a type has renamed that property, keeps both.
    public func renameField(_ name: String, to newName: String, in layer: String) throws {
        guard let rewriter = try rewriter(for: layer), case let schema = rewriter.schema,
            let column = schema.column(ofExactField: name)
        else { return }
        let other = schema.column(ofExactField: newName)
        let clash = AmbitError(
            .invalidRequest, about: newName,
            "The field \(name.quoted) of \(layer.quoted) cannot become \(newName.quoted), which is in use. Remove that first."
        )
        let isBuiltIn = schema.kind.isBuiltInField(column.name)
        guard isBuiltIn || other.map({ schema.kind.isBuiltInField($0.name) }) == true else {
            guard other == nil else { throw clash }
            return try rewriter.rename(column, to: newName)
        }
        // A built-in column keeps its name and its meaning, so values that enter or leave one are copied.
        let target = other?.fieldName ?? newName
        try updateRecords(in: layer) { fields in
            guard let value = fields[column.fieldName] else { return }
            if fields[target] == nil {
                (fields[target], fields[column.fieldName]) = (value, nil)
            } else if !isBuiltIn {
                throw clash
            }
        }
        if !isBuiltIn { try removeField(name, in: layer) }
    }

    /// Removes a field and its values. A built-in field, such as `name`, stays and is emptied.
    public func removeField(_ name: String, in layer: String) throws {
        guard let rewriter = try rewriter(for: layer), let column = rewriter.schema.column(ofExactField: name) else {
            return
        }
        guard rewriter.schema.kind.isBuiltInField(column.name) else { return try rewriter.remove(column) }
        try updateRecords(in: layer) { $0[column.fieldName] = nil }
    }

    private func rewriter(for layer: String) throws -> LayerRewriter? {
        let layers = editor.rows.layers
        return try layers.catalogue.layer(named: layer).flatMap { try layers.layer(id: $0.id) }.map {
            LayerRewriter($0, connection: editor.rows.connection, layers: layers)
        }
    }
}
