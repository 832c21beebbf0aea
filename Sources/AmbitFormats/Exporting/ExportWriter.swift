import AmbitStore

/// Writes layers in one format.
protocol ExportWriter {
    init(output: ExportOutput)

    static func vocabulary(for kind: Layer.Kind) -> ExportLayer.Vocabulary

    func write(_ layers: [ExportLayer]) throws
}
