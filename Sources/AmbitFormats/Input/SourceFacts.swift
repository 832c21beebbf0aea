import AmbitStore

/// What the passes over one file share. A reader notes here what the file says about itself.
final class SourceFacts {
    let file: SourceFile
    let names: FieldNames
    let options: ImportOptions
    let tools: ImportTools
    var system: CoordinateSystem?
    /// For a table, where its positions are.
    var positionColumns: PositionColumns?
    /// The fields that together identify the records of a form.
    var keyFields: [SourceRecord.Form: [String]] = [:]
    var esriFields: EsriFields?
    /// The field whose name has shown the file to be Google's Saved Places.
    var mapLinkField: Int?
    var credit: String?
    var ignoresQuotes = false
    /// The fields that an export declares for each form of record, so that nothing about them is guessed.
    var declared: [SourceRecord.Form: [LayerPlan.Field]] = [:]
    /// The fields that have held a JSON array or object.
    var jsonFields: Set<String> = []
    /// False if the source is known to lack records, so that a refresh must remove none.
    var isComplete = true

    init(of file: SourceFile, options: ImportOptions, tools: ImportTools) throws {
        (self.file, self.options, self.tools, names) = (file, options, tools, FieldNames(of: file))
        system = try options.coordinateSystem.map { name in
            do { return try CoordinateSystem(named: name, tools: tools) } catch let failure as ToolFailure {
                throw AmbitError(.invalidRequest, about: name, "--crs \(name.quoted) \(failure.message)")
            }
        }
    }
}

/// Thrown by a reader that has learned, after some records, something that changes how they should have been read.
struct ReadAgain: Error {}
